// SPDX-License-Identifier: GPL-2.0
/*
 * Most entries are alone with their key. A radix sort of the keys' hashes finds
 * that out in order of memory, where a table would miss the cache for each.
 */
#include <errno.h>
#include <linux/kernel.h>
#include "util/base/groups.h"
#include "util/base/radix.h"

#define PREFETCH_AHEAD	16

struct grouping {
	const struct mem_set *set;
	mem_group_key_fn key_of;
	mem_group_fn visit;
	void *priv;
};

/* @items have one hash, and nearly always one key. */
static int visit_run(const struct grouping *g, struct mem_item *items, u32 nr, void **members)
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

static u32 drop_loners(struct mem_item *items, u32 nr)
{
	bool like_previous = false;
	u32 kept = 0;

	for (u32 i = 0; i < nr; i++) {
		bool like_next = i + 1 < nr && items[i + 1].key == items[i].key;

		items[kept] = items[i];
		kept += like_previous || like_next;
		like_previous = like_next;
	}
	return kept;
}

static int visit_runs(const struct grouping *g, struct mem_item *items, u32 nr, void **members)
{
	int err = 0;

	for (u32 first = 0, past; first < nr && !err; first = past) {
		for (past = first; past < nr && items[past].key == items[first].key; past++) {
			u32 ahead = items[min(past + PREFETCH_AHEAD, nr - 1)].index;

			__builtin_prefetch(mem_set__entry(g->set, ahead));
			__builtin_prefetch(mem_set__entry(g->set, ahead + 1) - 1);
		}
		err = visit_run(g, items + first, past - first, members);
	}
	return err;
}

/* Neighbouring keys stay neighbours, so what they have in common is still in the cache. */
static u32 hash_key(const struct mem_group_key *key)
{
	return mem_hash(mem_hash(0, key->high), key->low >> 32) + key->low;
}

int mem_set__visit_by_key(const struct mem_set *set, mem_group_key_fn key_of,
			  mem_group_fn visit, void *priv)
{
	const struct grouping g = { set, key_of, visit, priv };
	struct mem_item *items = mem_array__new(set->nr, 2 * sizeof(*items)), *sorted;
	struct mem_group_key key;
	u32 nr = 0;
	int err;

	if (!items)
		return -ENOMEM;

	for (u32 i = 0; i < set->nr; i++) {
		if (!key_of(priv, mem_set__entry(set, i), &key))
			continue;
		items[nr].key = hash_key(&key);
		items[nr++].index = i;
	}
	sorted = items + nr;
	mem_radix__sort(items, sorted, nr);

	/* The unsorted half is free again, and a pointer is no larger than an item. */
	err = visit_runs(&g, sorted, drop_loners(sorted, nr), (void **)items);
	mem_array__free(items);
	return err;
}

static u32 *link_of(struct mem_links links, u32 index)
{
	return links.first + index * links.stride;
}

u32 mem_links__leader(struct mem_links links, u32 index)
{
	while (*link_of(links, index) != index) {
		u32 *link = link_of(links, index);

		*link = *link_of(links, *link);
		index = *link;
	}
	return index;
}

void mem_links__join(struct mem_links links, u32 a, u32 b)
{
	a = mem_links__leader(links, a);
	b = mem_links__leader(links, b);
	*link_of(links, max(a, b)) = min(a, b);
}
