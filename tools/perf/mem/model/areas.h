/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An area is a mapping as people count them. A shared mapping that many processes
 * have at one address, as the workers of a database do, is one area, and so is the
 * kernel. Every other mapping is an area of its own.
 */
#ifndef __PERF_MEM_AREAS_H
#define __PERF_MEM_AREAS_H

#include "mem/model/access.h"
#include "util/base/set.h"

struct mem_area {
	const struct mem_mapping *mapping;	/* the first that had a sample */
	s32 *pids;				/* of all that had one */
	u32 nr_pids;
};

struct mem_areas {
	struct mem_area *entries;
	size_t nr, max;
	u32 *numbers;		/* by mapping id: its area's index plus 1, or 0 */
	size_t max_numbers;
	struct mem_set shared, members;
};

void mem_areas__init(struct mem_areas *areas);
void mem_areas__exit(struct mem_areas *areas);
int mem_areas__add(struct mem_areas *areas, const struct mem_mapping *mapping);

/* Returns the area's index, which is dense from 0, or a negative errno value. */
static inline int mem_areas__findnew(struct mem_areas *areas, const struct mem_mapping *mapping)
{
	if (mapping->id < areas->max_numbers && areas->numbers[mapping->id])
		return areas->numbers[mapping->id] - 1;
	return mem_areas__add(areas, mapping);
}

#endif /* __PERF_MEM_AREAS_H */
