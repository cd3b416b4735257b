/* SPDX-License-Identifier: GPL-2.0 */
/* Where a heap object was allocated. Only the first call for each stack reads files. */
#ifndef __PERF_MEM_HEAP_SITES_H
#define __PERF_MEM_HEAP_SITES_H

#include "mem/model/heap.h"

struct mem_symbols;

/* Returns NULL only if memory runs out. */
const struct heap_origin *mem_heap__origin(struct mem_symbols *symbols,
					   const struct mem_heap_object *object);

/* The library of --heap. */
bool heap_file__is_ours(const char *path);
/* That, the C and C++ libraries, or an allocator. */
bool heap_file__is_runtime(const char *path);

#endif /* __PERF_MEM_HEAP_SITES_H */
