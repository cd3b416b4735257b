// SPDX-License-Identifier: GPL-2.0
/*
 * Most entries are alone with their key. A radix sort of the keys' hashes finds
 * that out in order of memory, where a table would miss the cache for each.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "groups.h"

#define DIGIT_BITS	11
#define NR_BUCKETS	BIT(DIGIT_BITS)
#define NR_DIGITS	3
#define PREFETCH_AHEAD	16

struct item {
	u32 hash, index;
};

struct grouping {
	const struct mem_set *set;
	mem_group_key_fn key_of;
	mem_group_fn visit;
	void *priv;
};

static u32 digit(struct item item, int which)
{
	return (item.hash >> which * DIGIT_BITS) % NR_BUCKETS;
}

/* Stable. With an odd number of digits, the result is in @to. */
static void sort_items(struct item *from, struct item *to, u32 nr)
{
	u32 next[NR_DIGITS][NR_BUCKETS] = {};

	for (u32 i = 0; i < nr; i++) {
		for (int d = 0; d < NR_DIGITS; d++)
			next[d][digit(from[i], d)]++;
	}

	for (int d = 0; d < NR_DIGITS; d++) {
		struct item *sorted = to;

		for (u32 bucket = 0, start = 0; bucket < NR_BUCKETS; bucket++) {
			u32 size = next[d][bucket];

			next[d][bucket] = start;
			start += size;
		}
		for (u32 i = 0; i < nr; i++)
			to[next[d][digit(from[i], d)]++] = from[i];
		to = from;
		from = sorted;
	}
}

/* @items have one hash, and nearly always one key. */
static int visit_run(const struct grouping *g, struct item *items, u32 nr, void **members)
{
	int err = 0;

	while (nr > 1 && !err) {
		struct mem_group_key wanted, key;
		u32 nr_members = 0, nr_others = 0;

		for (u32 i = 0; i < nr; i++) {
			void *entry = mem_set__entry(g->set, items[i].index);

			g->key_of(g->priv, entry, &key);
			if (!i)
				wanted = key;
			if (key.high == wanted.high && key.low == wanted.low)
				members[nr_members++] = entry;
			else
				items[nr_others++] = items[i];
		}
		if (nr_members > 1)
			err = g->visit(g->priv, members, nr_members);
		nr = nr_others;
	}
	return err;
}

static u32 drop_loners(struct item *items, u32 nr)
{
	bool like_previous = false;
	u32 kept = 0;

	for (u32 i = 0; i < nr; i++) {
		bool like_next = i + 1 < nr && items[i + 1].hash == items[i].hash;

		items[kept] = items[i];
		kept += like_previous || like_next;
		like_previous = like_next;
	}
	return kept;
}

static int visit_runs(const struct grouping *g, struct item *items, u32 nr, void **members)
{
	int err = 0;

	for (u32 first = 0, past; first < nr && !err; first = past) {
		for (past = first; past < nr && items[past].hash == items[first].hash; past++) {
			u32 ahead = items[min(past + PREFETCH_AHEAD, nr - 1)].index;

			__builtin_prefetch(mem_set__entry(g->set, ahead));
			__builtin_prefetch(mem_set__entry(g->set, ahead + 1) - 1);
		}
		err = visit_run(g, items + first, past - first, members);
	}
	return err;
}

int mem_set__visit_by_key(const struct mem_set *set, mem_group_key_fn key_of,
			  mem_group_fn visit, void *priv)
{
	const struct grouping g = { set, key_of, visit, priv };
	struct item *items = mem_array__new(set->nr, 2 * sizeof(*items)), *sorted;
	struct mem_group_key key;
	u32 nr = 0;
	int err;

	if (!items)
		return -ENOMEM;

	for (u32 i = 0; i < set->nr; i++) {
		if (!key_of(priv, mem_set__entry(set, i), &key))
			continue;
		items[nr].hash = mem_hash(mem_hash(0, key.high), key.low);
		items[nr++].index = i;
	}
	sorted = items + nr;
	sort_items(items, sorted, nr);

	/* The unsorted half is free again, and a pointer is no larger than an item. */
	err = visit_runs(&g, sorted, drop_loners(sorted, nr), (void **)items);
	mem_array__free(items);
	return err;
}
