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

struct member {
	u32 area;
	s32 pid;
};

void mem_areas__init(struct mem_areas *areas)
{
	*areas = (struct mem_areas){};
	mem_set__init(&areas->shared, sizeof(struct shared_area), sizeof(struct shared_key));
	mem_set__init(&areas->members, sizeof(struct member), sizeof(struct member));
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

static int new_area(struct mem_areas *areas, const struct mem_mapping *mapping)
{
	if (realloc_array_as_needed(areas->entries, areas->max, areas->nr, NULL))
		return -ENOMEM;

	areas->entries[areas->nr].mapping = mapping;
	return areas->nr++;
}

static int shared_area(struct mem_areas *areas, const struct mem_mapping *mapping)
{
	struct shared_key key = {
		mapping->object->id, mapping->start, mapping->end, mapping->pgoff
	};
	struct shared_area *shared = mem_set__findnew(&areas->shared, &key);
	int index;

	if (IS_ERR(shared))
		return PTR_ERR(shared);
	if (shared->number)
		return shared->number - 1;

	index = new_area(areas, mapping);
	if (index >= 0)
		shared->number = index + 1;
	return index;
}

static int add_pid(struct mem_areas *areas, u32 index, s32 pid)
{
	struct mem_area *area = &areas->entries[index];
	struct member member = { index, pid };
	u32 known = areas->members.nr;
	void *entry = mem_set__findnew(&areas->members, &member);
	s32 *pids;

	if (IS_ERR(entry) || areas->members.nr == known)
		return PTR_ERR_OR_ZERO(entry);

	pids = reallocarray(area->pids, area->nr_pids + 1, sizeof(*pids));
	if (!pids)
		return -ENOMEM;
	area->pids = pids;
	pids[area->nr_pids++] = pid;
	return 0;
}

int mem_areas__add(struct mem_areas *areas, const struct mem_mapping *mapping)
{
	bool shared = mapping->shared || mapping->object->kind == MEM_OBJECT_KERNEL;
	int index, err;

	if (realloc_array_as_needed(areas->numbers, areas->max_numbers, (size_t)mapping->id, NULL))
		return -ENOMEM;

	index = shared ? shared_area(areas, mapping) : new_area(areas, mapping);
	if (index < 0)
		return index;

	err = add_pid(areas, index, mapping->process->pid);
	areas->numbers[mapping->id] = index + 1;
	return err ?: index;
}
