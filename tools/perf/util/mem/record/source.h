/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_SOURCE_H
#define __PERF_MEM_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/mem/options.h"
#include "util/mem/record/jobs.h"

struct evlist;
struct evsel;
struct perf_env;
struct record_opts;

/* Where memory samples come from, the best first. */
enum mem_source {
	MEM_SOURCE_HARDWARE,		/* PEBS, IBS and the like */
	MEM_SOURCE_SPE,
	MEM_SOURCE_MEMSAMPLE,
	MEM_SOURCE_TICKS,
	MEM_SOURCE_FAULT,		/* first touches only */
	MEM_SOURCE_WATCHPOINT,
	MEM_SOURCE_OTHER,
	MEM_SOURCE_MAX,
};

/* What the user asked for. mem_choice__make() completes it. */
struct mem_choice {
	enum mem_source	source;		/* MEM_SOURCE_OTHER for events of the user's own */
	bool		named;		/* by -e */
	bool		tagged;		/* -e has set perf_mem_record[] */
	int		operation;	/* MEM_OPERATION_* bits */
	bool		all_user;
	bool		all_kernel;
	bool		has_ldlat;	/* --ldlat was given */
	/* NULL until perf record has parsed its own options */
	const struct record_opts *opts;

	char		*events;	/* for perf record -e */
	bool		weight;		/* they report a latency */
	char		*why;		/* no better source was taken; or NULL */
};

/* All that perf knows about one source. */
struct mem_source_ops {
	/* For -e, and for the reports' JSON and CSV. */
	const char *name;
	/* Whether @evsel is of this source. @pmu is its PMU's name, or empty. */
	bool (*has)(struct evsel *evsel, const char *pmu);

	/* The rest is for the sources that a recorder may choose. */
	const char *sees;
	bool no_cache_info;
	bool period_is_time;
	/* Its events are NAME/loads/, NAME/stores/ and NAME/accesses/, or else as these say. */
	const char *events;
	int (*add_events)(struct mem_choice *choice);
	void (*list_events)(void);

	/* Optional: returns why it can't make @choice, or NULL. */
	const char *(*lacks)(const struct mem_choice *choice);
	/* Optional: sets the rate, where the user gave none. */
	void (*default_rate)(struct evsel *evsel, bool chosen);
	/* Optional: as evsel__open_strerror(), but returns 0 if it can't tell. */
	int (*open_strerror)(struct evsel *evsel, int err, char *msg, size_t size);
	/* Optional: before the recording, for the source and for each of its events; after it. */
	int (*start)(struct evlist *evlist, struct record_opts *opts);
	void (*add)(struct evsel *evsel, const struct record_opts *opts);
	void (*finish)(void);
};

extern const struct mem_source_ops * const mem_sources[MEM_SOURCE_MAX];
extern const struct mem_source_ops mem_source_hardware, mem_source_memsample, mem_source_ticks;

static inline const char *mem_source__name(enum mem_source source)
{
	return mem_sources[source]->name;
}

static inline const char *mem_operation__name(int operation)
{
	return operation == MEM_OPERATION_LOAD ? "loads" :
	       operation == MEM_OPERATION_STORE ? "stores" : "accesses";
}

/* @env is that of the recording, or NULL for an event of this machine. */
enum mem_source evsel__mem_source(struct evsel *evsel, const struct perf_env *env);

/* For a report that rests on cache levels and snoops. */
void evlist__warn_of_no_cache_info(struct evlist *evlist, const struct perf_env *env);

/* The callback of -e for the hardware's own tags. Returns whether @list names one. */
bool mem_hardware__parse_tags(const char *list, int *err);

/* Spells out the ticks events in @list for parse_events(). Free the result. */
char *mem_ticks__expand(const char *list);

#endif /* __PERF_MEM_SOURCE_H */
