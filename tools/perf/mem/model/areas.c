// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include "util/util.h"
#include "mem/model/areas.h"

struct shared_area {
	struct shared_key {
		u64 object, start, end, pgoff;
	} key;
	u32 number;
};

void mem_areas__init(struct mem_areas *areas)
{
	*areas = (struct mem_areas){};
	mem_set__init(&areas->shared, sizeof(struct shared_area), sizeof(struct shared_key));
}

void mem_areas__exit(struct mem_areas *areas)
{
	for (size_t i = 0; i < areas->nr; i++)
		free(areas->entries[i].pids);
	free(areas->entries);
	free(areas->numbers);
	mem_set__exit(&areas->shared);
	mem_set__exit(&areas->members);
}

/* Returns the index of the area, which is the next one unless it is shared and known. */
static int find_area(struct mem_areas *areas, const struct mem_mapping *mapping)
{
	struct shared_key key = {
		mapping->object->id, mapping->start, mapping->end, mapping->pgoff
	};
	struct shared_area *shared;

	if (!mapping->shared && mapping->object->kind != MEM_OBJECT_KERNEL)
		return areas->nr;

	shared = mem_set__findnew(&areas->shared, &key);
	if (IS_ERR(shared))
		return PTR_ERR(shared);
	shared->number = shared->number ?: areas->nr + 1;
	return shared->number - 1;
}

int mem_areas__add(struct mem_areas *areas, const struct mem_mapping *mapping)
{
	int index = find_area(areas, mapping);
	u32 known = areas->members.nr;
	s32 pid = mapping->process->pid;
	struct mem_area *area;

	if (index < 0)
		return index;
	if (realloc_array_as_needed(areas->numbers, areas->max_numbers, (size_t)mapping->id,
				    NULL) ||
	    realloc_array_as_needed(areas->entries, areas->max, (size_t)index, NULL) ||
	    !mem_kept__findnew(&areas->members, (u64)index << 32 | (u32)pid))
		return -ENOMEM;

	area = &areas->entries[index];
	areas->numbers[mapping->id] = index + 1;
	areas->nr += !area->mapping;
	area->mapping = area->mapping ?: mapping;
	if (areas->members.nr > known) {
		s32 *pids = reallocarray(area->pids, area->nr_pids + 1, sizeof(*pids));

		if (!pids)
			return -ENOMEM;
		area->pids = pids;
		pids[area->nr_pids++] = pid;
	}
	return index;
}
