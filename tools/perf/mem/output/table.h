/* SPDX-License-Identifier: GPL-2.0 */
/* How a report describes its tables, for text and for the browser alike. */
#ifndef __PERF_MEM_TABLE_H
#define __PERF_MEM_TABLE_H

#include <stdio.h>
#include <linux/types.h>
#include "mem/output/text.h"

struct mem_row;
struct mem_totals;

/* A line of details that starts with this is folded, in the browser, into the line above. */
#define MEM_VIEW_FOLD		"\v"

/* The callbacks print whole lines. Rows and details get 2 columns of margin. */
struct mem_table {
	const char *title;
	/* See columns.h. MEM_ENTRIES() sets the next three. */
	void (*columns)(struct mem_row *row, void *priv, const void *entry);
	const void *entries;
	size_t entry_size;
	size_t nr_rows;		/* text leaves out a table with none */
	size_t top;		/* the rows that text has without --all */
	const char *details_header;	/* a second line of the header; optional */
	/*
	 * What a row opens into; optional. Text has it under each row. @all is
	 * false for text without --all, where a long list should be cut short.
	 */
	void (*details)(void *priv, size_t row, bool all, FILE *out);
	void *priv;

	/* In place of columns, for free text without a header. */
	void (*row)(void *priv, size_t row, FILE *out);
};

#define MEM_ENTRIES(array, nr) \
	.entries = (array), .entry_size = sizeof(typeof((array)[0])), .nr_rows = (nr)

/* In place of a row's index. */
#define MEM_HEADER	((size_t)-1)

struct mem_view {
	const char *title;
	const struct mem_table *tables;
	size_t nr_tables;
	const struct mem_totals *totals;
	/* "# ..." lines above and below the tables. */
	void (*head)(void *priv, FILE *out);
	void (*foot)(void *priv, FILE *out);
	/* What the tables' words mean, for the browser. */
	void (*legend)(void *priv, FILE *out);
	void *priv;
};

#endif /* __PERF_MEM_TABLE_H */
