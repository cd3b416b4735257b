/* SPDX-License-Identifier: GPL-2.0 */
/* --pid, --cpu, --time and --type. */
#ifndef __PERF_MEM_FILTER_H
#define __PERF_MEM_FILTER_H

#include <stdbool.h>
#include <linux/types.h>

struct mem_report_opts;
struct perf_sample;
struct perf_session;

struct mem_filter {
	struct intlist *pids;
	struct perf_cpu_map *cpus;
	struct perf_time_interval *times;
	int nr_times;
	int operation;
	bool any;	/* false if every sample passes */
};

/* These two say what is wrong when they fail. */
int mem_filter__init(struct mem_filter *filter, const struct mem_report_opts *opts,
		     struct perf_session *session);
int mem_filter__check(const struct mem_filter *filter, u64 sample_type);
void mem_filter__exit(struct mem_filter *filter);
bool mem_filter__passes(const struct mem_filter *filter, const struct perf_sample *sample);

#endif /* __PERF_MEM_FILTER_H */
