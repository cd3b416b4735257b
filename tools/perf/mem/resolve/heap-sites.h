/* SPDX-License-Identifier: GPL-2.0 */
/* Where a heap object was allocated. Only the first call for each stack reads files. */
#ifndef __PERF_MEM_HEAP_SITES_H
#define __PERF_MEM_HEAP_SITES_H

#include "util/debuginfo.h"
#include "util/mem/compat.h"
#include "mem/model/heap.h"

struct mem_symbols;

/* Returns NULL only if memory runs out. */
const struct heap_origin *mem_heap__origin(struct mem_symbols *symbols,
					   const struct mem_heap_object *object);

#if HAS_LIBDW
/*
 * The type that @object is one, or an array, of: the T of an allocate() or a
 * make_unique(), or what the only variable declared on the site's line points to.
 */
bool mem_heap__type(struct mem_symbols *symbols,
		    const struct mem_heap_object *object, Dwarf_Die *type);
#endif

#endif /* __PERF_MEM_HEAP_SITES_H */
