/* SPDX-License-Identifier: GPL-2.0 */
/* What became of the contention of an earlier recording. */
#ifndef __PERF_MEM_SHARE_COMPARE_H
#define __PERF_MEM_SHARE_COMPARE_H

#include "mem/model/changes.h"
#include "mem/output/table.h"
#include "mem/report/share/row.h"

struct mem_json;

struct share_comparison {
	const char *baseline;		/* the file's name */
	struct mem_changes changes;	/* costs are in percent, and samples count lines */
	bool is_timed[MEM_SIDES];
	double false_percent[MEM_SIDES];
};

/* Keeps no pointer into the recording of @row. */
int share_comparison__add(struct share_comparison *comparison, struct share_row *row,
			  enum mem_side side);
struct mem_table share_comparison__table(const struct share_comparison *comparison);
void share_comparison__print_head(const struct share_comparison *comparison, FILE *out);
void share_comparison__json(const struct share_comparison *comparison, struct mem_json *json);

#endif /* __PERF_MEM_SHARE_COMPARE_H */
