// SPDX-License-Identifier: GPL-2.0
/* Sampling hardware as a source: the memory events that perf knows for each PMU. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "util/event.h"
#include "util/evsel.h"
#include "util/mem-events.h"
#include "util/mem/compat.h"
#include "util/mem/options.h"
#include "util/mem/record/source.h"
#include "util/pmu.h"
#include "util/strbuf.h"

static bool hardware_has(struct evsel *evsel, const char *pmu)
{
	u32 type = evsel->core.attr.type;

	return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT &&
	       strcmp(pmu, "kprobe") && strcmp(pmu, "uprobe");
}

static struct perf_pmu *hardware_pmu(void)
{
	struct perf_pmu *pmu = perf_pmu__mem_events_init() ? NULL : perf_mem_events_find_pmu();
	int precise;

	/* A guest may list the events, but without PEBS they only count. */
	if (pmu && perf_pmu__scan_file(pmu, "caps/max_precise", "%d", &precise) == 1 && !precise)
		return NULL;
	return pmu;
}

/* IBS can't leave the kernel out, unless the driver filters its samples (swfilt). */
static bool is_ibs(const struct perf_pmu *pmu)
{
	return !strcmp(pmu->name, "ibs_op");
}

static bool has_event(struct perf_pmu *pmu, int kind)
{
	return perf_pmu__mem_events_ptr(pmu, kind)->supported;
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

bool mem_hardware__parse_tags(const char *list, int *err)
{
	struct perf_pmu *pmu = hardware_pmu();

	if (!pmu || strchr(list, '/') || !names_a_tag(pmu, list))
		return false;

	*err = perf_pmu__mem_events_parse(pmu, list);
	return true;
}

/* Also marks the events to use in perf_mem_record[]. */
static const char *hardware_lacks(const struct mem_choice *choice)
{
	struct perf_pmu *pmu = hardware_pmu();
	bool loads, stores;

	if (!pmu)
		return "no PEBS, IBS or SPE";
	if (choice->tagged)
		return NULL;

	/* Who insists on IBS gets the kernel's verdict. */
	if (!choice->named && is_ibs(pmu) && !perf_pmu__has_format(pmu, "swfilt")) {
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

/* With @filter, @event is "ibs_op//", or has a minimum latency between the slashes. */
static int add_event(struct strbuf *list, const char *event, bool filter)
{
	const char *comma = list->len ? "," : "", *terms;

	if (!filter)
		return strbuf_addf(list, "%s%s", comma, event);
	terms = strchr(event, '/') + 1;
	return strbuf_addf(list, "%sibs_op/swfilt=1%s%s", comma, *terms == '/' ? "" : ",", terms);
}

static int hardware_add_events(struct mem_choice *choice)
{
	int nr_pmus = perf_pmu__mem_events_num_mem_pmus(NULL);
	const char **args = calloc(2 * PERF_MEM_EVENTS__MAX * nr_pmus, sizeof(*args));
	struct perf_pmu *pmu = hardware_pmu();
	bool filter = is_ibs(pmu) && perf_pmu__has_format(pmu, "swfilt");
	struct strbuf list = STRBUF_INIT;
	char *storage = NULL;
	int nr = 0, err;

	if (!args)
		return -ENOMEM;

	choice->weight = perf_mem_record[PERF_MEM_EVENTS__LOAD] ||
			 perf_mem_record[PERF_MEM_EVENTS__LOAD_STORE];

	/* These come in pairs: "-e" and a name. */
	err = perf_mem_events__record_args(args, &nr, &storage);
	for (int i = 1; !err && i < nr; i += 2)
		err = add_event(&list, args[i], filter);
	choice->events = strbuf_detach(&list, NULL);
	perf_mem_events__free_args(args, nr, storage);
	free(args);
	return err;
}

static void hardware_list(void)
{
	struct perf_pmu *pmu = hardware_pmu();

	if (pmu)
		perf_pmu__mem_events_list(pmu);
}

const struct mem_source_ops mem_source_hardware = {
	.name		= "hardware",
	.has		= hardware_has,
	.sees		= "memory accesses, in hardware",
	.lacks		= hardware_lacks,
	.add_events	= hardware_add_events,
	.list_events	= hardware_list,
};
