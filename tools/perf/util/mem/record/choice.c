// SPDX-License-Identifier: GPL-2.0
/* The choice of a source: the one that -e names, or the best that there is. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/evlist.h"
#include "util/mem-events.h"
#include "util/mem/record/choice.h"
#include "util/mem/compat.h"
#include "util/mem/options.h"
#include "util/mem/record/probe.h"
#include "util/mem/record/refusal.h"
#include "util/mem/sample.h"

#define EVENT_LEN	32

static int append(char **list, const char *separator, const char *text)
{
	char *longer;

	if (asprintf(&longer, "%s%s%s", *list ?: "", *list ? separator : "", text) < 0)
		return -ENOMEM;

	free(*list);
	*list = longer;
	return 0;
}

static const char *lacks(enum mem_source source, const struct mem_choice *choice)
{
	return mem_sources[source]->lacks ? mem_sources[source]->lacks(choice) : NULL;
}

static int add_events(struct mem_choice *choice, const struct mem_source_ops *source)
{
	char event[EVENT_LEN];

	if (source->add_events)
		return source->add_events(choice);

	scnprintf(event, sizeof(event), "%s/%s/", source->name,
		  mem_operation__name(choice->operation));
	return append(&choice->events, ",", source->events ?: event);
}

/* Scripts take the word "available" to mean that accesses can be sampled. */
static void list_events(enum mem_source source)
{
	const struct mem_source_ops *ops = mem_sources[source];
	const struct mem_choice named = { .named = true };
	char event[EVENT_LEN];

	if (ops->list_events) {
		ops->list_events();
	} else if (ops->events) {
		fprintf(stderr, "%-20s: first touches only\n", ops->name);
	} else if (ops->sees && !lacks(source, &named)) {
		fprintf(stderr, "%-20s: available\n", ops->name);
		for (int op = MEM_OPERATION_LOAD; op <= MEM_OPERATION_ANY; op++) {
			scnprintf(event, sizeof(event), "%s/%s/", ops->name,
				  mem_operation__name(op));
			fprintf(stderr, "%-20s: available\n", event);
		}
	}
}

static bool is_event_list(const char *str)
{
	struct evlist *evlist = evlist__new();
	bool valid = evlist && !evlist__parse_mem_events(evlist, str);

	evlist__put(evlist);
	return valid;
}

static enum mem_source source_named(const char *name)
{
	for (int source = 0; source < MEM_SOURCE_MAX; source++) {
		if (mem_sources[source]->sees && !strcmp(name, mem_source__name(source)))
			return source;
	}
	return MEM_SOURCE_OTHER;
}

int mem_choice__parse_event(const struct option *opt, const char *str, int unset)
{
	struct mem_choice *choice = opt->value;
	enum mem_source source;
	int err = 0;

	if (unset)
		return 0;

	if (!strcmp(str, "list")) {
		for (source = 0; source < MEM_SOURCE_MAX; source++)
			list_events(source);
		exit(0);
	}

	source = source_named(str);
	if (source == MEM_SOURCE_OTHER && mem_hardware__parse_tags(str, &err)) {
		source = MEM_SOURCE_HARDWARE;
		choice->tagged = true;
	} else if (source == MEM_SOURCE_OTHER && is_event_list(str)) {
		err = append(&choice->events, ",", str);
	} else if (source == MEM_SOURCE_OTHER) {
		const char *why = mem_source_hardware.lacks(choice);

		pr_err("failed: event '%s' not found%s%s%s, use '-e list' to get list of available events\n",
		       str, why ? " (" : "", why ?: "", why ? ")" : "");
		exit(-1);
	}

	if (choice->named && choice->source != source) {
		pr_err("failed: '%s' can't be combined with the -e before it\n", str);
		exit(-1);
	}
	choice->source = source;
	choice->named = true;
	return err;
}

int mem_choice__parse_ldlat(const struct option *opt, const char *str, int unset)
{
	struct mem_choice *choice = opt->value;
	char *end = NULL;
	unsigned long cycles = unset ? 0 : strtoul(str, &end, 10);

	if (end && (end == str || *end || cycles > UINT_MAX)) {
		pr_err("--ldlat %s: %s\n", str,
		       end == str || *end ? "expects a numerical value" : "out of range");
		return -1;
	}
	/* Finding the PMU may set a default of its own. */
	perf_mem_events_find_pmu();
	perf_mem_events__loads_ldlat = cycles;
	choice->has_ldlat = !unset;
	return 0;
}

int mem_choice__make(struct mem_choice *choice)
{
	for (; choice->source < MEM_SOURCE_OTHER; choice->source++) {
		const struct mem_source_ops *source = mem_sources[choice->source];
		const char *why = lacks(choice->source, choice);

		if (!source->sees)
			continue;
		if (!why)
			return add_events(choice, source);
		if (choice->named) {
			pr_err("failed: can't sample with %s: %s\n", source->name, why);
			return -EOPNOTSUPP;
		}
		if (append(&choice->why, "; ", why))
			return -ENOMEM;
	}

	/* The user's own events may well have a latency. */
	choice->weight = true;
	return 0;
}

/* Returns 1 if the source won't do, after noting why. */
static int object(struct mem_choice *choice, bool probe)
{
	const char *why = lacks(choice->source, choice);
	char refusal[128], error[STRERR_BUFSIZE];
	int err;

	if (!why && probe) {
		err = mem_choice__probe(choice);
		/* What forbids this source forbids them all, and perf record will say so. */
		if (!err || mem_events__are_forbidden(choice->opts))
			return 0;

		scnprintf(refusal, sizeof(refusal), "%s can't be opened: %s", choice->events,
			  str_error_r(-err, error, sizeof(error)));
		why = refusal;
	}
	return why ? append(&choice->why, "; ", why) ?: 1 : 0;
}

int mem_choice__settle(struct mem_choice *choice, bool probe)
{
	int changed = 0, err;

	while (!choice->named && choice->source < MEM_SOURCE_FAULT) {
		err = object(choice, probe);
		if (err <= 0)
			return err ?: changed;

		zfree(&choice->events);
		choice->weight = false;
		choice->source++;
		changed = 1;
		err = mem_choice__make(choice);
		if (err)
			return err;
	}
	return changed;
}

void mem_choice__announce(const struct mem_choice *choice, struct evlist *evlist)
{
	bool faults = evlist__has_faults(evlist);
	const char *sees = mem_sources[faults ? MEM_SOURCE_FAULT : choice->source]->sees;

	pr_info("Sampling %s: %s", choice->events, sees ?: "as asked");
	if (choice->why)
		pr_info(" (%s)", choice->why);
	pr_info(".\n");

	if (choice->has_ldlat && !strstr(choice->events, "ldlat=") &&
	    !strstr(choice->events, "min_latency="))
		pr_warning("%s takes no minimum latency, so --ldlat has no effect.\n",
			   choice->events);

	if (choice->operation == MEM_OPERATION_ANY || choice->tagged)
		return;
	if (faults)
		pr_warning("Page faults don't tell loads from stores, so -t has no effect.\n");
	else if (choice->source == MEM_SOURCE_HARDWARE &&
		 perf_mem_record[PERF_MEM_EVENTS__LOAD_STORE])
		pr_warning("This event samples loads and stores alike: give -t to the report.\n");
}

void mem_choice__exit(struct mem_choice *choice)
{
	zfree(&choice->events);
	zfree(&choice->why);
}
