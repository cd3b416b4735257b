/* SPDX-License-Identifier: GPL-2.0 */
/* Parts of a row that several tables have. */
#ifndef __PERF_MEM_CELLS_H
#define __PERF_MEM_CELLS_H

#include <stdio.h>

struct mem_percent_text {
	char text[16];
};

/* Rounded so that 0% means none and 100% all; "-" if @whole is 0. */
struct mem_percent_text mem_percent__text(double part, double whole);
/* Fills a line, of which @used columns are taken, with "name (note)". @note may be NULL. */
void mem_view__put_name(FILE *out, int used, const char *name, const char *note);
/* The same, and a newline. */
void mem_view__name(FILE *out, int used, const char *name, const char *note);

#endif /* __PERF_MEM_CELLS_H */
