/* SPDX-License-Identifier: GPL-2.0 */
/* --pid, --cpu, --time and --type, for every subcommand of perf mem. */
#ifndef __PERF_MEM_FILTER_H
#define __PERF_MEM_FILTER_H

#include <stdbool.h>
#include <linux/types.h>

struct mem_options;
struct perf_sample;
struct perf_session;

struct mem_filter {
	struct intlist *pids;
	struct perf_cpu_map *cpus;
	struct perf_time_interval *times;
	int nr_times;
	int operation;
	bool any;	/* false if every sample passes */
	bool saw_sample, saw_op;
};

/* These three say what is wrong when they fail. */
int mem_filter__init(struct mem_filter *filter, const struct mem_options *opts,
		     struct perf_session *session);
/* Fails if an event with @sample_type lacks a field to filter by. */
int mem_filter__check(const struct mem_filter *filter, u64 sample_type);
/* Fails if there is a --type, and no sample so far was a load or a store. */
int mem_filter__check_ops(const struct mem_filter *filter);
void mem_filter__exit(struct mem_filter *filter);
bool mem_filter__passes(struct mem_filter *filter, const struct perf_sample *sample);

#endif /* __PERF_MEM_FILTER_H */
