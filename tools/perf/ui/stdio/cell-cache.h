/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UI_STDIO_CELL_CACHE_H
#define __PERF_UI_STDIO_CELL_CACHE_H

struct hist_entry;
struct hists;
struct perf_hpp;
struct perf_hpp_fmt;

/* Formatted cells of one table. Its column widths and totals must not change. */
struct cell_cache;

struct cell_cache *cell_cache__new(struct hists *hists);
void hist_entry__append_cell(struct hist_entry *he, struct perf_hpp *hpp,
			     struct perf_hpp_fmt *fmt, struct cell_cache *cache);

#endif /* __PERF_UI_STDIO_CELL_CACHE_H */
