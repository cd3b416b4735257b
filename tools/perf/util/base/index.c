// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include "util/base/array.h"
#include "util/base/index.h"

#define MIN_SLOTS	16

int mem_index__grow(struct mem_index *index)
{
	size_t size = index->slots ? index->mask + 1UL : 0;
	struct mem_index new = { .mask = (2 * size ?: MIN_SLOTS) - 1 };

	new.slots = mem_array__new(new.mask + 1UL, sizeof(*new.slots));
	if (!new.slots)
		return -ENOMEM;

	for (size_t i = 0; i < size; i++) {
		if (index->slots[i].number)
			mem_index__add(&new, index->slots[i].hash, index->slots[i].number);
	}
	mem_array__free(index->slots);
	*index = new;
	return 0;
}

void mem_index__exit(struct mem_index *index)
{
	mem_array__free(index->slots);
	*index = (struct mem_index){};
}
