/* SPDX-License-Identifier: GPL-2.0 */
/* How a report describes its tables, for text and for the browser alike. */
#ifndef __PERF_MEM_TABLE_H
#define __PERF_MEM_TABLE_H

#include <stdio.h>
#include <linux/types.h>
#include "mem/output/text.h"

struct mem_totals;

/* The most that a header or a line of prose should take. */
#define MEM_VIEW_COLUMNS	98
#define MEM_VIEW_UNLIMITED	1000000

/* A way for the browser to sort a table. The highest value comes first. */
struct mem_order {
	const char *name;
	double (*value)(void *priv, size_t row);
};

/* The callbacks print whole lines. Rows and details get 2 columns of margin. */
struct mem_table {
	const char *title;
	const char *header;	/* one line, with no newline */
	const char *details_header;	/* a second one; optional */
	size_t nr_rows;		/* a table with none is left out */
	size_t top;		/* the rows that text has without --all */
	void (*row)(void *priv, size_t row, FILE *out);
	/*
	 * What a row opens into; optional. Text has it under each row. @all is
	 * false for text without --all, where a long list should be cut short.
	 */
	void (*details)(void *priv, size_t row, bool all, FILE *out);
	const struct mem_order *orders;	/* ends with {}; optional */
	void *priv;
};

struct mem_view {
	const char *title;
	const struct mem_table *tables;
	size_t nr_tables;
	const struct mem_totals *totals;
	/* "# ..." lines above and below the tables. */
	void (*head)(void *priv, FILE *out);
	void (*foot)(void *priv, FILE *out);
	/* What the tables' words mean, for the browser; optional. */
	void (*legend)(void *priv, FILE *out);
	void *priv;
};

/* The text of a row, and of its details if it is @open, for the caller to free. */
char *mem_table__render(const struct mem_table *table, size_t row, bool open, bool all);

/*
 * The room for the row that is being printed: the terminal's, or on a pipe
 * MEM_VIEW_UNLIMITED. Cut names to it, and never pad to it.
 */
int mem_view__columns(void);
void mem_view__set_columns(int room);

#endif /* __PERF_MEM_TABLE_H */
