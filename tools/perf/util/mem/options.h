/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_OPTIONS_H
#define __PERF_MEM_OPTIONS_H

#include <stdbool.h>
#include <linux/types.h>

#define MEM_OPERATION_LOAD	0x1
#define MEM_OPERATION_STORE	0x2
#define MEM_OPERATION_ANY	(MEM_OPERATION_LOAD | MEM_OPERATION_STORE)

struct option;
struct perf_data;
struct perf_tool;

/*
 * What was typed between "perf mem" and a subcommand, which may point options
 * of its own at the same fields. -v and -x are in verbose and symbol_conf.
 */
struct mem_options {
	const char	*input_name;	/* -i, or NULL: see mem_options__input() */
	const char	*cpu_list;	/* -C, or NULL */
	const char	*pids, *tids;	/* --pid and --tid, or NULL */
	const char	*comms, *time;	/* --comm and --time, or NULL */
	int		operation;	/* -t, as MEM_OPERATION_* bits */
	bool		has_type;	/* -t was given */
	bool		force;		/* -f */
	bool		phys_data;	/* -p, --phys-data */
	bool		phys_addr;	/* --phys-addr */
	bool		page_size;	/* --page-size, --data-page-size */
	bool		hide_unresolved; /* -U */
};

/* The recording to read: that of -i, else standard input or perf.data. */
const char *mem_options__input(const struct mem_options *opts);

/* Whether @list, such as that of --sort, has the whole of @word. */
bool lists_word(const char *list, const char *word);

/* Callbacks that add to a list when an option is repeated. The value points to its text. */
int mem_options__parse_list(const struct option *opt, const char *str, int unset);
int mem_options__parse_time(const struct option *opt, const char *str, int unset);
/* Likewise for -t. The value points to mem_options::operation. */
int mem_options__parse_type(const struct option *opt, const char *str, int unset);

/* Sets @tool up for any input: a file, a stream or a trace. The caller adds its own records. */
void mem_tool__init(struct perf_tool *tool);

/* Opens the recording, with a trace decoded to memory samples. Returns ERR_PTR() if it can't. */
struct perf_session *mem_options__open(const struct mem_options *opts, struct perf_data *data,
				       struct perf_tool *tool);

#endif /* __PERF_MEM_OPTIONS_H */
