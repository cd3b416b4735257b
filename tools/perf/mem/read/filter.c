// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <perf/cpumap.h>
#include "util/intlist.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/time-utils.h"
#include "mem/read/filter.h"
#include "mem/read/reader.h"

void mem_report_opts__parse(struct mem_report_opts *opts, int argc, const char **argv,
			    const struct option *options, const char * const *usage)
{
	const struct option input[] = {
		OPT_STRING('i', "input", &opts->mem.input_name, "file", "input file name"),
		OPT_BOOLEAN('f', "force", &opts->mem.force, "don't complain, do it"),
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPT_STRING(0, "pid", &opts->pids, "pid[,pid...]", "only consider these pids"),
		OPT_STRING('C', "cpu", &opts->mem.cpu_list, "cpu", "only consider these CPUs"),
		OPT_STRING(0, "time", &opts->time, "str", "time span of interest (start,stop)"),
		OPT_CALLBACK('t', "type", &opts->mem.operation, "type",
			     "only consider these operations (load,store)",
			     mem_options__parse_type),
		OPT_PARENT(options)
	};
	const struct option tables[] = {
		OPT_BOOLEAN(0, "stdio", &opts->stdio, "print a table, even on a terminal"),
		OPT_BOOLEAN(0, "all", &opts->all, "print all rows, not only the top ones"),
		OPT_BOOLEAN(0, "csv", &opts->csv, "print all rows as CSV"),
		OPT_BOOLEAN(0, "json", &opts->json, "print all rows as JSON"),
		OPT_PARENT(input)
	};
	const struct option *all = opts->has_tables ? tables : input;

	if (parse_options(argc, argv, all, usage, 0))
		usage_with_options_msg(usage, all, "unexpected argument '%s'", argv[0]);
	if (opts->csv && opts->json)
		usage_with_options_msg(usage, all, "--csv and --json exclude each other");
}

static bool is_by_type(const struct mem_filter *filter)
{
	return filter->operation == MEM_OPERATION_LOAD || filter->operation == MEM_OPERATION_STORE;
}

int mem_filter__init(struct mem_filter *filter, const struct mem_report_opts *opts,
		     struct perf_session *session)
{
	int nr_cpus = session->header.env.nr_cpus_avail, size;

	filter->operation = opts->mem.operation;
	filter->any = opts->pids || opts->mem.cpu_list || opts->time || is_by_type(filter);
	if (opts->pids) {
		filter->pids = *opts->pids ? intlist__new(opts->pids) : NULL;
		if (!filter->pids) {
			pr_err("Invalid --pid list: %s\n", opts->pids);
			return -EINVAL;
		}
	}
	if (opts->mem.cpu_list) {
		filter->cpus = perf_cpu_map__new(opts->mem.cpu_list);
		if (perf_cpu_map__has_any_cpu_or_is_empty(filter->cpus)) {
			pr_err("Invalid --cpu list: %s\n", opts->mem.cpu_list);
			return -EINVAL;
		}
		if (nr_cpus && perf_cpu_map__max(filter->cpus).cpu >= nr_cpus) {
			pr_err("The recording has no CPU %d.\n",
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
		pr_err("The samples have no CPU, which --cpu needs. Record with --sample-cpu.\n");
	else if (filter->times && !(sample_type & PERF_SAMPLE_TIME))
		pr_err("The samples have no time, which --time needs. Record with --timestamp.\n");
	else if (is_by_type(filter) && !(sample_type & PERF_SAMPLE_DATA_SRC))
		pr_err("The samples don't tell loads from stores, which --type needs.\n");
	else
		return 0;
	return -EINVAL;
}

void mem_filter__exit(struct mem_filter *filter)
{
	intlist__delete(filter->pids);
	perf_cpu_map__put(filter->cpus);
	free(filter->times);
}

bool mem_filter__passes(const struct mem_filter *filter, const struct perf_sample *sample)
{
	if (filter->pids && !intlist__has_entry(filter->pids, sample->pid))
		return false;
	if (filter->cpus && !perf_cpu_map__has(filter->cpus, (struct perf_cpu){ sample->cpu }))
		return false;
	if (filter->times &&
	    perf_time__ranges_skip_sample(filter->times, filter->nr_times, sample->time))
		return false;
	return mem_operation__matches(filter->operation, sample->data_src);
}
