// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <perf/cpumap.h>
#include "util/debug.h"
#include "util/intlist.h"
#include "util/mem/filter.h"
#include "util/mem/options.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/time-utils.h"

static bool is_by_type(const struct mem_filter *filter)
{
	return filter->operation == MEM_OPERATION_LOAD || filter->operation == MEM_OPERATION_STORE;
}

int mem_filter__init(struct mem_filter *filter, const struct mem_options *opts,
		     struct perf_session *session)
{
	int nr_cpus = session->header.env.nr_cpus_avail, size;

	filter->operation = opts->operation;
	filter->any = opts->pids || opts->cpu_list || opts->time || is_by_type(filter);
	if (opts->pids) {
		filter->pids = *opts->pids ? intlist__new(opts->pids) : NULL;
		if (!filter->pids) {
			ui__error("Invalid --pid list: %s\n", opts->pids);
			return -EINVAL;
		}
	}
	if (opts->cpu_list) {
		filter->cpus = perf_cpu_map__new(opts->cpu_list);
		if (perf_cpu_map__has_any_cpu_or_is_empty(filter->cpus)) {
			ui__error("Invalid --cpu list: %s\n", opts->cpu_list);
			return -EINVAL;
		}
		if (nr_cpus && perf_cpu_map__max(filter->cpus).cpu >= nr_cpus) {
			ui__error("The recording has no CPU %d.\n",
				  perf_cpu_map__max(filter->cpus).cpu);
			return -EINVAL;
		}
	}
	if (opts->time)
		return perf_time__parse_for_ranges(opts->time, session, &filter->times, &size,
						   &filter->nr_times);
	return 0;
}

int mem_filter__check(const struct mem_filter *filter, u64 sample_type)
{
	if (filter->cpus && !(sample_type & PERF_SAMPLE_CPU))
		ui__error("--cpu needs each sample's CPU. Record with --sample-cpu.\n");
	else if (filter->times && !(sample_type & PERF_SAMPLE_TIME))
		ui__error("--time needs each sample's time. Record with --timestamp.\n");
	else if (is_by_type(filter) && !(sample_type & PERF_SAMPLE_DATA_SRC))
		ui__error("The samples don't tell loads from stores, which --type needs.\n");
	else
		return 0;
	return -EINVAL;
}

int mem_filter__check_ops(const struct mem_filter *filter)
{
	/* Page faults have the field, but nothing in it. */
	bool none = filter->saw_sample && !filter->saw_op;

	return none && mem_filter__check(filter, ~PERF_SAMPLE_DATA_SRC) ? -ENODATA : 0;
}

void mem_filter__exit(struct mem_filter *filter)
{
	intlist__delete(filter->pids);
	perf_cpu_map__put(filter->cpus);
	free(filter->times);
}

bool mem_filter__passes(struct mem_filter *filter, const struct perf_sample *sample)
{
	union perf_mem_data_src src = { .val = sample->data_src };
	int operation = (src.mem_op & PERF_MEM_OP_LOAD ? MEM_OPERATION_LOAD : 0) |
			(src.mem_op & PERF_MEM_OP_STORE ? MEM_OPERATION_STORE : 0);

	filter->saw_sample = true;
	filter->saw_op |= !!operation;
	if (filter->pids && !intlist__has_entry(filter->pids, sample->pid))
		return false;
	if (filter->cpus && !perf_cpu_map__has(filter->cpus, (struct perf_cpu){ sample->cpu }))
		return false;
	if (filter->times &&
	    perf_time__ranges_skip_sample(filter->times, filter->nr_times, sample->time))
		return false;
	/* Without --type, the samples that are neither loads nor stores count too. */
	return !is_by_type(filter) || (operation & filter->operation);
}
