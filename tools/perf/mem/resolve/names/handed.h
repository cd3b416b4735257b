/* SPDX-License-Identifier: GPL-2.0 */
/* What a function was handed, where no call chain tells: by all the calls in its binary. */
#ifndef __PERF_MEM_NAMES_HANDED_H
#define __PERF_MEM_NAMES_HANDED_H

#include "mem/resolve/code/code.h"
#include "mem/resolve/code/value.h"

#define MAX_HANDED	8

/* The different pointers that it may be. Those to global variables are left out. */
struct handed {
	struct value values[MAX_HANDED];
	int nr;
	const struct way *allocated;	/* to the start of a block from malloc(), or NULL */
};

/* These return NULL if any caller's pointer has no type. @arg is counted from 1. */
const struct handed *handed__to(struct code *code, u64 function, u32 arg);
/* The locks of @size bytes that @code gives to the C library. */
const struct handed *handed__locks(struct code *code, u32 size);

#endif /* __PERF_MEM_NAMES_HANDED_H */
