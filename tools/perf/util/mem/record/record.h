/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_RECORD_H
#define __PERF_MEM_RECORD_H

#include <stdbool.h>
#include "util/mem/record/choice.h"

struct evlist;
struct option;
struct record_opts;

/* What perf mem record and perf c2c record ask of perf record. Zeroed for perf record alone. */
struct mem_record {
	struct mem_choice	choice;
	const char		**typed;	/* the arguments, before any was parsed */
	const char		*cpu_list;
	bool			page_size;
	bool			phys_data;
	bool			phys_if_permitted;
	bool			dash_p;		/* --phys-data, unless process ids follow */
	bool			attached;	/* they did */

	bool			started[MEM_SOURCE_MAX];
};

/* The callback of perf record's -e: parse_events_option(), and the ticks events. */
int mem_record__parse_events(const struct option *opt, const char *str, int unset);

/* Takes @options out of @argv, wherever they stand, and returns how many words are left. */
int mem_record__parse(struct mem_record *mem, int argc, const char **argv,
		      const struct option *options, const char * const *usage);

/* perf record itself, on behalf of @mem. */
int cmd_record_mem(const struct mem_record *mem, int argc, const char **argv);

/* Runs @record, which is cmd_record_mem(), with the events and then @argv. */
int mem_record__run(struct mem_record *mem, int argc, const char **argv,
		    int (*record)(const struct mem_record *mem, int argc, const char **argv));

/* Under mem_record__run(), makes @command the target if it is really process ids. */
bool mem_record__attach(struct mem_record *mem, struct record_opts *opts, const char *command);

/* Under mem_record__run(), warns if mem_record__parse() took a word out of @command. */
void mem_record__check_command(const struct mem_record *mem, const char **command);

/* Once perf record has its options: adds events if need be, and tells the user. */
int mem_record__setup(struct mem_record *mem, struct evlist *evlist, struct record_opts *opts,
		      bool dry_run);

/* After the recording: tells what the sources lost. */
void mem_record__finish(struct mem_record *mem);

#endif /* __PERF_MEM_RECORD_H */
