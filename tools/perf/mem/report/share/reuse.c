// SPDX-License-Identifier: GPL-2.0
/* Keeps apart two objects that had one address in turn, which would blur each other's verdict. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/report/share/share.h"

/* Any further objects of a line stay with the first. */
#define MAX_OBJECTS	16

struct object {
	const struct heap_site *site;	/* or NULL */
	const struct mem_type *type;	/* NULL unless it is a structure */
	s64 block, block_end;		/* these three are from the start of the line */
	s64 element;
};

static bool contains(const struct mem_type *outer, const struct mem_type *inner)
{
	if (outer == inner || outer->is_union || !strcmp(outer->name, inner->name))
		return true;
	if (outer->kind == MEM_TYPE_ARRAY)
		return outer->element && contains(outer->element, inner);

	for (size_t i = 0; i < outer->nr_members; i++) {
		if (outer->members[i].type && contains(outer->members[i].type, inner))
			return true;
	}
	return false;
}

static bool exclude_each_other(const struct object *a, const struct object *b)
{
	if (a->site && b->site && a->site != b->site)
		return a->block < b->block_end && b->block < a->block_end;

	return a->type && b->type && a->element < b->element + (s64)b->type->size &&
	       b->element < a->element + (s64)a->type->size &&
	       !contains(a->type, b->type) && !contains(b->type, a->type);
}

static int find_object(struct share *share, const struct share_sample *sample,
		       struct object *object)
{
	u64 line = sample->access.vaddr + sample->skipped - share_sample__offset(sample, share);
	const struct mem_heap_object *block = sample->access.heap;
	const struct mem_type *type;
	struct mem_place place;
	int err = mem_structures__find(&share->structures, &sample->access, &place);

	if (err)
		return err;

	memset(object, 0, sizeof(*object));
	type = place.field->structure->type;
	if (type && type->kind == MEM_TYPE_STRUCT && type->decl.is_own) {
		object->type = type;
		object->element = place.element - line;
	}
	if (block) {
		object->site = place.field->structure->origin->site;
		object->block = max_t(s64, (s64)(block->start - line), 0);
		object->block_end = min_t(s64, (s64)(block->start + block->size - line),
					  share->line_size);
	}
	return 0;
}

int share__part_objects(struct share *share, struct share_sample **samples, u32 nr)
{
	struct object objects[MAX_OBJECTS + 1];
	struct share_sample **others = NULL;
	u32 nr_objects = 0, nr_kept = 0, nr_others = 0;

	for (u32 i = 0; i < nr; i++) {
		struct object *new = &objects[nr_objects], *known = objects;
		int err = find_object(share, samples[i], new);

		if (err) {
			free(others);
			return err;
		}

		while (memcmp(known, new, sizeof(*new)) && !exclude_each_other(known, new))
			known++;
		if (memcmp(known, new, sizeof(*new))) {
			others = others ?: malloc(nr * sizeof(*others));
			if (!others)
				return -ENOMEM;
			others[nr_others++] = samples[i];
		} else {
			nr_objects += known == new && nr_objects < MAX_OBJECTS;
			samples[nr_kept++] = samples[i];
		}
	}

	if (others)
		memcpy(samples + nr_kept, others, nr_others * sizeof(*others));
	free(others);
	return nr_kept;
}
