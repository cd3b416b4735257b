// SPDX-License-Identifier: GPL-2.0
/* The choice between sampling hardware, the memsample PMU and page faults. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/mem-events.h"
#include "util/mem/options.h"
#include "util/mem/sample.h"
#include "util/mem/source.h"
#include "util/parse-events.h"
#include "util/pmu.h"
#include "util/pmus.h"

static const char * const source_names[] = {
	[MEM_SOURCE_HARDWARE]	= "hardware",
	[MEM_SOURCE_MEMSAMPLE]	= MEMSAMPLE_PMU_NAME,
	[MEM_SOURCE_FAULTS]	= "faults",
};

static const char * const memsample_events[] = {
	[MEM_OPERATION_LOAD]	= MEMSAMPLE_PMU_NAME "/loads/",
	[MEM_OPERATION_STORE]	= MEMSAMPLE_PMU_NAME "/stores/",
	[MEM_OPERATION_ANY]	= MEMSAMPLE_PMU_NAME "/accesses/",
};

/* Unlike page-faults, these fire once the page is there. */
#define FAULT_EVENTS "minor-faults,major-faults"

static struct perf_pmu *hardware_pmu(void)
{
	struct perf_pmu *pmu = perf_pmu__mem_events_init() ? NULL : perf_mem_events_find_pmu();
	int precise;

	/* A guest may list the events, but without PEBS they only count. */
	if (pmu && perf_pmu__scan_file(pmu, "caps/max_precise", "%d", &precise) == 1 && !precise)
		return NULL;
	return pmu;
}

static bool has_event(struct perf_pmu *pmu, int kind)
{
	return perf_pmu__mem_events_ptr(pmu, kind)->supported;
}

static int add_events(struct mem_choice *choice, const char *events)
{
	char *list;

	if (asprintf(&list, "%s%s%s", choice->events ?: "", choice->events ? "," : "", events) < 0)
		return -ENOMEM;

	free(choice->events);
	choice->events = list;
	return 0;
}

static void list_events(void)
{
	struct perf_pmu *pmu = hardware_pmu();

	if (pmu)
		perf_pmu__mem_events_list(pmu);

	if (perf_pmus__find(MEMSAMPLE_PMU_NAME)) {
		fprintf(stderr, "%-20s: available\n", MEMSAMPLE_PMU_NAME);
		for (int op = MEM_OPERATION_LOAD; op <= MEM_OPERATION_ANY; op++)
			fprintf(stderr, "%-20s: available\n", memsample_events[op]);
	}

	/* Scripts take the word "available" to mean that accesses can be sampled. */
	fprintf(stderr, "%-20s: first touches only\n", source_names[MEM_SOURCE_FAULTS]);
}

/* As for perf_pmu__mem_events_parse(), any part of a tag will do. */
static bool names_a_tag(struct perf_pmu *pmu, const char *list)
{
	do {
		size_t len = strcspn(list, ",");

		for (int kind = 0; len && kind < PERF_MEM_EVENTS__MAX; kind++) {
			const char *tag = perf_pmu__mem_events_ptr(pmu, kind)->tag;

			if (tag && memmem(tag, strlen(tag), list, len))
				return true;
		}
		list += len;
	} while (*list++);

	return false;
}

static bool is_event_list(const char *str)
{
	struct evlist *evlist = evlist__new();
	bool valid = evlist && !parse_event(evlist, str);

	evlist__delete(evlist);
	return valid;
}

static enum mem_source source_named(const char *name)
{
	for (size_t source = MEM_SOURCE_HARDWARE; source < ARRAY_SIZE(source_names); source++) {
		if (!strcmp(name, source_names[source]))
			return source;
	}
	return MEM_SOURCE_BEST;
}

int mem_choice__parse_event(const struct option *opt, const char *str, int unset)
{
	struct mem_choice *choice = opt->value;
	struct perf_pmu *pmu = hardware_pmu();
	enum mem_source source;
	int err = 0;

	if (unset)
		return 0;

	if (!strcmp(str, "list")) {
		list_events();
		exit(0);
	}

	source = source_named(str);
	if (!source && pmu && !strchr(str, '/') && names_a_tag(pmu, str)) {
		source = MEM_SOURCE_HARDWARE;
		choice->tagged = true;
		err = perf_pmu__mem_events_parse(pmu, str);
	} else if (!source && is_event_list(str)) {
		source = MEM_SOURCE_USER;
		err = add_events(choice, str);
	} else if (!source) {
		pr_err("failed: event '%s' not found%s, use '-e list' to get list of available events\n",
		       str, pmu ? "" : " (this machine has no PEBS, IBS or SPE)");
		exit(-1);
	}

	if (choice->source && choice->source != source) {
		pr_err("failed: '%s' can't be combined with the -e before it\n", str);
		exit(-1);
	}
	choice->source = source;
	return err;
}

/* Sets perf_mem_record[]. Returns NULL, or why the hardware won't do. */
static const char *pick_hardware_events(const struct mem_choice *choice)
{
	struct perf_pmu *pmu = hardware_pmu();
	bool loads, stores;

	if (!pmu)
		return "no PEBS, IBS or SPE";
	if (choice->tagged)
		return NULL;

	/* IBS can't leave the kernel out. Who insists on it gets the kernel's verdict. */
	if (!choice->source && !strcmp(pmu->name, "ibs_op")) {
		if (choice->all_user)
			return "IBS can't sample user mode alone";
		if (!perf_event_paranoid_check(1))
			return "IBS needs CAP_PERFMON";
	}

	loads = (choice->operation & MEM_OPERATION_LOAD) && has_event(pmu, PERF_MEM_EVENTS__LOAD);
	stores = (choice->operation & MEM_OPERATION_STORE) &&
		 has_event(pmu, PERF_MEM_EVENTS__STORE);

	if (has_event(pmu, PERF_MEM_EVENTS__LOAD_STORE) && loads == stores) {
		perf_mem_record[PERF_MEM_EVENTS__LOAD_STORE] = true;
		return NULL;
	}

	perf_mem_record[PERF_MEM_EVENTS__LOAD] = loads;
	perf_mem_record[PERF_MEM_EVENTS__STORE] = stores;
	return loads || stores ? NULL : "the hardware has no event for this operation";
}

static int add_hardware_events(struct mem_choice *choice)
{
	int nr_pmus = perf_pmu__mem_events_num_mem_pmus(NULL);
	const char **args = calloc(2 * PERF_MEM_EVENTS__MAX * nr_pmus, sizeof(*args));
	int nr = 0, err;

	if (!args)
		return -ENOMEM;

	choice->weight = perf_mem_record[PERF_MEM_EVENTS__LOAD] ||
			 perf_mem_record[PERF_MEM_EVENTS__LOAD_STORE];

	/* These come in pairs: "-e" and a name. */
	err = perf_mem_events__record_args(args, &nr);
	for (int i = 1; i < nr; i += 2) {
		err = err ?: add_events(choice, args[i]);
		free((char *)args[i]);
	}
	free(args);
	return err;
}

int mem_choice__make(struct mem_choice *choice)
{
	bool has_memsample = perf_pmus__find(MEMSAMPLE_PMU_NAME);

	if (choice->source == MEM_SOURCE_BEST || choice->source == MEM_SOURCE_HARDWARE)
		choice->why = pick_hardware_events(choice);

	if (choice->source == MEM_SOURCE_BEST) {
		if (!choice->why)
			choice->source = MEM_SOURCE_HARDWARE;
		else
			choice->source = has_memsample ? MEM_SOURCE_MEMSAMPLE : MEM_SOURCE_FAULTS;
	}

	switch (choice->source) {
	case MEM_SOURCE_HARDWARE:
		if (!choice->why)
			return add_hardware_events(choice);
		pr_err("failed: can't sample memory in hardware: %s\n", choice->why);
		return -EOPNOTSUPP;
	case MEM_SOURCE_MEMSAMPLE:
		if (has_memsample)
			return add_events(choice, memsample_events[choice->operation]);
		pr_err("failed: this kernel has no memsample PMU (CONFIG_PERF_MEMSAMPLE)\n");
		return -EOPNOTSUPP;
	case MEM_SOURCE_FAULTS:
		return add_events(choice, FAULT_EVENTS);
	case MEM_SOURCE_USER:
	case MEM_SOURCE_BEST:
	default:
		choice->weight = true;
		return 0;
	}
}
