// SPDX-License-Identifier: GPL-2.0
/* Recording memory samples: what perf mem, perf c2c and perf record share. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <subcmd/parse-options.h>
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/options.h"
#include "util/mem/record/family.h"
#include "util/mem/record/part.h"
#include "util/mem/record/probe.h"
#include "util/mem/record/record.h"
#include "util/mem/record/refusal.h"
#include "util/mem/sample.h"
#include "util/parse-events.h"
#include "util/path.h"
#include "util/pmu.h"
#include "util/pmus.h"
#include "util/record.h"

#define MAX_OWN_ARGS	12

/* Other uses of perf record --pid keep their meaning. */
static bool follow_children;

int mem_record__parse(struct mem_record *mem, int argc, const char **argv,
		      const struct option *options, const char * const *usage)
{
	mem->typed = memdup(argv, (argc + 1) * sizeof(*argv));
	return parse_options(argc, argv, options, usage, PARSE_OPT_KEEP_UNKNOWN);
}

/* Scripts count on "perf mem record ./program -t load", so this can only warn. */
void mem_record__check_command(const struct mem_record *mem, const char **command)
{
	const char **typed = mem->typed;
	const char *name = *command;

	if (!typed)
		return;

	while (*typed && *typed != name)
		typed++;
	for (; *typed && *typed == *command; command++)
		typed++;
	if (*typed)
		pr_warning("'%s' is taken by perf, and not given to %s. If it is the command's, put -- before %s.\n",
			   *typed, name, name);
}

int mem_record__parse_events(const struct option *opt, const char *str, int unset)
{
	char *expanded = mem_ticks__expand(str ?: "");
	int err = expanded ? parse_events_option(opt, expanded, unset) : -ENOMEM;

	free(expanded);
	return err;
}

static int own_args(const struct mem_record *mem, const char **args)
{
	int nr = 0;

	args[nr++] = "record";
	args[nr++] = "-e";
	args[nr++] = mem->choice.events;
	args[nr++] = "-d";
	args[nr++] = "--sample-cpu";
	if (mem->choice.weight)
		args[nr++] = "-W";
	if (mem->phys_data || mem->phys_if_permitted || mem->dash_p)
		args[nr++] = "--phys-data";
	if (mem->page_size)
		args[nr++] = "--data-page-size";
	if (mem->choice.all_user)
		args[nr++] = "--all-user";
	if (mem->choice.all_kernel)
		args[nr++] = "--all-kernel";
	if (mem->cpu_list) {
		args[nr++] = "-C";
		args[nr++] = mem->cpu_list;
	}
	return nr;
}

int mem_record__run(struct mem_record *mem, int argc, const char **argv,
		    int (*record)(const struct mem_record *mem, int argc, const char **argv))
{
	const char **args = calloc(MAX_OWN_ARGS + argc + 1, sizeof(*args));
	int nr, err = args ? mem_choice__make(&mem->choice) : -ENOMEM;

	if (!err) {
		nr = own_args(mem, args);
		memcpy(args + nr, argv, argc * sizeof(*args));
		nr += argc;

		pr_debug("calling:");
		for (int i = 0; i < nr; i++)
			pr_debug(" %s", args[i]);
		pr_debug("\n");

		err = record(mem, nr, args);
	} else {
		mem_choice__exit(&mem->choice);
	}
	zfree(&mem->typed);
	free(args);
	return err;
}

static bool is_pid_list(const char *str)
{
	do {
		size_t digits = strspn(str, "0123456789");

		if (!digits)
			return false;
		str += digits;
	} while (*str++ == ',');

	return !str[-1];
}

static bool is_program(const char *name)
{
	const char *dirs = getenv("PATH") ?: "";
	char path[PATH_MAX];

	do {
		int len = strcspn(dirs, ":");

		scnprintf(path, sizeof(path), "%.*s%s%s", len, dirs, len ? "/" : "", name);
		if (is_regular_file(path) && !access(path, X_OK))
			return true;
		dirs += len;
	} while (*dirs++);

	return false;
}

bool mem_record__attach(struct mem_record *mem, struct record_opts *opts, const char *command)
{
	if (!mem->typed || target__has_task(&opts->target) || !is_pid_list(command) ||
	    is_program(command))
		return false;

	opts->target.pid = command;
	mem->attached = true;
	/* That -p was meant as --pid, so it must not cost the user the recording. */
	if (mem->dash_p && !mem->phys_data)
		mem->phys_if_permitted = true;
	return true;
}

static bool has_data_address(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	bool precise = attr->precise_ip || evsel->precise_max;
	struct perf_pmu *pmu;

	switch (attr->type) {
	case PERF_TYPE_SOFTWARE:
		return evsel__mem_source(evsel, NULL) != MEM_SOURCE_OTHER ||
		       attr->config == PERF_COUNT_SW_ALIGNMENT_FAULTS;
	case PERF_TYPE_BREAKPOINT:
		return true;
	case PERF_TYPE_HARDWARE:
		/* AMD hands precise cycles to IBS. */
		return precise && perf_pmus__find("ibs_op");
	default:
		break;
	}

	pmu = evsel__find_pmu(evsel);
	if (!pmu)
		return false;
	/* POWER's marked events have an address without being precise. */
	if (pmu->is_core)
		return precise || perf_pmu__has_format(pmu, "mark");
	return pmu->mem_events || evsel__mem_source(evsel, NULL) == MEM_SOURCE_MEMSAMPLE;
}

static void warn_of_addressless_events(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		bool only_read = !evsel__is_group_leader(evsel) && evsel->sample_read;

		if (only_read || evsel__is_dummy_event(evsel) || has_data_address(evsel))
			continue;

		pr_warning("%s has no data address, so its physical address and page size will be unknown. Without -e, perf picks an event that has one.\n",
			   evsel__name(evsel));
	}
}

/* Replaces the events of @evlist, in the same cgroup, with those that were chosen. */
static int use_choice(const struct mem_choice *choice, struct evlist *evlist,
		      struct record_opts *opts)
{
	struct cgroup *cgroup = NULL;
	struct evsel *evsel;
	int err;

	while (!evlist__empty(evlist)) {
		evsel = evlist__last(evlist);
		cgroup__put(cgroup);
		cgroup = cgroup__get(evsel->cgrp);
		evlist__remove(evlist, evsel);
		evsel__put(evsel);
	}

	err = evlist__parse_mem_events(evlist, choice->events);
	if (err)
		pr_err("failed: can't parse the memory events %s\n", choice->events);
	evlist__for_each_entry(evlist, evsel)
		evsel->cgrp = cgroup__get(cgroup);
	cgroup__put(cgroup);

	record_opts__sample_addresses(opts);
	opts->sample_cpu = true;
	opts->sample_weight |= choice->weight;
	return err;
}

static int choose(struct mem_choice *choice, struct evlist *evlist, struct record_opts *opts,
		  bool dry_run)
{
	int changed;

	if (!choice->events) {
		choice->operation = MEM_OPERATION_ANY;
		choice->all_user = opts->all_user;
		choice->all_kernel = opts->all_kernel;
		if (mem_choice__make(choice))
			return -EINVAL;
	}

	choice->opts = opts;
	changed = mem_choice__settle(choice, !dry_run);
	if (changed < 0 || ((changed || evlist__empty(evlist)) && use_choice(choice, evlist, opts)))
		return -EINVAL;

	mem_choice__announce(choice, evlist);
	return 0;
}

static int start_sources(struct mem_record *mem, struct evlist *evlist,
			 struct record_opts *opts)
{
	bool has_rate = opts->user_freq != UINT_MAX || opts->user_interval != ULLONG_MAX;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		enum mem_source source = evsel__mem_source(evsel, NULL);
		const struct mem_source_ops *ops = mem_sources[source];
		int err;

		/* evsel__config() lets an event's own terms override this. */
		if (!has_rate && ops->default_rate)
			ops->default_rate(evsel, mem->choice.events);

		err = ops->start && !mem->started[source] ? ops->start(evlist, opts) : 0;
		if (err)
			return err;
		mem->started[source] = true;
		if (ops->add)
			ops->add(evsel, opts);
	}
	return 0;
}

int mem_record__setup(struct mem_record *mem, struct evlist *evlist, struct record_opts *opts,
		      bool dry_run)
{
	bool wants_addresses = opts->sample_phys_addr || opts->sample_data_page_size;
	struct mem_choice *choice = &mem->choice;
	int err = 0;

	if (mem->attached)
		pr_info("Attaching to process %s, as no program has that name (here -p is --phys-data; --pid is explicit).\n",
			opts->target.pid);

	if (choice->events || (wants_addresses && evlist__empty(evlist)))
		err = choose(choice, evlist, opts, dry_run);
	if (choice->events ? choice->source == MEM_SOURCE_OTHER : wants_addresses)
		warn_of_addressless_events(evlist);
	err = err ?: start_sources(mem, evlist, opts);
	follow_children = choice->events || mem->started[MEM_SOURCE_TICKS] ||
			  mem->started[MEM_SOURCE_MEMSAMPLE];

	if (!err && mem->phys_if_permitted && opts->sample_phys_addr && phys_addr__is_refused()) {
		opts->sample_phys_addr = false;
		pr_warning("Recording no physical addresses: %s.\n", PHYS_ADDR_CURE);
	}
	return err;
}

/* Events are inherited by the children that are to come, but a server has its workers by now. */
static int add_children(void **part __maybe_unused, struct mem_recording *recording)
{
	const struct record_opts *opts = recording->opts;

	if (!follow_children || !opts->target.pid || opts->no_inherit)
		return 0;
	return evlist__add_family(recording->evlist);
}

const struct mem_part_ops mem_part_children = { .create = add_children };

void mem_record__finish(struct mem_record *mem)
{
	for (int source = 0; source < MEM_SOURCE_MAX; source++) {
		if (mem->started[source] && mem_sources[source]->finish)
			mem_sources[source]->finish();
	}
	mem_choice__exit(&mem->choice);
}
