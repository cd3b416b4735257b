/* SPDX-License-Identifier: GPL-2.0 */
/* Fits text to a terminal, where a character takes 0, 1 or 2 columns. */
#ifndef __PERF_MEM_OUTPUT_TEXT_H
#define __PERF_MEM_OUTPUT_TEXT_H

#include <stdio.h>
#include <linux/zalloc.h>

/* The most that a header or a line of prose should take. */
#define MEM_VIEW_COLUMNS	98
#define MEM_VIEW_UNLIMITED	1000000

/*
 * The room for the row that is being printed: the terminal's, or on a pipe
 * MEM_VIEW_UNLIMITED. Cut names to it, and never pad to it.
 */
int mem_view__columns(void);
void mem_view__set_columns(int room);

int mem_view__width(const char *text);

/*
 * Prints a user's text in exactly @width columns, with '?' for what a terminal
 * can't show. Text that is too long loses its end, or its start if it is a path.
 * A negative @width is a maximum: there is no padding. Returns the columns used.
 */
int mem_view__text(FILE *out, const char *text, int width);
/* The same, for text that must keep its end, such as "file.c:123". */
int mem_view__text_end(FILE *out, const char *text, int width);

const char *mem_text__next(const char *text);
/* The columns of the first character, or -1 if it can't be shown. */
int mem_text__first_width(const char *text);
/* The rest of @text after as many characters as fit in *@columns, which it counts down. */
const char *mem_text__skip(const char *text, int *columns);
/* The rest of @text after at least @columns. */
const char *mem_text__drop(const char *text, int columns);

size_t mem_text__count_lines(const char *text);
const char *mem_text__skip_lines(const char *text, size_t nr);

struct mem_percent_text {
	char text[16];
};

/* Rounded so that 0% means none and 100% all; "-" if @whole is 0. */
struct mem_percent_text mem_percent__text(double part, double whole);
/* Fills a line, of which @used columns are taken, with "name (note)". @note may be NULL. */
void mem_view__put_name(FILE *out, int used, const char *name, const char *note);
/* The same, and a newline. */
void mem_view__name(FILE *out, int used, const char *name, const char *note);
/* Prints @text, which may hold users' names, in lines that start with @indent. No word is cut. */
void mem_view__wrap(FILE *out, const char *indent, const char *text);
/* The same, but the first line starts with @head. */
void mem_view__hang(FILE *out, const char *head, const char *indent, const char *text);

/* What the call @print writes to the stream @out, for the caller to free. NULL without memory. */
#define mem_text__capture(out, print) ({					\
	char *__text = NULL;							\
	size_t __size;								\
	FILE *__stream = open_memstream(&__text, &__size);			\
	typeof(__stream) out = __stream;					\
										\
	if (__stream) {								\
		print;								\
		if (fclose(__stream))						\
			zfree(&__text);						\
	}									\
	__text;									\
})

#endif /* __PERF_MEM_OUTPUT_TEXT_H */
