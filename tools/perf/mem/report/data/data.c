// SPDX-License-Identifier: GPL-2.0
/* Pools the samples by structure, and adds what only a sample knows: its page, node and level. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>
#include "util/mem/format/layout.h"
#include "util/session.h"
#include "mem/report/data/data.h"

/* The first thread that was seen to use one member of one element. */
struct first_user {
	struct element_key {
		u64 address;
		u32 space, field;
	} key;
	u32 task;			/* plus 1 */
};

int mem_data__init(struct mem_data *data, struct mem_reader *reader)
{
	*data = (struct mem_data){ .reader = reader, .names = mem_names__new(&reader->symbols) };
	mem_structures__init(&data->structures, reader, data->names);
	data->structures.splits_stacks = true;
	mem_set__init(&data->samples, sizeof(struct mem_data_sample), sizeof(u64));
	return data->names ? 0 : -ENOMEM;
}

int mem_data__add(const struct mem_access *access, void *priv)
{
	struct mem_data *data = priv;
	const struct mem_source_words *words =
		mem_reader__words(data->reader, access->data_src.val);
	struct mem_data_sample *kept = mem_set__extend(&data->samples);
	const struct phys_range *range = NULL;

	if (!words || IS_ERR(kept))
		return words ? PTR_ERR(kept) : -ENOMEM;

	if (access->paddr) {
		const struct mem_layout *layout;

		layout = perf_env__mem_layout(&data->reader->session->header.env);
		if (!layout)
			return -ENODATA;
		range = mem_layout__find(layout, access->paddr);
	}

	mem_sample__init(&kept->sample, access, data->reader, data->names);
	kept->time = access->time;
	kept->cost = mem_access__cost(access);
	kept->node = range ? range->node : MEM_LAYOUT_UNKNOWN;
	kept->level = access->data_src.val ? words->level : NULL;
	kept->page_shift = access->page_size ? ilog2(access->page_size) : 0;
	data->is_timed |= mem_access__is_timed(access);
	data->has_latency |= access->weight;
	return 0;
}

/* A block that is freed and handed out again is another element. */
static struct element_key element_key(struct mem_data *data, const struct mem_sample *sample,
				      const struct mem_place *place)
{
	const struct mem_mapping *mapping = mem_reader__mapping(data->reader, sample->mapping);

	if (sample->heap)
		return (struct element_key){ place->start - sample->heap->start,
					     sample->heap->origin, place->field->id };
	if (mapping->shared)
		return (struct element_key){ mem_mapping__offset(mapping, place->start),
					     ~mapping->object->id, place->field->id };
	return (struct element_key){ place->start, mapping->end ? mapping->process->id : 0,
				     place->field->id };
}

static int note_user(struct mem_data *data, struct mem_set *users, const struct mem_sample *sample,
		     const struct mem_place *place)
{
	u32 task = mem_reader__thread(data->reader, sample->thread)->task + 1;
	struct element_key key = element_key(data, sample, place);
	size_t field = place->field->id;
	struct first_user *user;

	if (realloc_array_as_needed(data->is_shared, data->max_fields, field, NULL))
		return -ENOMEM;
	if (data->is_shared[field])
		return 0;

	user = mem_set__findnew(users, &key);
	if (IS_ERR(user))
		return PTR_ERR(user);
	user->task = user->task ?: task;
	data->is_shared[field] = user->task != task;
	return 0;
}

static int pool_samples(struct mem_data *data)
{
	struct mem_set users;
	int err = 0;

	mem_set__init(&users, sizeof(struct first_user), sizeof(struct element_key));
	for (u32 i = 0; !err && i < data->samples.nr; i++) {
		struct mem_data_sample *kept = mem_set__entry(&data->samples, i);
		struct mem_place place;

		err = mem_structures__add(&data->structures, &kept->sample, kept->cost, &place) ?:
		      note_user(data, &users, &kept->sample, &place);
		if (err)
			break;
		kept->instruction = place.instruction->id;
		kept->in_element = kept->sample.vaddr - place.element;
		data->cost += kept->cost;
		data->untyped_cost += place.field->structure->type ? 0 : kept->cost;
	}
	mem_set__exit(&users);
	return err;
}

static int count_part(struct mem_data_parts *parts, u64 value, const struct mem_data_sample *kept)
{
	struct mem_data_part *entries = parts->entries;
	size_t i = 0;

	while (i < parts->nr && entries[i].value != value)
		i++;
	if (i == parts->nr) {
		entries = reallocarray(entries, i + 1, sizeof(*entries));
		if (!entries)
			return -ENOMEM;
		entries[parts->nr++] = (struct mem_data_part){ .value = value };
		parts->entries = entries;
	}
	mem_counts__add(&entries[i].counts, &kept->sample, kept->cost);
	for (; i && entries[i].counts.cost > entries[i - 1].counts.cost; i--) {
		struct mem_data_part heavier = entries[i];

		entries[i] = entries[i - 1];
		entries[i - 1] = heavier;
	}
	return 0;
}

/* While the objects are still in the order of their ids. */
static int count_parts(struct mem_data *data, const struct mem_data_sample *kept)
{
	const struct mem_instruction *instruction;
	struct mem_data_parts *parts;

	instruction = data->structures.instructions.items[kept->instruction];
	parts = data->objects[instruction->field->structure->id].parts;
	if (kept->page_shift &&
	    count_part(&parts[MEM_FACET_PAGE_SIZE], BIT_ULL(kept->page_shift), kept))
		return -ENOMEM;
	if (kept->node >= 0 && count_part(&parts[MEM_FACET_NODE], kept->node, kept))
		return -ENOMEM;
	if (!kept->level || !*kept->level || strstarts(kept->level, "N/A"))
		return 0;
	return count_part(&parts[MEM_FACET_LEVEL], (uintptr_t)kept->level, kept);
}

static int by_time(const void *a, const void *b)
{
	const struct mem_structure *left = ((const struct mem_data_object *)a)->structure;
	const struct mem_structure *right = ((const struct mem_data_object *)b)->structure;

	if (left->counts.cost != right->counts.cost)
		return left->counts.cost < right->counts.cost ? 1 : -1;
	return strcmp(left->name, right->name) ?: mem_compare(left->id, right->id);
}

int mem_data__finish(struct mem_data *data)
{
	int err = pool_samples(data);

	if (err || !data->samples.nr)
		return err;

	data->objects = calloc(data->structures.structures.nr, sizeof(*data->objects));
	if (!data->objects)
		return -ENOMEM;
	for (; data->nr < data->structures.structures.nr; data->nr++) {
		struct mem_data_object *object = &data->objects[data->nr];

		object->structure = data->structures.structures.items[data->nr];
		object->time_percent = 100 * object->structure->counts.cost / data->cost;
	}
	for (u32 i = 0; !err && i < data->samples.nr; i++)
		err = count_parts(data, mem_set__entry(&data->samples, i));

	qsort(data->objects, data->nr, sizeof(*data->objects), by_time);
	return err ?: mem_data__advise(data);
}

const char *mem_data_object__type(const struct mem_data_object *object)
{
	const struct mem_type *type = object->structure->type;

	return !type ? NULL : *type->name ? type->name : "(unnamed)";
}

void mem_data__exit(struct mem_data *data)
{
	for (size_t i = 0; i < data->nr; i++) {
		free(data->objects[i].advice.order);
		free(data->objects[i].advice.text);
		for (int facet = 0; facet < MEM_FACETS; facet++)
			free(data->objects[i].parts[facet].entries);
	}
	free(data->objects);
	free(data->is_shared);
	mem_set__exit(&data->samples);
	mem_structures__exit(&data->structures);
	mem_names__delete(data->names);
}
