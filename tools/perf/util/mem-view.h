/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_VIEW_H
#define __PERF_MEM_VIEW_H

#include "hist.h"
#include "mem-sample.h"

struct perf_session;

/* What perf report needs to sort by data address, and to explain the result. */
struct mem_view {
	/* Attaches mem_info, but weighs by period, unlike hist_iter_mem. */
	struct hist_iter_ops	iter_ops;
	u64			paddr_samples[MEM_UNKNOWN_MAX];
	u64			page_size_samples[MEM_UNKNOWN_MAX];
};

/* Call after setup_sorting(). Fails if a key needs a field that no event has. */
int mem_view__init(struct mem_view *view, struct perf_session *session);

/* The same check, once all events have been read. */
int mem_view__check(struct evlist *evlist);

void mem_view__count(struct mem_view *view, const struct perf_sample *sample, struct evsel *evsel);

/* What the reader must know, each note between @before and @after; or NULL. Free it. */
char *mem_view__notes(const struct mem_view *view, struct evlist *evlist, const char *before,
		      const char *after);

#endif /* __PERF_MEM_VIEW_H */
