/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one reader of the "perf mem" reports: a recording in, accesses out.
 *
 *	mem_report_opts__parse(&opts, argc, argv, options, usage);
 *	reader = mem_reader__new(&opts);
 *	err = mem_reader__run(reader, count_access, &report);
 *	if (!err)
 *		err = print(&report);
 *	return mem_reader__close(reader, err);
 */
#ifndef __PERF_MEM_READER_H
#define __PERF_MEM_READER_H

#include <stdio.h>
#include <subcmd/parse-options.h>
#include "util/debug.h"
#include "util/mem/options.h"
#include "mem/model/access.h"

struct mem_json;
struct mem_reader;
struct perf_session;

struct mem_report_opts {
	struct mem_options mem;	/* start from a copy of those before the subcommand */
	const char *pids, *time;
	bool stdio, all, csv, json;
	/* Set by the report, before it parses its options. */
	bool has_tables;	/* it takes --stdio, --all, --csv and --json */
	bool need_paddr;	/* fail, naming --phys-data, if no event records it */
	bool all_samples;	/* also deliver samples that have no data address */
};

/*
 * Parses a report's own @options, and those for its input and its tables. Exits
 * with the usage after a stray argument or options that conflict.
 */
void mem_report_opts__parse(struct mem_report_opts *opts, int argc, const char **argv,
			    const struct option *options, const char * const *usage);

struct mem_totals {
	u64 samples;			/* all that the file holds */
	u64 lost;			/* and those that it doesn't */
	u64 with_paddr;			/* of those delivered */
	u64 sources[MEM_SOURCE_MAX];	/* likewise */
	u64 first_time, last_time;	/* likewise */
	/* A report adds to these, so that its rows and they sum to samples. */
	u64 excluded[MEM_REASON_MAX];
};

/* Returns 0, or a negative errno value to stop. */
typedef int (*mem_access_fn)(const struct mem_access *access, void *priv);

/* Returns NULL after saying why. */
struct mem_reader *mem_reader__new(const struct mem_report_opts *opts);

/*
 * Calls @fn for each access, in time order. Returns 0 if there is something to
 * report, as there is for a truncated file: mem_reader__close() fails then.
 */
int mem_reader__run(struct mem_reader *reader, mem_access_fn fn, void *priv);

/*
 * Frees the reader and returns the command's status.
 * Explains an @err of -ENOMEM or -E2BIG; any other must have had its message.
 */
int mem_reader__close(struct mem_reader *reader, int err);

/* From a pipe, the header is complete only once the first access has come. */
struct perf_session *mem_reader__session(struct mem_reader *reader);
struct mem_totals *mem_reader__totals(struct mem_reader *reader);
u32 mem_reader__nr_threads(struct mem_reader *reader);
u32 mem_reader__nr_processes(struct mem_reader *reader);
struct mem_thread *mem_reader__thread(struct mem_reader *reader, u32 id);
struct mem_process *mem_reader__process(struct mem_reader *reader, u32 id);
struct mem_mapping *mem_reader__mapping(struct mem_reader *reader, u32 id);

/* "# ..." lines on damage, first touches and lost samples; nothing if there are none. */
void mem_totals__print_notes(const struct mem_totals *totals, FILE *out);
/* "# ..." lines that count what was left out, by reason. */
void mem_totals__print_excluded(const struct mem_totals *totals, FILE *out);
/* The members "samples", "lost", "truncated", "sources", "first_touch" and "excluded". */
void mem_totals__json(const struct mem_totals *totals, struct mem_json *json);

#endif /* __PERF_MEM_READER_H */
