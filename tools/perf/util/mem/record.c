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
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem-events.h"
#include "util/mem/options.h"
#include "util/mem/record.h"
#include "util/mem/refusal.h"
#include "util/mem/sample.h"
#include "util/parse-events.h"
#include "util/path.h"
#include "util/pmu.h"
#include "util/pmus.h"
#include "util/record.h"

/* A sample costs a debug trap, which is slow in a guest. */
#define MEMSAMPLE_DEFAULT_FREQ 500

#define MAX_OWN_ARGS	12

/* The perf mem or perf c2c that is running perf record, or NULL. */
static struct mem_record *caller;

int mem_record__parse(struct mem_record *mem, int argc, const char **argv,
		      const struct option *options, const char * const *usage)
{
	mem->typed = memdup(argv, (argc + 1) * sizeof(*argv));
	return parse_options(argc, argv, options, usage, PARSE_OPT_KEEP_UNKNOWN);
}

/* Scripts count on "perf mem record ./program -t load", so this can only warn. */
void mem_record__check_command(const char **command)
{
	const char **typed = caller ? caller->typed : NULL;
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
		    int (*record)(int argc, const char **argv))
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

		caller = mem;
		err = record(nr, args);
		caller = NULL;
	}
	zfree(&mem->choice.events);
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

bool mem_record__attach(struct record_opts *opts, const char *command)
{
	if (!caller || target__has_task(&opts->target) || !is_pid_list(command) ||
	    is_program(command))
		return false;

	opts->target.pid = command;
	caller->attached = true;
	/* That -p was meant as --pid, so it must not cost the user the recording. */
	if (caller->dash_p && !caller->phys_data)
		caller->phys_if_permitted = true;
	return true;
}

/* evsel__config() lets -F, -c and an event's own terms override these. */
static void set_default_rates(struct evlist *evlist, const struct record_opts *opts,
			      bool every_fault)
{
	struct evsel *evsel;

	if (opts->user_freq != UINT_MAX || opts->user_interval != ULLONG_MAX)
		return;

	evlist__for_each_entry(evlist, evsel) {
		struct perf_event_attr *attr = &evsel->core.attr;

		if (evsel__is_memsample(evsel)) {
			attr->freq = 1;
			attr->sample_freq = MEMSAMPLE_DEFAULT_FREQ;
		} else if (every_fault && evsel__is_fault(evsel) &&
			   list_empty(&evsel->config_terms)) {
			/* A page faults once: a fault that is skipped is a page not seen. */
			attr->sample_period = 1;
			evsel__set_sample_bit(evsel, PERIOD);
		}
	}
}

static void announce(const struct mem_choice *choice, struct evlist *evlist)
{
	bool faults = evlist__has_faults(evlist);
	const char *what = "as asked";

	if (faults)
		what = "first touches, not accesses";
	else if (choice->source == MEM_SOURCE_HARDWARE)
		what = "memory accesses, in hardware";
	else if (choice->source == MEM_SOURCE_MEMSAMPLE)
		what = "user-mode accesses, in software";

	pr_info("Sampling %s: %s", choice->events, what);
	if (choice->why)
		pr_info(" (%s%s)", choice->why,
			choice->source == MEM_SOURCE_FAULTS ? "; no memsample PMU" : "");
	pr_info(".\n");

	if (choice->operation == MEM_OPERATION_ANY || choice->tagged)
		return;
	if (faults)
		pr_warning("Page faults don't tell loads from stores, so -t has no effect.\n");
	else if (perf_mem_record[PERF_MEM_EVENTS__LOAD_STORE])
		pr_warning("This event samples loads and stores alike: give -t to the report.\n");
}

static bool has_data_address(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	bool precise = attr->precise_ip || evsel->precise_max;
	struct perf_pmu *pmu;

	switch (attr->type) {
	case PERF_TYPE_SOFTWARE:
		return evsel__is_fault(evsel) || attr->config == PERF_COUNT_SW_ALIGNMENT_FAULTS;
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
	return pmu->mem_events || evsel__is_memsample(evsel);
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

static int add_best_events(struct evlist *evlist, struct record_opts *opts)
{
	struct mem_choice choice = {
		.operation	= MEM_OPERATION_ANY,
		.all_user	= opts->all_user,
		.all_kernel	= opts->all_kernel,
	};
	int err = mem_choice__make(&choice);

	if (!err) {
		err = parse_event(evlist, choice.events);
		if (err)
			pr_err("failed: can't parse the memory events %s\n", choice.events);
	}
	if (!err) {
		opts->sample_address = true;
		opts->sample_cpu = true;
		opts->sample_weight |= choice.weight;
		announce(&choice, evlist);
	}
	free(choice.events);
	return err;
}

static void setup_for_caller(struct evlist *evlist, struct record_opts *opts)
{
	if (caller->attached)
		pr_info("Attaching to process %s, as no program has that name (here -p is --phys-data; --pid is explicit).\n",
			opts->target.pid);

	if (caller->phys_if_permitted && phys_addr__is_refused()) {
		opts->sample_phys_addr = false;
		pr_warning("Recording no physical addresses: %s.\n", PHYS_ADDR_CURE);
	}

	announce(&caller->choice, evlist);
	if (caller->choice.source == MEM_SOURCE_USER)
		warn_of_addressless_events(evlist);
}

int mem_record__setup(struct evlist *evlist, struct record_opts *opts)
{
	bool wants_addresses = opts->sample_phys_addr || opts->sample_data_page_size;
	bool choose = wants_addresses && evlist__empty(evlist);
	int err = 0;

	if (caller)
		setup_for_caller(evlist, opts);
	else if (choose)
		err = add_best_events(evlist, opts);
	else if (wants_addresses)
		warn_of_addressless_events(evlist);

	set_default_rates(evlist, opts, caller || choose);
	memsample__watch_losses(evlist);
	return err;
}
