/* SPDX-License-Identifier: GPL-2.0 */
/* Parts of a row that several tables have. */
#ifndef __PERF_MEM_CELLS_H
#define __PERF_MEM_CELLS_H

#include <stdio.h>

/* A blank and 4 columns, rounded so that 0% means none and 100% all; "-" if @whole is 0. */
int mem_view__percent(FILE *out, double part, double whole);
/* Ends a row, of which @used columns are taken, with "name (note)". @note may be NULL. */
void mem_view__name(FILE *out, int used, const char *name, const char *note);

#endif /* __PERF_MEM_CELLS_H */
