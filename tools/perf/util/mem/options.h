/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_OPTIONS_H
#define __PERF_MEM_OPTIONS_H

#include <stdbool.h>
#include <linux/perf_event.h>
#include <linux/types.h>

#define MEM_OPERATION_LOAD	0x1
#define MEM_OPERATION_STORE	0x2
#define MEM_OPERATION_ANY	(MEM_OPERATION_LOAD | MEM_OPERATION_STORE)

struct option;

/*
 * What was typed between "perf mem" and a subcommand, which may point options
 * of its own at the same fields. -v and -x are in verbose and symbol_conf.
 */
struct mem_options {
	const char	*input_name;	/* -i, or NULL: see mem_options__input() */
	const char	*cpu_list;	/* -C, or NULL */
	int		operation;	/* -t, as MEM_OPERATION_* bits */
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

/* The callback of -t. The option's value points to the operation. */
int mem_options__parse_type(const struct option *opt, const char *str, int unset);

/* Without -t, the samples that are neither loads nor stores count too. */
static inline bool mem_operation__matches(int operation, u64 data_src)
{
	union perf_mem_data_src src = { .val = data_src };

	if (operation == MEM_OPERATION_LOAD)
		return src.mem_op & PERF_MEM_OP_LOAD;
	if (operation == MEM_OPERATION_STORE)
		return src.mem_op & PERF_MEM_OP_STORE;
	return true;
}

struct perf_tool;

/* Sets @tool up for any input: a file, a stream or a trace. The caller adds its own records. */
void mem_tool__init(struct perf_tool *tool);

#endif /* __PERF_MEM_OPTIONS_H */
