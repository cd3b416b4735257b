/* SPDX-License-Identifier: GPL-2.0 */
/* Gives accesses their heap objects. */
#ifndef __PERF_MEM_READ_HEAP_H
#define __PERF_MEM_READ_HEAP_H

#include "util/mem/format/heap-store.h"
#include "mem/model/heap.h"
#include "mem/read/mappings.h"

/* Start zeroed. */
struct mem_heap {
	struct heap_store store;
	struct mem_pool objects, stacks;
	struct mem_set lineages;	/* to the first object of each */
	u64 named;
};

void mem_heap__exit(struct mem_heap *heap);

/* Whether @access is one that the library of --heap made, to trace the program. */
bool mem_heap__is_tracing(const struct mem_access *access, struct mem_mappings *mappings);
/* Sets @access->heap if it is in an object. Returns 0 or a negative errno value. */
int mem_heap__find(struct mem_heap *heap, struct mem_access *access, struct mem_mappings *mappings);
struct mem_heap_totals mem_heap__totals(const struct mem_heap *heap);

#endif /* __PERF_MEM_READ_HEAP_H */
