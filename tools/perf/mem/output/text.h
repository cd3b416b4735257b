/* SPDX-License-Identifier: GPL-2.0 */
/* Users' text on a terminal, where a character takes 0, 1 or 2 columns. */
#ifndef __PERF_MEM_OUTPUT_TEXT_H
#define __PERF_MEM_OUTPUT_TEXT_H

#include <stdio.h>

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

#endif /* __PERF_MEM_OUTPUT_TEXT_H */
