// SPDX-License-Identifier: GPL-2.0
/*
 * Storage for histograms in which most samples make a new entry, as they do
 * when a data address is among the sort keys. A tree then misses the cache at
 * each of its twenty levels, where an open-addressed table misses it once.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>
#include "util/base/index.h"
#include "util/evlist.h"
#include "util/hist.h"
#include "util/hist/sort.h"
#include "util/hist/table.h"
#include "util/mem-info.h"
#include "util/hist/sort-hash.h"
#include "util/symbol_conf.h"
#include "util/util.h"

/* Leaves the allocator room for its header within whole huge pages. */
#define CHUNK_SIZE	(SZ_16M - SZ_4K)

struct hist_table {
	void		**chunks;
	size_t		nr_chunks, max_chunks;
	size_t		entry_size;
	size_t		mem_info_size;	/* of the room after each entry */
	size_t		stride;
	u32		entries_per_chunk;
	u32		nr_entries;
	struct mem_index index;
};

/* Whether every sort key has a total order and a hash that agrees with it. */
static bool hists__can_hash(struct hists *hists)
{
	struct perf_hpp_fmt *fmt;

	hists__for_each_sort_list(hists, fmt) {
		if ((!fmt->linear && !fmt->hash) || fmt->init)
			return false;
		/* Symbols then go by object and bare addresses don't: not transitive. */
		if (fmt->hash == sort__sym_hash && !hists__has(hists, dso))
			return false;
	}
	return true;
}

/* Whether the histogram that starts with @first is better off in a table. */
bool hists__wants_table(struct hists *hists, struct hist_entry *first)
{
	return hists__has(hists, sort_once) && first->mem_info &&
	       !symbol_conf.report_hierarchy && !symbol_conf.cumulate_callchain &&
	       hists__can_hash(hists);
}

static bool add_chunk(struct hist_table *table)
{
	if (realloc_array_as_needed(table->chunks, table->max_chunks, table->nr_chunks, NULL))
		return false;

	table->chunks[table->nr_chunks] = mem_array__new(1, CHUNK_SIZE);
	return table->chunks[table->nr_chunks] && ++table->nr_chunks;
}

/* Collapsing entries, and pairing those of a group, are done in the tree. */
static bool hists__needs_input_tree(struct hists *hists)
{
	return hists__has(hists, need_collapse) ||
	       evsel__is_group_event(evsel__leader(hists_to_evsel(hists)));
}

struct hist_table *hist_table__new(struct hists *hists, struct hist_entry *first,
				   size_t entry_size)
{
	struct hist_table *table = zalloc(sizeof(*table));

	if (!table)
		return NULL;

	/* Pairing copies entries to the group's leader, which would then point into this table. */
	if (!hists__needs_input_tree(hists))
		table->mem_info_size = mem_info__size(first->mem_info);
	table->entry_size = entry_size;
	table->stride = entry_size + table->mem_info_size;
	table->entries_per_chunk = CHUNK_SIZE / table->stride;
	return table;
}

/* What the entries refer to is the caller's to release first. */
void hist_table__delete(struct hist_table *table)
{
	if (!table)
		return;

	for (size_t i = 0; i < table->nr_chunks; i++)
		mem_array__free(table->chunks[i]);
	free(table->chunks);
	mem_index__exit(&table->index);
	free(table);
}

size_t hist_table__nr_entries(const struct hist_table *table)
{
	return table->nr_entries;
}

struct hist_entry *hist_table__entry(const struct hist_table *table, size_t index)
{
	u32 chunk = (u32)index / table->entries_per_chunk;
	u32 within = (u32)index % table->entries_per_chunk;

	return table->chunks[chunk] + within * table->stride;
}

/* A linear key compares by subtraction, so its distance from @origin stands for its value. */
static u32 hash_entry(struct hist_entry *he, struct hist_entry *origin)
{
	struct perf_hpp_fmt *fmt;
	u64 hash = 0;

	hists__for_each_sort_list(he->hists, fmt) {
		hash ^= hash >> 32;
		hash += fmt->linear ? (u64)fmt->cmp(fmt, he, origin) : fmt->hash(he);
		hash *= GOLDEN_RATIO_64;
	}
	/* One multiplication leaves addresses with a regular stride in clusters. */
	return hash_64(hash ^ hash >> 32, 32);
}

/* Returns the entry that equals @key, or NULL and the @hash to add it with. */
struct hist_entry *hist_table__find(struct hist_table *table, struct hist_entry *key, u32 *hash)
{
	const struct mem_slot *slot;

	*hash = hash_entry(key, table->nr_entries ? table->chunks[0] : key);
	if (!table->nr_entries)
		return NULL;

	for (u32 i = *hash; (slot = mem_index__slot(&table->index, i))->number; i++) {
		struct hist_entry *he;

		if (slot->hash != *hash)
			continue;
		he = hist_table__entry(table, slot->number - 1);
		if (!hist_entry__cmp(he, key))
			return he;
	}
	return NULL;
}

/* Returns memory for hist_entry__init(). It counts once hist_table__add() is called. */
struct hist_entry *hist_table__reserve(struct hist_table *table)
{
	void *entry;

	if (table->nr_entries >= table->index.mask / 4 * 3 && mem_index__grow(&table->index))
		return NULL;
	if (table->nr_entries == table->nr_chunks * table->entries_per_chunk && !add_chunk(table))
		return NULL;

	entry = hist_table__entry(table, table->nr_entries);
	memset(entry + HIST_ENTRY_FLAT_SIZE, 0, table->entry_size - HIST_ENTRY_FLAT_SIZE);
	return entry;
}

/* Moves the mem_info next to its entry, so that reading both takes one TLB miss. */
void hist_table__take_mem_info(struct hist_table *table, struct hist_entry *he)
{
	struct mem_info *moved;

	if (mem_info__size(he->mem_info) != table->mem_info_size)
		return;

	moved = mem_info__move(he->mem_info, (void *)he + table->entry_size);
	if (moved) {
		mem_info__put(he->mem_info);
		he->mem_info = moved;
	}
}

void hist_table__add(struct hist_table *table, u32 hash)
{
	mem_index__add(&table->index, hash, ++table->nr_entries);
}

/* Passes the entries on to hists->rows or hists->entries_in. No more can be added. */
int hists__close_table(struct hists *hists)
{
	struct hist_table *table = hists->table;
	struct hist_row *rows;

	mem_index__exit(&table->index);
	rows = mem_array__new(table->nr_entries, sizeof(*rows));
	if (!rows)
		return -ENOMEM;
	for (size_t i = 0; i < table->nr_entries; i++)
		rows[i].he = hist_table__entry(table, i);

	if (hists__needs_input_tree(hists)) {
		hist_rows__sort_into_tree(rows, table->nr_entries, hists, HIST_ORDER__INPUT);
		hists->table_linked = true;
		mem_array__free(rows);
	} else {
		hists->rows = rows;
		hists->nr_rows = table->nr_entries;
	}
	return 0;
}

/* Whether hists->rows lists the entries, after taking those of @tree if that pays. */
bool hists__gather_rows(struct hists *hists, struct rb_root_cached *tree)
{
	struct rb_node *node, *first = rb_first_cached(tree);
	size_t nr = 0;

	/* The leader of a group may have nothing but dummy entries, and no table. */
	if (hists->rows || !first ||
	    !hists__wants_table(hists, rb_entry(first, struct hist_entry, rb_node_in)))
		return hists->rows;

	for (node = first; node; node = rb_next(node))
		nr++;
	hists->rows = mem_array__new(nr, sizeof(*hists->rows));
	for (node = first; node && hists->rows; node = rb_next(node))
		hists->rows[hists->nr_rows++].he = rb_entry(node, struct hist_entry, rb_node_in);
	return hists->rows;
}

/* Leaks the entries that are in tables, and all that they refer to. */
void evlist__abandon_hist_tables(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		struct hists *hists = evsel__hists(evsel);

		if (hists->table)
			__hists__init(hists, hists->hpp_list);
	}
}
