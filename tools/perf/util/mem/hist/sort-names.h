/* SPDX-License-Identifier: GPL-2.0 */
/* The names of perf mem in a histogram. They come from mem/, which util/ can't call. */
#ifndef __PERF_MEM_SORT_NAMES_H
#define __PERF_MEM_SORT_NAMES_H

#include <stddef.h>
#include <linux/types.h>

struct evsel;
struct hist_entry;
struct hists;
struct mem_info;
struct perf_sample;

/* If set, fills in the names of @mi. Returns 0 or a negative errno value. */
extern int (*sort_names__resolve)(struct mem_info *mi, struct perf_sample *sample,
				  struct evsel *evsel);

void sort_names__widen(struct hists *hists, struct hist_entry *he);
/* For symbol_daddr: an address may have had two names in turn, and is followed by its name. */
s64 sort_names__cmp(struct hist_entry *left, struct hist_entry *right);
int sort_names__append(struct hist_entry *he, char *bf, size_t size, int length);

#endif /* __PERF_MEM_SORT_NAMES_H */
