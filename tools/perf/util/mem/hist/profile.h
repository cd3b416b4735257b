/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_PROFILE_H
#define __PERF_MEM_PROFILE_H

#include "util/hist.h"
#include "util/mem/hist/filter.h"
#include "util/mem/sample.h"

/* Which samples a memory report takes, and what it must tell about them. */
struct mem_profile {
	u64			needed;		/* PERF_SAMPLE_* that some event must have */
	u64			explained;	/* those whose unknown values get a note */
	bool			about_memory;

	const struct mem_options *opts;	/* NULL unless perf mem runs the report */
	struct mem_filter	filter;

	u64			paddr_samples[MEM_UNKNOWN_MAX];
	u64			page_size_samples[MEM_UNKNOWN_MAX];

	/* Attaches mem_info, but weighs by period, unlike hist_iter_mem. */
	struct hist_iter_ops	iter_ops;
};

/* For perf report, after setup_sorting(). Fails if a key needs a field that no event has. */
int mem_profile__init(struct mem_profile *profile, struct perf_session *session);

/* Returns 1 if the sample is selected, 0 if not, or an error. */
int mem_profile__admit(struct mem_profile *profile, const struct perf_sample *sample,
		       const struct evsel *evsel);

void mem_profile__count(struct mem_profile *profile, const struct perf_sample *sample,
			struct evsel *evsel);

/* Fails if what was read so far can't give the report that was asked for. */
int mem_profile__check(const struct mem_profile *profile, struct evlist *evlist);

/* What the reader must know, each note between @before and @after; or NULL. Free it. */
char *mem_profile__notes(const struct mem_profile *profile, struct evlist *evlist,
			 const char *before, const char *after);

#endif /* __PERF_MEM_PROFILE_H */
