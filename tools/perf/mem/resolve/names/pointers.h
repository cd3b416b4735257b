/* SPDX-License-Identifier: GPL-2.0 */
/* What each access of a binary points into, and what each call is given. */
#ifndef __PERF_MEM_NAMES_POINTERS_H
#define __PERF_MEM_NAMES_POINTERS_H

#include "util/mem/compat.h"
#include "mem/resolve/names/code.h"
#include "mem/resolve/names/value.h"

struct pointer {
	struct value value;
	const char *variable;	/* the name of what it points to, if that is on the stack */
};

struct pointer_access {
	u64 addr;
	u64 function;		/* its entry */
	struct pointer pointer;
	struct memsample_operand operand;
};

/* Or a jump into another function. */
struct pointer_call {
	u64 end;		/* the return address */
	u64 function, target;	/* the target is 0 unless the call is direct */
	struct pointer args[NR_ARGS];
};

#if HAS_LIBDW
/* The first call for a function follows its flow. Results are valid until the next call. */
const struct pointer_access *pointers__access(struct code *code, u64 addr);
const struct pointer_call *pointers__call(struct code *code, u64 end);
/* Whether the function around @addr stores to what it accesses there. */
bool pointers__also_stores(struct code *code, u64 addr);
/* All those of the function around @addr; returns how many. */
u32 pointers__calls(struct code *code, u64 addr, const struct pointer_call **calls);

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
