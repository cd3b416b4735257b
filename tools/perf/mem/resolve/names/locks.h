/* SPDX-License-Identifier: GPL-2.0 */
/* The accesses of the C library's lock functions to their lock, without debug information. */
#ifndef __PERF_MEM_NAMES_LOCKS_H
#define __PERF_MEM_NAMES_LOCKS_H

#include "mem/resolve/code/code.h"
#include "mem/resolve/names/spot.h"

/* Fills in what @extent says of a lock, if the instruction at @addr accesses one. */
void locks__find(struct code *code, u64 addr, struct mem_extent *extent);
/* The size of the lock that a call to @function is given first; 0 if it is none of those. */
u32 locks__taken_by(struct code *code, u64 function);
void locks__delete(struct locks *locks);

#endif /* __PERF_MEM_NAMES_LOCKS_H */
