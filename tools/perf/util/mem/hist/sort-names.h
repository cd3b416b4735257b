/* SPDX-License-Identifier: GPL-2.0 */
/* The names of perf mem in a histogram. They come from mem/, which util/ can't call. */
#ifndef __PERF_MEM_SORT_NAMES_H
#define __PERF_MEM_SORT_NAMES_H

struct hist_entry;
struct hists;
struct mem_info;
struct perf_sample;

/* If set, fills in the names of @mi. Returns 0 or a negative errno value. */
extern int (*sort_names__resolve)(struct mem_info *mi, struct perf_sample *sample);

void sort_names__widen(struct hists *hists, struct hist_entry *he);

#endif /* __PERF_MEM_SORT_NAMES_H */
