/* SPDX-License-Identifier: GPL-2.0 */
/* The comparison with a baseline as a table, JSON and CSV. */
#ifndef __PERF_MEM_OUTPUT_CHANGES_H
#define __PERF_MEM_OUTPUT_CHANGES_H

#include "mem/model/changes.h"
#include "mem/output/table.h"

struct mem_comparison {
	const struct mem_changes *changes;	/* NULL without a baseline: these print nothing */
	const char *mark;			/* what a marked sample is: "huge" */
	const char *flag;			/* what a flagged entry is, or NULL */
};

/* People get the changes of note, and programs @all. */
struct mem_table mem_comparison__table(struct mem_comparison *comparison, bool all);
/* A "# ..." line on the recordings as a whole. */
void mem_comparison__print_summary(const struct mem_comparison *comparison, FILE *out);

#endif /* __PERF_MEM_OUTPUT_CHANGES_H */
