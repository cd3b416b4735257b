/* SPDX-License-Identifier: GPL-2.0 */
/* Which mapping an address of a process is in, as the recording goes on. */
#ifndef __PERF_MEM_MAPPINGS_H
#define __PERF_MEM_MAPPINGS_H

#include "mem/read/objects.h"

struct mem_mappings {
	struct mem_pool pool;		/* of all processes, past and present */
	struct mem_objects objects;
	const u64 *lost;		/* the records that LOST records have told of so far */
};

/* Follows what the kernel @announced when @thread changed the memory of its process. */
int mem_thread__map(struct mem_thread *thread, struct mem_mappings *all,
		    const struct mem_mapping *announced);
/* Returns NULL only if memory runs out. */
struct mem_mapping *mem_process__find(struct mem_process *process, struct mem_mappings *all,
				      u64 vaddr, bool kernel);
/*
 * For a page that is present where @found says that there is none: the mapping
 * that mremap() has put there, or @found if it can't have. NULL as above.
 */
struct mem_mapping *mem_mapping__remapped(struct mem_mapping *found, struct mem_mappings *all,
					  u64 vaddr, u64 clock);

/* A loss may hide an mmap() over it, and what mremap() moved may not be private. */
static inline bool mem_mapping__in_doubt(const struct mem_mapping *mapping,
					 const struct mem_mappings *all)
{
	if (mapping->lost != *all->lost)
		return mapping->object->kind != MEM_OBJECT_KERNEL;
	return mapping->use == MEM_USE_REMAPPED &&
	       (mapping->process->has_shared || mapping->process->parent);
}

#endif /* __PERF_MEM_MAPPINGS_H */
