/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The accesses that the code makes around a sampled one. They may have no samples
 * of their own, as the first to touch a cache line waits for all of them.
 */
#ifndef __PERF_MEM_NAMES_LOOPS_H
#define __PERF_MEM_NAMES_LOOPS_H

#include "mem/resolve/names/names.h"

#define MEM_LOOP_CALLS	8

struct mem_loop_access {
	u64 ip;
	u32 size;			/* 0 if unknown */
	bool is_store;
	bool is_sure;			/* no branch lies between it and the sampled one */
	bool has_distance;		/* and it has the same registers, with the same values */
	s64 distance;			/* of its data from the sample's */
};

struct mem_loop {
	u64 object, start, end;		/* the same in every process */
	struct mem_loop_access *accesses;	/* for the caller to free */
	size_t nr;
	u64 calls[MEM_LOOP_CALLS];	/* the first functions that it calls, up to a 0 */
	bool is_straight;		/* its function has no loop at all */
	bool is_scan;			/* the sampled address moves by a fixed step */
};

/*
 * Finds the innermost loop around @spot, or else its function. If the code can't
 * be read, the loop is that instruction and has no accesses. Returns 0 or -ENOMEM.
 */
int mem_names__loop(struct mem_names *names, const struct mem_spot *spot, struct mem_loop *loop);

#endif /* __PERF_MEM_NAMES_LOOPS_H */
