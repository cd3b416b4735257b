// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "util/util.h"
#include "mem/model/heap.h"
#include "mem/read/attribution.h"
#include "mem/read/reader.h"
#include "mem/resolve/heap-sites.h"

/* Past this many samples of an area, ever fewer of them are enough to tell its top function. */
#define EXACT_SAMPLES	256

struct ip_count {
	struct ip_key {
		u64 ip;
		u32 area, code;
	} key;
	u64 samples;
	const char *name;
};

void mem_attribution__init(struct mem_attribution *attribution, struct mem_reader *reader)
{
	*attribution = (struct mem_attribution){ .reader = reader };
	mem_areas__init(&attribution->areas);
	mem_set__init(&attribution->portions, sizeof(struct mem_portion),
		      offsetof(struct mem_portion, site));
	mem_set__init(&attribution->ips, sizeof(struct ip_count), sizeof(struct ip_key));
}

void mem_attribution__exit(struct mem_attribution *attribution)
{
	mem_areas__exit(&attribution->areas);
	mem_set__exit(&attribution->portions);
	mem_set__exit(&attribution->ips);
	free(attribution->attributed);
	free(attribution->counted_blocks);
}

static int count_ip(struct mem_attribution *attribution, u32 area, const struct mem_access *access)
{
	struct mem_attributed *attributed = &attribution->attributed[area];
	struct ip_key key = { access->ip, area, mem_reader__code(attribution->reader, access)->id };
	struct ip_count *count = mem_set__findnew(&attribution->ips, &key);

	if (IS_ERR(count))
		return PTR_ERR(count);

	/* It stands for those that follow: a random number, lest a loop keep step with it. */
	attribution->random = attribution->random * 1664525 + 1013904223;
	attributed->skipped_ips = (attribution->random >> 8) %
				  (attributed->samples / EXACT_SAMPLES * 4 + 1);
	count->samples += 1 + attributed->skipped_ips;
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

	attributed->samples++;
	if (!attributed->skipped_ips)
		return count_ip(attribution, area, access) ?: area;
	attributed->skipped_ips--;
	return area;
}

static int compare_areas(const void *a, const void *b)
{
	const struct ip_count *left = a, *right = b;

	return mem_compare(left->key.area, right->key.area);
}

void mem_attribution__finish(struct mem_attribution *attribution)
{
	struct ip_count *counts = attribution->ips.entries;

	if (!attribution->ips.nr)
		return;

	mem_set__seal(&attribution->ips);
	qsort(counts, attribution->ips.nr, sizeof(*counts), compare_areas);
	for (u32 i = 0; i < attribution->ips.nr; i++) {
		struct mem_attributed *attributed = &attribution->attributed[counts[i].key.area];

		if (!attributed->nr_ips++)
			attributed->first_ip = i;
	}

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
	const struct ip_count *left = a, *right = b;

	return strcmp(left->name ?: "", right->name ?: "");
}

/* Narrows the @nr @counts to those of the name with most samples. */
static struct ip_count *busiest(struct ip_count *counts, u32 *nr)
{
	struct ip_count *end = counts + *nr, *best = counts, *past;
	u64 most = 0;

	qsort(counts, *nr, sizeof(*counts), compare_names);
	for (struct ip_count *first = counts; first < end; first = past) {
		u64 samples = 0;

		for (past = first; past < end && !compare_names(first, past); past++)
			samples += past->samples;
		if (samples > most) {
			most = samples;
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
	struct ip_count *counts = mem_set__entry(&attribution->ips, attributed->first_ip);
	struct mem_reader *reader = attribution->reader;
	u32 nr = attributed->nr_ips;

	if (attributed->has_user)
		return &attributed->user;
	attributed->has_user = true;

	for (u32 i = 0; i < nr; i++)
		counts[i].name = binary_of(mem_reader__mapping(reader, counts[i].key.code)->object);
	counts = busiest(counts, &nr);
	attributed->user.binary = counts->name;

	for (u32 i = 0; i < nr; i++) {
		struct mem_mapping *code = mem_reader__mapping(reader, counts[i].key.code);

		counts[i].name = code->object->kind == MEM_OBJECT_KERNEL ? NULL :
				 mem_symbols__function(&reader->symbols, code, counts[i].key.ip);
	}
	attributed->user.function = busiest(counts, &nr)->name;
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
		change.function = mem_user__name(mem_attribution__user(attribution, area));
	change.marks[side] = *marks;
	change.flagged[side] = attribution->attributed[area].flagged;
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
