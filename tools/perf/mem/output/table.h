/* SPDX-License-Identifier: GPL-2.0 */
/* How a report describes its tables, for text and for the browser alike. */
#ifndef __PERF_MEM_TABLE_H
#define __PERF_MEM_TABLE_H

#include <stdio.h>
#include <linux/types.h>

struct mem_totals;

/* The callbacks print whole lines. Rows and details get 2 columns of margin. */
#define MEM_VIEW_COLUMNS	98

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
	void *priv;
};

/* The text of a row, and of its details if it is @open, for the caller to free. */
char *mem_table__render(const struct mem_table *table, size_t row, bool open, bool all);

/*
 * Prints a user's text in exactly @width columns, with '?' for what a terminal
 * can't show. Text that is too long loses its end, or its start if it is a path.
 * A negative @width is a maximum: there is no padding.
 */
void mem_view__text(FILE *out, const char *text, int width);

#endif /* __PERF_MEM_TABLE_H */
