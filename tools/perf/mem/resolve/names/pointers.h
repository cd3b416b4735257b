/* SPDX-License-Identifier: GPL-2.0 */
/* What each access of a binary points into, and what each call is given. */
#ifndef __PERF_MEM_NAMES_POINTERS_H
#define __PERF_MEM_NAMES_POINTERS_H

#include "util/mem/compat.h"
#include "mem/resolve/code/places.h"
#include "mem/resolve/code/value.h"

struct pointer_access {
	u64 addr;
	u64 function;		/* its entry */
	u64 run;		/* flow::run */
	struct value pointer;
	struct place place;
	u16 size;
	u8 op;
	/* Kept by around.c. */
	bool knows_stores, also_stores;
};

/* Or a jump into another function. */
struct pointer_call {
	u64 end;		/* the return address */
	u64 function, target;	/* the target is 0 unless the call is direct */
	u64 run;
	struct value args[NR_ARGS];
	struct place first_arg;
	/* What the caller takes the result for. After a header, the offset is negative. */
	struct value result;
	struct value first_result;	/* the same, before it is stored anywhere */
	bool is_written;	/* the caller stores through it at once */
	bool is_passed_on;	/* the caller returns the result + @passed_offset */
	s64 passed_offset;
};

/* A branch, a jump or a return. */
struct pointer_jump {
	u64 addr, target;	/* the target is 0 if it is unknown, or in another function */
	bool is_always;
};

struct pointer_function {
	struct code *code;
	const struct pointer_access *accesses;
	const struct pointer_call *calls;
	const struct pointer_jump *jumps;
	u32 nr_accesses, nr_calls, nr_jumps;
};

#if HAS_LIBDW
/* The first call for a function follows its flow. Results are valid until that of another. */
struct pointer_access *pointers__access(struct code *code, u64 addr);
const struct pointer_call *pointers__call(struct code *code, u64 end);
bool pointers__function(struct code *code, u64 addr, struct pointer_function *function);
/* Restates a fixed address as one in a global variable, if there is one, and then sets @way. */
struct value pointers__in_global(struct code *code, struct value value, struct way *way);

/* Makes @codes->types if need be; NULL if memory runs out. */
struct types *pointers__types(struct codes *codes);
void pointers__delete_types(struct codes *codes);
void pointers__delete(struct pointers *pointers);
#else
static inline void pointers__delete_types(struct codes *codes __maybe_unused)
{
}

static inline void pointers__delete(struct pointers *pointers __maybe_unused)
{
}
#endif

#endif /* __PERF_MEM_NAMES_POINTERS_H */
