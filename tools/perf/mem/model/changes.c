// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include "util/base/array.h"
#include "util/util.h"
#include "mem/model/changes.h"

/* Less than these may well be chance. */
#define MIN_MOVE	0.1
#define MIN_WEIGHT	0.01
#define MIN_COST_FACTOR	1.5

const char *mem_change_kind__name(enum mem_change_kind kind)
{
	static const char * const names[] = {
		[MEM_CHANGE_CHANGED]	= "changed",
		[MEM_CHANGE_NEW]	= "new",
		[MEM_CHANGE_GONE]	= "gone",
		[MEM_CHANGE_SAME]	= "same",
	};

	return names[kind];
}

u64 mem_change__hash(const char *name, const char *part)
{
	return mem_hash_text(mem_hash_text(0, name ?: ""), part ?: "");
}

static bool copy_name(struct mem_changes *changes, const char **name)
{
	if (!*name)
		return true;
	*name = mem_kept__printf(&changes->names, "%s", *name);
	return *name;
}

int mem_changes__add(struct mem_changes *changes, const struct mem_change *change)
{
	struct mem_change copy = *change;

	if (!copy_name(changes, &copy.comm) || !copy_name(changes, &copy.name) ||
	    !copy_name(changes, &copy.part) ||
	    realloc_array_as_needed(changes->entries, changes->max, changes->nr, NULL))
		return -ENOMEM;

	copy.number = changes->nr;
	changes->entries[changes->nr++] = copy;
	for (int side = 0; side < MEM_SIDES; side++)
		changes->samples[side] += change->marks[side].samples;
	return 0;
}

static int compare_names(const struct mem_change *left, const struct mem_change *right)
{
	return strcmp(left->comm ?: "", right->comm ?: "") ?: strcmp(left->name, right->name) ?:
	       strcmp(left->part ?: "", right->part ?: "");
}

static int by_name(const void *a, const void *b)
{
	const struct mem_change *left = a, *right = b;

	return compare_names(left, right) ?: mem_compare(left->number, right->number);
}

/* A program that was fixed may well have been built under another name. */
static void forget_unmatched_commands(struct mem_changes *changes)
{
	struct mem_change *end = changes->entries + changes->nr, *past;

	for (struct mem_change *first = changes->entries; first < end; first = past) {
		bool before = false, after = false;

		for (past = first; past < end && past->comm == first->comm; past++) {
			before |= past->marks[MEM_BEFORE].samples;
			after |= past->marks[MEM_AFTER].samples;
		}
		while (!(before && after) && first < past)
			first++->comm = NULL;
	}
}

static void merge(struct mem_change *kept, const struct mem_change *change)
{
	for (int side = 0; side < MEM_SIDES; side++) {
		mem_marks__add(&kept->marks[side], &change->marks[side]);
		kept->cost[side] += change->cost[side];
		kept->verdict[side] = kept->verdict[side] ?: change->verdict[side];
	}
}

static void merge_names(struct mem_changes *changes)
{
	struct mem_change *kept = changes->entries;

	qsort(changes->entries, changes->nr, sizeof(*kept), by_name);
	for (size_t i = 1; i < changes->nr; i++) {
		if (compare_names(kept, &changes->entries[i]))
			*++kept = changes->entries[i];
		else
			merge(kept, &changes->entries[i]);
	}
	changes->nr = kept + 1 - changes->entries;
}

static bool is_only_in(const struct mem_change *change, enum mem_side side)
{
	return !change->marks[!side].samples;
}

static int by_alias(const void *a, const void *b)
{
	const struct mem_change *left = a, *right = b;

	return mem_compare(left->aliases[0], right->aliases[0]) ?:
	       mem_compare(left->number, right->number);
}

/* For each alias, joins the first that is gone and the first that is new. The next moves up. */
static void merge_aliases(struct mem_changes *changes)
{
	struct mem_change *entries = changes->entries, *end = entries + changes->nr, *past;
	size_t nr = 0;

	qsort(entries, changes->nr, sizeof(*entries), by_alias);
	for (struct mem_change *first = entries; first < end; first = past) {
		struct mem_change *gone = NULL, *new = NULL;
		u64 alias = first->aliases[0];

		for (past = first; past < end && past->aliases[0] == alias; past++) {
			gone = !gone && is_only_in(past, MEM_BEFORE) ? past : gone;
			new = !new && is_only_in(past, MEM_AFTER) ? past : new;
		}
		if (alias && gone && new)
			merge(new, gone);
		else
			gone = NULL;

		for (; first < past; first++) {
			first->aliases[0] = first->aliases[1];
			if (first != gone)
				entries[nr++] = *first;
		}
	}
	changes->nr = nr;
}

static enum mem_change_kind kind_of(const struct mem_change *change, double min_cost)
{
	const struct mem_marks *before = &change->marks[MEM_BEFORE];
	const struct mem_marks *after = &change->marks[MEM_AFTER];
	double low = fmin(change->cost[MEM_BEFORE], change->cost[MEM_AFTER]);
	double high = fmax(change->cost[MEM_BEFORE], change->cost[MEM_AFTER]);

	if (!before->samples)
		return MEM_CHANGE_NEW;
	if (!after->samples)
		return MEM_CHANGE_GONE;
	if (strcmp(change->verdict[MEM_BEFORE] ?: "", change->verdict[MEM_AFTER] ?: "") ||
	    (min_cost && high >= low * MIN_COST_FACTOR && high >= low + min_cost))
		return MEM_CHANGE_CHANGED;
	if (before->known && after->known &&
	    fabs((double)before->marked / before->known - (double)after->marked / after->known) >=
	    MIN_MOVE)
		return MEM_CHANGE_CHANGED;
	return MEM_CHANGE_SAME;
}

static int by_weight(const void *a, const void *b)
{
	const struct mem_change *left = a, *right = b;

	return mem_compare(right->is_notable, left->is_notable) ?:
	       (left->weight < right->weight) - (left->weight > right->weight) ?:
	       compare_names(left, right);
}

static void judge(struct mem_changes *changes, struct mem_change *change)
{
	for (int side = 0; side < MEM_SIDES; side++) {
		double share = (double)change->marks[side].samples / (changes->samples[side] ?: 1);
		double weight = changes->min_cost ? change->cost[side] : share;

		change->weight = fmax(change->weight, weight);
	}
	change->kind = kind_of(change, changes->min_cost);
	change->is_notable = changes->min_cost ||
			     (change->kind != MEM_CHANGE_SAME && change->weight >= MIN_WEIGHT);
	changes->nr_notable += change->is_notable;
	changes->nr_of_kind[change->kind]++;
}

void mem_changes__finish(struct mem_changes *changes)
{
	if (!changes->nr)
		return;

	qsort(changes->entries, changes->nr, sizeof(*changes->entries), by_name);
	forget_unmatched_commands(changes);
	merge_names(changes);
	for (int i = 0; i < MEM_CHANGE_ALIASES; i++)
		merge_aliases(changes);

	for (size_t i = 0; i < changes->nr; i++)
		judge(changes, &changes->entries[i]);
	qsort(changes->entries, changes->nr, sizeof(*changes->entries), by_weight);
}

void mem_changes__exit(struct mem_changes *changes)
{
	free(changes->entries);
	mem_kept__exit(&changes->names);
}
