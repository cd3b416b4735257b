/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash index with linear probing, over entries that its user stores. To find
 * a key, try the slots for hash, hash + 1 and so on, up to the first free one.
 */
#ifndef __PERF_MEM_INDEX_H
#define __PERF_MEM_INDEX_H

#include <linux/types.h>

/* With the hash here, neither a collision nor growth has to touch an entry. */
struct mem_slot {
	u32 hash;
	u32 number;	/* the entry's index plus 1; 0 in a free slot */
};

/* Start zeroed. There are no slots until the first mem_index__grow(). */
struct mem_index {
	struct mem_slot *slots;
	u32 mask, nr;
};

/* Doubles the slots. The user decides how full they may get, and keeps one free. */
int mem_index__grow(struct mem_index *index);
void mem_index__exit(struct mem_index *index);

static inline struct mem_slot *mem_index__slot(const struct mem_index *index, u32 hash)
{
	return &index->slots[hash & index->mask];
}

static inline void mem_index__add(struct mem_index *index, u32 hash, u32 number)
{
	u32 i = hash;

	while (mem_index__slot(index, i)->number)
		i++;
	*mem_index__slot(index, i) = (struct mem_slot){ hash, number };
	index->nr++;
}

#endif /* __PERF_MEM_INDEX_H */
