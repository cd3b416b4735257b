/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the entries of a set that belong together, by some other key than theirs. */
#ifndef __PERF_MEM_GROUPS_H
#define __PERF_MEM_GROUPS_H

#include <stdbool.h>
#include "util/base/set.h"

struct mem_group_key {
	u64 high, low;
};

/* Returns false to leave @entry out. Asked more than once. */
typedef bool (*mem_group_key_fn)(void *priv, const void *entry, struct mem_group_key *key);
/* @members are in order of insertion, and may be reordered. Returns 0 to go on. */
typedef int (*mem_group_fn)(void *priv, void **members, u32 nr);

/* Calls @visit for each key that two or more entries have. */
int mem_set__visit_by_key(const struct mem_set *set, mem_group_key_fn key_of,
			  mem_group_fn visit, void *priv);

/*
 * Groups that merge, as in a union-find. Each entry of an array has the index of
 * an earlier one in its group, or its own if it is the first.
 */
struct mem_links {
	void *first;			/* that index, in the array's first entry */
	size_t stride;
};

/* The first entry of the group that @index is in. */
u32 mem_links__leader(struct mem_links links, u32 index);
void mem_links__join(struct mem_links links, u32 a, u32 b);

#endif /* __PERF_MEM_GROUPS_H */
