// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <perf/cpumap.h>
#include "util/base/text.h"
#include "util/debug.h"
#include "util/intlist.h"
#include "util/mem/hist/filter.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/time-utils.h"

static bool is_by_type(const struct mem_filter *filter)
{
	return filter->operation == MEM_OPERATION_LOAD || filter->operation == MEM_OPERATION_STORE;
}

static int parse_ids(struct intlist **ids, const char *list, const char *option)
{
	if (!list)
		return 0;

	*ids = *list ? intlist__new(list) : NULL;
	if (*ids)
		return 0;
	ui__error("Invalid %s list: %s\n", option, list);
	return -EINVAL;
}

int mem_filter__init(struct mem_filter *filter, const struct mem_options *opts,
		     struct perf_session *session)
{
	int nr_cpus = session->header.env.nr_cpus_avail, size;

	filter->operation = opts->operation;
	filter->comms = opts->comms;
	filter->any = opts->pids || opts->tids || opts->comms || opts->cpu_list || opts->time ||
		      is_by_type(filter);
	if (parse_ids(&filter->pids, opts->pids, "--pid") ||
	    parse_ids(&filter->tids, opts->tids, "--tid"))
		return -EINVAL;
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
	intlist__delete(filter->tids);
	perf_cpu_map__put(filter->cpus);
	free(filter->times);
}

/* The kernel keeps only the start of a long name. */
static bool lists_comm(const char *list, const char *comm)
{
	const size_t kept = sizeof(union mem_example) - 1;

	do {
		size_t len = strcspn(list, ",");

		if (min(len, kept) == strlen(comm) && !strncmp(list, comm, min(len, kept)))
			return true;
		list += len;
	} while (*list++);

	return false;
}

static void add_example(struct mem_examples *seen, s32 number, const char *comm)
{
	union mem_example value = { .comm = "" };

	if (seen->more)
		return;
	if (comm)
		memcpy(value.comm, comm, strnlen(comm, sizeof(value.comm) - 1));
	else
		value.number = number;

	for (int i = 0; i < seen->nr; i++) {
		if (!memcmp(&seen->values[i], &value, sizeof(value)))
			return;
	}
	seen->more = seen->nr == MEM_FILTER_EXAMPLES;
	if (!seen->more)
		seen->values[seen->nr++] = value;
}

static void remember(struct mem_filter *filter, const struct perf_sample *sample, const char *comm)
{
	add_example(&filter->seen[MEM_BY_PID], sample->pid, NULL);
	add_example(&filter->seen[MEM_BY_TID], sample->tid, NULL);
	add_example(&filter->seen[MEM_BY_COMM], 0, comm);
	add_example(&filter->seen[MEM_BY_CPU], sample->cpu, NULL);
	filter->first_time = min(filter->first_time ?: sample->time, sample->time);
	filter->last_time = max(filter->last_time, sample->time);
}

bool mem_filter__passes(struct mem_filter *filter, const struct perf_sample *sample,
			const struct perf_event_attr *attr, const char *comm, const char *leader)
{
	int operation = mem_operation__of(sample->data_src, attr);
	unsigned int failed = 0;

	filter->saw_sample = true;
	filter->saw_op |= !!operation;
	if (filter->pids && !intlist__has_entry(filter->pids, sample->pid))
		failed |= BIT(MEM_BY_PID);
	if (filter->tids && !intlist__has_entry(filter->tids, sample->tid))
		failed |= BIT(MEM_BY_TID);
	if (filter->comms && !lists_comm(filter->comms, comm) && !lists_comm(filter->comms, leader))
		failed |= BIT(MEM_BY_COMM);
	if (filter->cpus && !perf_cpu_map__has(filter->cpus, (struct perf_cpu){ sample->cpu }))
		failed |= BIT(MEM_BY_CPU);
	if (filter->times &&
	    perf_time__ranges_skip_sample(filter->times, filter->nr_times, sample->time))
		failed |= BIT(MEM_BY_TIME);
	/* Without --type, the samples that are neither loads nor stores count too. */
	if (is_by_type(filter) && !(operation & filter->operation))
		failed |= BIT(MEM_BY_TYPE);

	filter->met |= ~failed;
	filter->passed |= !failed;
	if (!filter->passed)
		remember(filter, sample, comm);
	return !failed;
}

static void list_examples(const struct mem_filter *filter, enum mem_criterion by, char *why)
{
	static const char * const openings[] = {
		[MEM_BY_PID]	= "--pid. The recording has pids",
		[MEM_BY_TID]	= "--tid. The recording has tids",
		[MEM_BY_COMM]	= "--comm. The recording has",
		[MEM_BY_CPU]	= "--cpu. The recording has samples of CPUs",
	};
	const struct mem_examples *seen = &filter->seen[by];

	why += sprintf(why, "No sample matches %s", openings[by]);
	for (int i = 0; i < seen->nr; i++) {
		why = stpcpy(why, i ? ", " : " ");
		if (by == MEM_BY_COMM)
			why = stpcpy(why, seen->values[i].comm);
		else
			why += sprintf(why, "%d", seen->values[i].number);
	}
	sprintf(why, "%s.", seen->more ? " and more" : "");
}

bool mem_filter__why_none(const struct mem_filter *filter, char *why)
{
	enum mem_criterion by = 0;

	if (!filter->saw_sample || filter->passed)
		return false;

	while (by < MEM_BY_MAX && (filter->met & BIT(by)))
		by++;

	if (by < MEM_BY_TIME)
		list_examples(filter, by, why);
	else if (by == MEM_BY_TIME)
		sprintf(why, "No sample matches --time. The recording runs from %.6f to %.6f.",
			(double)filter->first_time / NSEC_PER_SEC,
			(double)filter->last_time / NSEC_PER_SEC);
	else if (by == MEM_BY_TYPE)
		sprintf(why, "No sample matches --type. The recording has no %s.",
			filter->operation == MEM_OPERATION_LOAD ? "loads" : "stores");
	else
		sprintf(why, "Each filter matches some samples, but no sample matches them all.");
	mem_text__tame(why);
	return true;
}
