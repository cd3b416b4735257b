/* SPDX-License-Identifier: GPL-2.0 */
/* Which mapping an address of a process is in, as the recording goes on. */
#ifndef __PERF_MEM_MAPPINGS_H
#define __PERF_MEM_MAPPINGS_H

#include "mem/read/objects.h"

struct mem_mappings {
	struct mem_pool pool;		/* of all processes, past and present */
	struct mem_objects objects;
};

/* The part of a mapping that no later one has replaced. */
struct mem_range {
	u64 start, end;
	struct mem_mapping *mapping;	/* an ancestor's, until it is first used */
};

int mem_process__map(struct mem_process *process, struct mem_mappings *all,
		     const struct mem_mapping *announced);
/* Returns NULL only if memory runs out. */
struct mem_mapping *mem_process__find(struct mem_process *process, struct mem_mappings *all,
				      u64 vaddr, bool kernel);

#endif /* __PERF_MEM_MAPPINGS_H */
