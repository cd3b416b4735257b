/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The address ranges of a process, in a B-tree. fork() shares the tree, and a
 * change copies only the nodes that lead to it.
 */
#ifndef __PERF_MEM_RANGES_H
#define __PERF_MEM_RANGES_H

#include "mem/model/access.h"

/* The part of a mapping that no later one has replaced. In an inner node, several. */
struct mem_range {
	u64 start, end;
	struct mem_mapping *mapping;	/* an ancestor's, until it is first used */
	struct mem_range_node *child;	/* private */
};

bool mem_mapping__same_backing(const struct mem_mapping *a, const struct mem_mapping *b);

/* An empty tree is NULL. */
struct mem_range_node *mem_ranges__get(struct mem_range_node *root);
void mem_ranges__put(struct mem_range_node *root);

/* Gives [start, end) to @mapping, and cuts back the ranges that were there. */
int mem_ranges__assign(struct mem_range_node **root, u64 start, u64 end,
		       struct mem_mapping *mapping);

/* What these return is valid until the next change, or NULL if there is none. */

/* The first range that ends above @vaddr. */
const struct mem_range *mem_ranges__from(const struct mem_range_node *root, u64 vaddr);
/* The last range that starts below @vaddr. */
const struct mem_range *mem_ranges__below(const struct mem_range_node *root, u64 vaddr);

/*
 * Narrows [*start, *end) from both sides, by the runs of whole, adjacent ranges
 * that are like @like. Returns the one with the latest origin in the lower run.
 */
const struct mem_range *mem_ranges__trim(const struct mem_range_node *root,
					 const struct mem_mapping *like, u64 *start, u64 *end);

#endif /* __PERF_MEM_RANGES_H */
