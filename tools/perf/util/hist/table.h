/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HIST_TABLE_H
#define __PERF_HIST_TABLE_H

#include <linux/types.h>
#include "util/base/array.h"

struct evlist;
struct hist_entry;
struct hists;
struct rb_root_cached;

/*
 * Holds the entries of a histogram in the order that they came, and finds them
 * by hash. An entry never moves, and its memory lasts as long as the table.
 */
struct hist_table;

bool hists__wants_table(struct hists *hists, struct hist_entry *first);
int hists__close_table(struct hists *hists);
bool hists__gather_rows(struct hists *hists, struct rb_root_cached *tree);
void evlist__abandon_hist_tables(struct evlist *evlist);

struct hist_table *hist_table__new(struct hists *hists, struct hist_entry *first,
				   size_t entry_size);
void hist_table__delete(struct hist_table *table);

struct hist_entry *hist_table__find(struct hist_table *table, struct hist_entry *key, u32 *hash);
struct hist_entry *hist_table__reserve(struct hist_table *table);
void hist_table__take_mem_info(struct hist_table *table, struct hist_entry *he);
void hist_table__add(struct hist_table *table, u32 hash);

size_t hist_table__nr_entries(const struct hist_table *table);
struct hist_entry *hist_table__entry(const struct hist_table *table, size_t index);

#endif /* __PERF_HIST_TABLE_H */
