/* SPDX-License-Identifier: GPL-2.0 */
/* The report for people, and for programs. */
#ifndef __PERF_MEM_SHARE_PRINT_H
#define __PERF_MEM_SHARE_PRINT_H

#include "mem/model/changes.h"
#include "mem/output/view.h"
#include "mem/report/share/row.h"

struct mem_json;

/* The proven findings, or the unproven ones. */
struct share_table {
	struct share_row *row;
	const struct share_finding *findings;
	size_t nr_findings;
	bool is_unproven;
	int comm_width, id_width;
	char object[SHARE_NAME_SIZE], use_header[2 * MEM_VIEW_COLUMNS];
};

/* What became of the contention of an earlier recording. */
struct share_comparison {
	const char *baseline;		/* the file's name */
	struct mem_changes changes;	/* costs are in percent, and samples count lines */
	bool is_timed[MEM_SIDES];
	double false_percent[MEM_SIDES];
};

static inline const char *share__unit(const struct share *share)
{
	return share->line_size == MEM_SMALL_PAGE ? "page" : "line";
}

/* text.c. Here and below, @comparison may be NULL. */
int share__show(struct share_row *row, const struct share_comparison *comparison,
		const struct mem_view_opts *opts);
struct mem_table share__pairs_table(const struct share *share);
/* Tells what a reader must know of how the lines were found. */
void share__print_notes(const struct share *share, FILE *out);

/* evidence.c: what a row opens into. */
void share_table__fit_evidence(struct share_table *table, u8 in_lines);
void share_table__print_evidence(void *table, size_t index, bool all, FILE *out);

/* compare.c. The first keeps no pointer into the recording of @row. */
int share_comparison__add(struct share_comparison *comparison, struct share_row *row,
			  enum mem_side side);
struct mem_table share_comparison__table(const struct share_comparison *comparison);
void share_comparison__print_head(const struct share_comparison *comparison, FILE *out);
void share_comparison__json(const struct share_comparison *comparison, struct mem_json *json);

/* export.c */
void share__json(struct share_row *row, const struct share_comparison *comparison);
void share__csv(struct share_row *row, const struct share_comparison *comparison);

#endif /* __PERF_MEM_SHARE_PRINT_H */
