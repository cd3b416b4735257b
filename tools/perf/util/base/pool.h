/* SPDX-License-Identifier: GPL-2.0 */
/* Owns structures that start with a u32 id, which is their index here. They never move. */
#ifndef __PERF_MEM_POOL_H
#define __PERF_MEM_POOL_H

#include <stdlib.h>
#include <linux/zalloc.h>
#include "util/base/set.h"
#include "util/util.h"

struct mem_pool {
	void **items;
	size_t nr, max;
};

/* Returns a zeroed structure with its id set, or NULL if memory runs out. */
static inline void *mem_pool__new(struct mem_pool *pool, size_t size)
{
	u32 *item;

	if (pool->nr >= MEM_SET_MAX ||
	    realloc_array_as_needed(pool->items, pool->max, pool->nr, NULL))
		return NULL;

	item = zalloc(size);
	if (item) {
		*item = pool->nr;
		pool->items[pool->nr++] = item;
	}
	return item;
}

static inline void mem_pool__exit(struct mem_pool *pool)
{
	for (size_t i = 0; i < pool->nr; i++)
		free(pool->items[i]);
	free(pool->items);
}

#endif /* __PERF_MEM_POOL_H */
