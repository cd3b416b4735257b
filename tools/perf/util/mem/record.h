/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_RECORD_H
#define __PERF_MEM_RECORD_H

#include <stdbool.h>
#include "util/mem/source.h"

struct evlist;
struct option;
struct record_opts;

/* What perf mem record and perf c2c record ask of perf record. */
struct mem_record {
	struct mem_choice	choice;
	const char		**typed;	/* the arguments, before any was parsed */
	const char		*cpu_list;
	bool			page_size;
	bool			phys_data;
	bool			phys_if_permitted;
	bool			dash_p;		/* --phys-data, unless process ids follow */
	bool			attached;	/* they did */
};

/* Takes @options out of @argv, wherever they stand, and returns how many words are left. */
int mem_record__parse(struct mem_record *mem, int argc, const char **argv,
		      const struct option *options, const char * const *usage);

/* Runs @record, which is cmd_record(), with the events and then @argv. */
int mem_record__run(struct mem_record *mem, int argc, const char **argv,
		    int (*record)(int argc, const char **argv));

/* Under mem_record__run(), makes @command the target if it is really process ids. */
bool mem_record__attach(struct record_opts *opts, const char *command);

/* Under mem_record__run(), warns if mem_record__parse() took a word out of @command. */
void mem_record__check_command(const char **command);

/* Once perf record has its options: adds events if need be, and tells the user. */
int mem_record__setup(struct evlist *evlist, struct record_opts *opts);

#endif /* __PERF_MEM_RECORD_H */
