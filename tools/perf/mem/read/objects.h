/* SPDX-License-Identifier: GPL-2.0 */
/* What backs a mapping, and whether two records speak of the same thing. */
#ifndef __PERF_MEM_OBJECTS_H
#define __PERF_MEM_OBJECTS_H

#include "util/base/pool.h"
#include "mem/model/access.h"

union perf_event;

struct mem_objects {
	struct mem_pool pool;
	struct mem_set inodes;		/* to the latest object */
	struct mem_set paths;		/* likewise, where there is no inode */
	struct mem_set texts;		/* the paths and names */
	struct mem_object *unknown, *kernel, *anon;
};

int mem_objects__init(struct mem_objects *objects);
void mem_objects__exit(struct mem_objects *objects);
/* Fills in all of @mapping that an MMAP or MMAP2 record tells. */
int mem_mapping__parse(struct mem_mapping *mapping, struct mem_objects *objects,
		       const union perf_event *event);
/* Whether it is a heap or a stack. */
bool mem_object__grows(const struct mem_object *object);

#endif /* __PERF_MEM_OBJECTS_H */
