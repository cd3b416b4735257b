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

int mem_changes__add(struct mem_changes *changes, const struct mem_change *change)
{
	if (realloc_array_as_needed(changes->entries, changes->max, changes->nr, NULL))
		return -ENOMEM;

	changes->entries[changes->nr++] = *change;
	for (int side = 0; side < MEM_SIDES; side++)
		changes->samples[side] += change->marks[side].samples;
	return 0;
}

static int compare_names(const void *a, const void *b)
{
	const struct mem_change *left = a, *right = b;

	return strcmp(left->comm ?: "", right->comm ?: "") ?: strcmp(left->name, right->name) ?:
	       strcmp(left->function ?: "", right->function ?: "");
}

/* A program that was fixed may well have been built under another name. */
static void forget_unmatched_commands(struct mem_changes *changes)
{
	struct mem_change *end = changes->entries + changes->nr, *past;

	for (struct mem_change *first = changes->entries; first < end; first = past) {
		bool before = false, after = false;

		for (past = first; past < end && !strcmp(past->comm, first->comm); past++) {
			before |= past->marks[MEM_BEFORE].samples;
			after |= past->marks[MEM_AFTER].samples;
		}
		while (!(before && after) && first < past)
			first++->comm = NULL;
	}
}

static void merge_matches(struct mem_changes *changes)
{
	struct mem_change *kept = changes->entries;

	for (size_t i = 1; i < changes->nr; i++) {
		const struct mem_change *change = &changes->entries[i];

		if (compare_names(kept, change)) {
			*++kept = *change;
			continue;
		}
		for (int side = 0; side < MEM_SIDES; side++) {
			mem_marks__add(&kept->marks[side], &change->marks[side]);
			kept->flagged[side] |= change->flagged[side];
		}
	}
	changes->nr = kept + 1 - changes->entries;
}

static enum mem_change_kind kind_of(const struct mem_change *change)
{
	const struct mem_marks *before = &change->marks[MEM_BEFORE];
	const struct mem_marks *after = &change->marks[MEM_AFTER];

	if (!before->samples)
		return MEM_CHANGE_NEW;
	if (!after->samples)
		return MEM_CHANGE_GONE;
	if (change->flagged[MEM_BEFORE] != change->flagged[MEM_AFTER])
		return MEM_CHANGE_CHANGED;
	if (before->known && after->known &&
	    fabs((double)before->marked / before->known - (double)after->marked / after->known) >=
	    MIN_MOVE)
		return MEM_CHANGE_CHANGED;
	return MEM_CHANGE_SAME;
}

static bool is_notable(const struct mem_change *change)
{
	return change->kind != MEM_CHANGE_SAME && change->weight >= MIN_WEIGHT;
}

static int compare_notable(const void *a, const void *b)
{
	const struct mem_change *left = a, *right = b;

	return mem_compare(is_notable(right), is_notable(left)) ?:
	       (left->weight < right->weight) - (left->weight > right->weight) ?:
	       compare_names(a, b);
}

void mem_changes__finish(struct mem_changes *changes)
{
	if (!changes->nr)
		return;

	qsort(changes->entries, changes->nr, sizeof(*changes->entries), compare_names);
	forget_unmatched_commands(changes);
	qsort(changes->entries, changes->nr, sizeof(*changes->entries), compare_names);
	merge_matches(changes);

	for (size_t i = 0; i < changes->nr; i++) {
		struct mem_change *change = &changes->entries[i];

		for (int side = 0; side < MEM_SIDES; side++)
			change->weight = fmax(change->weight, (double)change->marks[side].samples /
							      (changes->samples[side] ?: 1));
		change->kind = kind_of(change);
		changes->nr_notable += is_notable(change);
	}
	qsort(changes->entries, changes->nr, sizeof(*changes->entries), compare_notable);
}

void mem_changes__exit(struct mem_changes *changes)
{
	free(changes->entries);
}
