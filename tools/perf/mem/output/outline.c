// SPDX-License-Identifier: GPL-2.0
/* A table may have millions of rows, so only those that are open are kept as text. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/base/array.h"
#include "util/util.h"
#include "mem/output/columns.h"
#include "mem/output/outline.h"

struct ranked_row {
	double value;
	size_t row;
};

enum { PLAIN, FOLDED, UNFOLDED };

struct open_row {
	size_t rank;
	char *text;
	u8 *lines;		/* PLAIN, FOLDED or UNFOLDED */
	size_t nr_lines;
	size_t nr_details;	/* the lines on show after the first */
};

static char *render(const struct mem_outline *outline, size_t rank, bool open)
{
	return mem_table__render(outline->table, outline->ranked ? outline->ranked[rank].row : rank,
				 open, true);
}

/* Where the row is in open[], or would go. */
static size_t find_slot(const struct mem_outline *outline, size_t rank)
{
	return mem_search(i, outline->nr_open, outline->open[i].rank < rank);
}

static struct open_row *find_open(const struct mem_outline *outline, size_t rank)
{
	size_t slot = find_slot(outline, rank);

	if (slot == outline->nr_open || outline->open[slot].rank != rank)
		return NULL;
	return &outline->open[slot];
}

/* The lines on show after the first, up to @line. */
static size_t count_details(const struct open_row *open, size_t line)
{
	size_t nr = 0;

	for (size_t i = 1; i < open->nr_lines && i <= line; i++)
		nr += open->lines[i] != FOLDED;
	return nr;
}

static size_t find_detail(const struct open_row *open, size_t nr)
{
	size_t line = 0;

	while (nr)
		nr -= open->lines[++line] != FOLDED;
	return line;
}

static bool is_in_fold(const struct open_row *open, size_t line)
{
	return line < open->nr_lines && open->lines[line] != PLAIN;
}

char mem_outline__mark(const struct mem_outline *outline, struct mem_position at)
{
	const struct open_row *open = find_open(outline, at.rank);

	if (!at.line)
		return !outline->table->details ? ' ' : open ? '-' : '+';
	if (is_in_fold(open, at.line) || !is_in_fold(open, at.line + 1))
		return ' ';
	return open->lines[at.line + 1] == FOLDED ? '+' : '-';
}

struct mem_position mem_outline__locate(const struct mem_outline *outline, size_t index)
{
	for (size_t i = 0; i < outline->nr_open && index >= outline->open[i].rank; i++) {
		const struct open_row *open = &outline->open[i];

		if (index <= open->rank + open->nr_details)
			return (struct mem_position){ open->rank,
						      find_detail(open, index - open->rank) };
		index -= open->nr_details;
	}
	return (struct mem_position){ .rank = index };
}

size_t mem_outline__index(const struct mem_outline *outline, struct mem_position at)
{
	size_t index = at.rank;

	for (size_t i = 0; i < outline->nr_open && outline->open[i].rank <= at.rank; i++) {
		const struct open_row *open = &outline->open[i];

		index += open->rank < at.rank ? open->nr_details : count_details(open, at.line);
	}
	return index;
}

char *mem_outline__line(const struct mem_outline *outline, struct mem_position at)
{
	const struct open_row *open = find_open(outline, at.rank);
	const char *start;
	char *line;

	if (open) {
		start = mem_text__skip_lines(open->text, at.line);
		start += strspn(start, MEM_VIEW_FOLD);
		return strndup(start, strcspn(start, "\n"));
	}

	line = render(outline, at.rank, false);
	if (line)
		*strchrnul(line, '\n') = '\0';
	return line;
}

static void recount(struct mem_outline *outline, struct open_row *open)
{
	outline->nr_lines -= open->nr_details;
	open->nr_details = count_details(open, SIZE_MAX);
	outline->nr_lines += open->nr_details;
}

/* The folds stay as they are, unless the number of lines has changed. */
static int render_open(struct mem_outline *outline, struct open_row *open)
{
	char *text = render(outline, open->rank, true);
	size_t nr = text ? mem_text__count_lines(text) ?: 1 : 0;
	u8 *lines = !text || nr == open->nr_lines ? open->lines : calloc(nr, 1);
	const char *line = text;

	if (!text || !lines) {
		free(text);
		return -ENOMEM;
	}
	for (size_t i = 1; lines != open->lines && i < nr; i++) {
		line = mem_text__skip_lines(line, 1);
		if (*line == *MEM_VIEW_FOLD && i > 1)
			lines[i] = FOLDED;
	}

	if (lines != open->lines)
		free(open->lines);
	free(open->text);
	open->text = text;
	open->lines = lines;
	open->nr_lines = nr;
	recount(outline, open);
	return 0;
}

/* Returns the fold's last line, which is @line if there is no fold. */
static size_t set_fold(struct mem_outline *outline, struct open_row *open, size_t line, int state)
{
	while (is_in_fold(open, line))
		line--;
	while (is_in_fold(open, line + 1))
		open->lines[++line] = state;
	recount(outline, open);
	return line;
}

ssize_t mem_outline__open(struct mem_outline *outline, struct mem_position at)
{
	struct open_row new = { .rank = at.rank }, *open = find_open(outline, at.rank);
	size_t slot = find_slot(outline, at.rank);

	if (!outline->table->details)
		return 0;
	if (!open) {
		if (realloc_array_as_needed(outline->open, outline->max_open, outline->nr_open,
					    NULL) || render_open(outline, &new))
			return -ENOMEM;
		open = &outline->open[slot];
		memmove(open + 1, open, (outline->nr_open++ - slot) * sizeof(*open));
		*open = new;
	}
	return at.line ? set_fold(outline, open, at.line, UNFOLDED) : open->nr_lines;
}

void mem_outline__close(struct mem_outline *outline, struct mem_position at)
{
	struct open_row *open = find_open(outline, at.rank);

	if (!open)
		return;
	if (at.line && (is_in_fold(open, at.line) || mem_outline__mark(outline, at) == '-')) {
		set_fold(outline, open, at.line, FOLDED);
		return;
	}
	outline->nr_lines -= open->nr_details;
	free(open->lines);
	free(open->text);
	outline->nr_open--;
	memmove(open, open + 1, (outline->open + outline->nr_open - open) * sizeof(*open));
}

void mem_outline__close_all(struct mem_outline *outline)
{
	while (outline->nr_open)
		mem_outline__close(outline, (struct mem_position){ .rank = outline->open->rank });
}

void mem_outline__refit(struct mem_outline *outline)
{
	for (size_t i = 0; i < outline->nr_open; i++)
		render_open(outline, &outline->open[i]);
}

static int compare_rows(const void *a, const void *b)
{
	const struct ranked_row *left = a, *right = b;

	if (left->value != right->value)
		return left->value < right->value ? 1 : -1;
	return mem_compare(left->row, right->row);
}

int mem_outline__sort(struct mem_outline *outline, int order, bool reversed)
{
	const struct mem_table *table = outline->table;

	if (!outline->ranked)
		outline->ranked = calloc(table->nr_rows, sizeof(*outline->ranked));
	if (!outline->ranked)
		return -ENOMEM;

	mem_outline__close_all(outline);
	for (size_t row = 0; row < table->nr_rows; row++) {
		double value = order ? mem_table__order_value(table, order - 1, row) : -(double)row;

		/* Rows with no value are last either way. */
		value = isnan(value) ? -INFINITY : reversed ? -value : value;
		outline->ranked[row] = (struct ranked_row){ value, row };
	}
	qsort(outline->ranked, table->nr_rows, sizeof(*outline->ranked), compare_rows);
	outline->order = order;
	outline->reversed = reversed;
	return 0;
}

int mem_outline__match(const struct mem_outline *outline, const char *word,
		       struct mem_position *at)
{
	int room = mem_view__columns();
	char *text, *found;
	bool matches;

	mem_view__set_columns(MEM_VIEW_UNLIMITED);
	text = render(outline, at->rank, true);
	mem_view__set_columns(room);
	if (!text)
		return -ENOMEM;

	found = strcasestr(mem_text__skip_lines(text, at->line), word);
	matches = found;
	if (matches) {
		*found = '\0';
		at->line = mem_text__count_lines(text);
	}
	free(text);
	return matches;
}

void mem_outline__exit(struct mem_outline *outline)
{
	mem_outline__close_all(outline);
	zfree(&outline->open);
	zfree(&outline->ranked);
}
