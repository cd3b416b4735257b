/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table as the browser has it: the rows in some order, and some of them open.
 * A rank is a row's place in that order, and an index counts the lines on show.
 * A position's line counts all of its row's, also those that are folded away.
 */
#ifndef __PERF_MEM_OUTLINE_H
#define __PERF_MEM_OUTLINE_H

#include "mem/output/table.h"

/* Start with { .table = table, .nr_lines = table->nr_rows }. */
struct mem_outline {
	const struct mem_table *table;
	size_t nr_lines;
	int order;		/* 0 for the report's own, or 1 + that of the table */
	bool reversed;

	struct ranked_row *ranked;
	struct open_row *open;		/* by rank */
	size_t nr_open, max_open;
};

struct mem_position {
	size_t rank, line;
};

void mem_outline__exit(struct mem_outline *outline);

struct mem_position mem_outline__locate(const struct mem_outline *outline, size_t index);
/* A line that the row doesn't show stands for the last one before it. */
size_t mem_outline__index(const struct mem_outline *outline, struct mem_position at);
/* One line with no newline, for the caller to free. */
char *mem_outline__line(const struct mem_outline *outline, struct mem_position at);

/* '+' or '-' for a line that opens or closes, else ' '. */
char mem_outline__mark(const struct mem_outline *outline, struct mem_position at);
/* Opens the row, and the fold that the line heads or is in. Returns the last line of those. */
ssize_t mem_outline__open(struct mem_outline *outline, struct mem_position at);
/* Closes that fold if it is open, or else the row. */
void mem_outline__close(struct mem_outline *outline, struct mem_position at);
void mem_outline__close_all(struct mem_outline *outline);
/* Renders the open rows again, after mem_view__set_columns(). */
void mem_outline__refit(struct mem_outline *outline);

/* Closes all rows. */
int mem_outline__sort(struct mem_outline *outline, int order, bool reversed);

/*
 * Looks for @word in a row and its details, uncut and in any case, from at->line
 * on. Returns 1 after setting at->line, 0, or a negative errno value.
 */
int mem_outline__match(const struct mem_outline *outline, const char *word,
		       struct mem_position *at);

#endif /* __PERF_MEM_OUTLINE_H */
