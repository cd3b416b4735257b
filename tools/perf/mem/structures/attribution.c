// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "util/util.h"
#include "mem/model/heap.h"
#include "mem/structures/attribution.h"
#include "mem/read/reader.h"
#include "mem/resolve/heap-sites.h"

/* So many of an area's samples, drawn at random, are enough to tell its top function. */
#define MAX_DRAWN	256

struct drawn_ip {
	u64 ip;
	struct mem_mapping *code;
	const char *name;
};

void mem_attribution__init(struct mem_attribution *attribution, struct mem_reader *reader)
{
	*attribution = (struct mem_attribution){ .reader = reader };
	mem_areas__init(&attribution->areas);
	mem_set__init(&attribution->portions, sizeof(struct mem_portion),
		      offsetof(struct mem_portion, site));
}

void mem_attribution__exit(struct mem_attribution *attribution)
{
	for (size_t i = 0; i < attribution->max_attributed; i++)
		free(attribution->attributed[i].ips);
	mem_areas__exit(&attribution->areas);
	mem_set__exit(&attribution->portions);
	free(attribution->attributed);
	free(attribution->counted_blocks);
}

/* Reservoir sampling: all of an area's samples have the same chance to stay. */
static int draw_ip(struct mem_attribution *attribution, struct mem_attributed *attributed,
		   const struct mem_access *access)
{
	u64 slot = attributed->samples++;

	if (slot >= MAX_DRAWN) {
		attribution->random = attribution->random * 1664525 + 1013904223;
		slot = attribution->random * attributed->samples >> 32;
		if (slot >= MAX_DRAWN)
			return 0;
	} else if (!(slot & (slot - 1))) {
		size_t nr = slot ? 2 * slot : 1;
		struct drawn_ip *ips = reallocarray(attributed->ips, nr, sizeof(*ips));

		if (!ips)
			return -ENOMEM;
		attributed->ips = ips;
	}
	attributed->ips[slot].ip = access->ip;
	attributed->ips[slot].code = mem_reader__code(attribution->reader, access);
	return 0;
}

static struct mem_portion *portion_of(struct mem_attribution *attribution, u32 area,
				      const struct mem_heap_object *block)
{
	const struct heap_origin *origin = mem_heap__origin(&attribution->reader->symbols, block);
	struct mem_portion key = { .area = area }, *portion;

	if (!origin || realloc_array_as_needed(attribution->counted_blocks, attribution->max_blocks,
					       (size_t)block->id, NULL))
		return ERR_PTR(-ENOMEM);

	key.site_id = origin->site->id;
	portion = mem_set__findnew(&attribution->portions, &key);
	if (IS_ERR(portion))
		return portion;

	portion->site = origin->site;
	if (!attribution->counted_blocks[block->id]) {
		attribution->counted_blocks[block->id] = true;
		portion->blocks++;
		portion->bytes += block->size;
	}
	return portion;
}

int mem_attribution__add(struct mem_attribution *attribution, const struct mem_access *access,
			 bool known, bool marked)
{
	int area = mem_areas__findnew(&attribution->areas, access->mapping);
	struct mem_attributed *attributed;
	struct mem_marks *marks;

	if (area < 0)
		return area;
	if (realloc_array_as_needed(attribution->attributed, attribution->max_attributed,
				    (size_t)area, NULL))
		return -ENOMEM;

	attributed = &attribution->attributed[area];
	marks = &attributed->marks;
	if (access->heap) {
		struct mem_portion *portion = portion_of(attribution, area, access->heap);

		if (IS_ERR(portion))
			return PTR_ERR(portion);
		marks = &portion->marks;
	}
	mem_marks__add(marks, &(struct mem_marks){ 1, known, marked });
	return draw_ip(attribution, attributed, access) ?: area;
}

void mem_attribution__finish(struct mem_attribution *attribution)
{
	for (u32 i = 0; i < attribution->portions.nr; i++) {
		const struct mem_portion *portion = mem_set__entry(&attribution->portions, i);
		struct mem_attributed *area = &attribution->attributed[portion->area];

		if (!area->top_portion || portion->marks.samples > area->top_portion->marks.samples)
			area->top_portion = portion;
	}
}

static const char *binary_of(const struct mem_object *object)
{
	const char *slash = strrchr(object->name, '/');

	if (object->kind == MEM_OBJECT_UNKNOWN || object->kind == MEM_OBJECT_ANON)
		return NULL;
	return slash ? slash + 1 : object->name;
}

static int compare_names(const void *a, const void *b)
{
	const struct drawn_ip *left = a, *right = b;

	return strcmp(left->name ?: "", right->name ?: "");
}

/* Narrows the @nr @ips to those of the most frequent name. */
static struct drawn_ip *busiest(struct drawn_ip *ips, u32 *nr)
{
	struct drawn_ip *end = ips + *nr, *best = ips, *past;

	qsort(ips, *nr, sizeof(*ips), compare_names);
	*nr = 0;
	for (struct drawn_ip *first = ips; first < end; first = past) {
		past = first + 1;
		while (past < end && !compare_names(first, past))
			past++;
		if ((u32)(past - first) > *nr) {
			best = first;
			*nr = past - first;
		}
	}
	return best;
}

/* Symbols cost more than all the counting, so only one binary's are read, and not the kernel's. */
const struct mem_user *mem_attribution__user(const struct mem_attribution *attribution, u32 area)
{
	struct mem_attributed *attributed = &attribution->attributed[area];
	u32 nr = min_t(u64, attributed->samples, MAX_DRAWN);
	struct drawn_ip *ips = attributed->ips;

	if (attributed->has_user)
		return &attributed->user;
	attributed->has_user = true;

	for (u32 i = 0; i < nr; i++)
		ips[i].name = binary_of(ips[i].code->object);
	ips = busiest(ips, &nr);
	attributed->user.binary = ips->name;
	if (ips->code->object->kind == MEM_OBJECT_KERNEL)
		return &attributed->user;

	for (u32 i = 0; i < nr; i++)
		ips[i].name = mem_symbols__function(&attribution->reader->symbols, ips[i].code,
						    ips[i].ip);
	attributed->user.function = busiest(ips, &nr)->name;
	return &attributed->user;
}

static int add_change(const struct mem_attribution *attribution, u32 area,
		      const struct heap_site *site, const struct mem_marks *marks,
		      enum mem_side side, struct mem_changes *changes)
{
	const struct mem_mapping *mapping = attribution->areas.entries[area].mapping;
	struct mem_change change = {
		.comm = mapping->process->comm,
		.name = site ? site->name : mem_mapping__label(mapping),
	};

	if (!marks->samples)
		return 0;

	if (!strcmp(change.name, "[anon]") || (!site && mapping->use == MEM_USE_REMAPPED))
		change.part = mem_user__name(mem_attribution__user(attribution, area));
	change.marks[side] = *marks;
	change.verdict[side] = attribution->attributed[area].flagged ? "yes" : NULL;
	return mem_changes__add(changes, &change);
}

static int add_side(const struct mem_attribution *attribution, bool by_site, enum mem_side side,
		    struct mem_changes *changes)
{
	int err = 0;

	for (u32 area = 0; !err && area < attribution->areas.nr; area++)
		err = add_change(attribution, area, NULL, &attribution->attributed[area].marks,
				 side, changes);

	for (u32 i = 0; !err && i < attribution->portions.nr; i++) {
		const struct mem_portion *portion = mem_set__entry(&attribution->portions, i);

		err = add_change(attribution, portion->area, by_site ? portion->site : NULL,
				 &portion->marks, side, changes);
	}
	return err;
}

int mem_attribution__compare(const struct mem_attribution *before,
			     const struct mem_attribution *after, struct mem_changes *changes)
{
	bool by_site = before->reader->totals.heap.recorded && after->reader->totals.heap.recorded;
	int err = add_side(before, by_site, MEM_BEFORE, changes) ?:
		  add_side(after, by_site, MEM_AFTER, changes);

	if (!err)
		mem_changes__finish(changes);
	return err;
}
