/* SPDX-License-Identifier: GPL-2.0 */
/* --pid, --tid, --comm, --cpu, --time and --type, for every subcommand of perf mem. */
#ifndef __PERF_MEM_FILTER_H
#define __PERF_MEM_FILTER_H

#include <stdbool.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <linux/types.h>
#include "util/mem/options.h"

struct perf_sample;
struct perf_session;

enum mem_criterion {
	MEM_BY_PID,
	MEM_BY_TID,
	MEM_BY_COMM,
	MEM_BY_CPU,
	MEM_BY_TIME,
	MEM_BY_TYPE,
	MEM_BY_MAX,
};

#define MEM_FILTER_EXAMPLES	8
#define MEM_FILTER_WHY_LEN	256

#define MEM_NO_SAMPLES_NOTE \
	"The recording has no samples. Record for longer, or sample more often with -F or -c."

/* The first few values that a criterion turned down. */
struct mem_examples {
	union mem_example {
		s32 number;
		char comm[16];
	} values[MEM_FILTER_EXAMPLES];
	int nr;
	bool more;
};

struct mem_filter {
	struct intlist *pids, *tids;
	const char *comms;
	struct perf_cpu_map *cpus;
	struct perf_time_interval *times;
	int nr_times;
	int operation;
	bool any;	/* false if every sample passes */
	bool saw_sample, saw_op;

	/* Kept until a sample passes, to say why none did. */
	bool passed;
	unsigned int met;	/* a bit for each criterion that some sample met */
	struct mem_examples seen[MEM_BY_TIME];
	u64 first_time, last_time;
};

/* A watchpoint on writes alone, or on reads alone, tells what its samples are. */
static inline int mem_operation__of_event(const struct perf_event_attr *attr)
{
	if (attr->type != PERF_TYPE_BREAKPOINT)
		return 0;
	if (attr->bp_type == HW_BREAKPOINT_W)
		return MEM_OPERATION_STORE;
	return attr->bp_type == HW_BREAKPOINT_R ? MEM_OPERATION_LOAD : 0;
}

/* MEM_OPERATION_* bits. Hardware may report an atomic change as a locked load. */
static inline int mem_operation__of(u64 data_src, const struct perf_event_attr *attr)
{
	union perf_mem_data_src src = { .val = data_src };
	int operation = (src.mem_op & PERF_MEM_OP_LOAD ? MEM_OPERATION_LOAD : 0) |
			(src.mem_op & PERF_MEM_OP_STORE ? MEM_OPERATION_STORE : 0) |
			(src.mem_lock & PERF_MEM_LOCK_LOCKED ? MEM_OPERATION_STORE : 0);

	return operation ?: mem_operation__of_event(attr);
}

/* These three say what is wrong when they fail. */
int mem_filter__init(struct mem_filter *filter, const struct mem_options *opts,
		     struct perf_session *session);
/* Fails if an event with @sample_type lacks a field to filter by. */
int mem_filter__check(const struct mem_filter *filter, u64 sample_type);
/* Fails if there is a --type, and no sample so far was a load or a store. */
int mem_filter__check_ops(const struct mem_filter *filter);
void mem_filter__exit(struct mem_filter *filter);

/* @comm is the thread's name and @leader its process's. Only --comm needs them. */
bool mem_filter__passes(struct mem_filter *filter, const struct perf_sample *sample,
			const struct perf_event_attr *attr, const char *comm, const char *leader);
/* If there were samples and none passed, says why in MEM_FILTER_WHY_LEN bytes. */
bool mem_filter__why_none(const struct mem_filter *filter, char *why);

#endif /* __PERF_MEM_FILTER_H */
