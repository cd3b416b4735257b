/* SPDX-License-Identifier: GPL-2.0 */
/* What a register is known to hold, whichever way the program came to an instruction. */
#ifndef __PERF_MEM_NAMES_VALUE_H
#define __PERF_MEM_NAMES_VALUE_H

#include <stdbool.h>
#include <linux/types.h>

struct mem_type;
struct way;

enum value_base {
	VALUE_NUMBER,		/* zero */
	VALUE_OBJECT,		/* the address of a value::type */
	VALUE_FRAME,		/* the stack pointer before the call */
	VALUE_ALIGNED_FRAME,	/* the stack pointer after the function aligned it */
};

/* The base + @offset + @stride * some number. */
struct value {
	enum value_base base;
	const struct mem_type *type;
	u64 type_size;
	const struct way *way;	/* to that object, or NULL */
	s64 offset, stride;
	u32 number;		/* if not 0, two values with the same have the same some number */

	/* Apart from that, it may be known to be an argument + @arg_offset. */
	u32 arg;		/* counted from 1 */
	s64 arg_offset;
};

#define VALUE_UNKNOWN	((struct value){ .stride = 1 })

static inline struct value value__constant(s64 constant)
{
	return (struct value){ .offset = constant };
}

static inline bool value__is_constant(const struct value *value)
{
	return value->base == VALUE_NUMBER && !value->stride;
}

static inline bool value__in_frame(const struct value *value)
{
	return value->base >= VALUE_FRAME;
}

struct value value__add(struct value a, struct value b);
struct value value__times(struct value value, s64 times);
/* Makes @value hold for @other too, which comes round a loop or not. True if it changed. */
bool value__merge(struct value *value, const struct value *other, bool loop);

#endif /* __PERF_MEM_NAMES_VALUE_H */
