/* SPDX-License-Identifier: GPL-2.0 */
/* A report for people: tables as text, or in the browser. */
#ifndef __PERF_MEM_VIEW_H
#define __PERF_MEM_VIEW_H

#include "mem/output/table.h"
#include "mem/output/totals.h"

struct mem_view_opts {
	bool stdio, all, csv, json;
};

/* Browses on a terminal, and prints text otherwise or with --stdio. */
int mem_view__show(const struct mem_view *view, const struct mem_view_opts *opts);

#endif /* __PERF_MEM_VIEW_H */
