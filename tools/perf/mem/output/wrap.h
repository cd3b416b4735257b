/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_WRAP_H
#define __PERF_MEM_WRAP_H

#include <stdio.h>

/* Prints @text, which may hold users' names, in lines that start with @indent. No word is cut. */
void mem_view__wrap(FILE *out, const char *indent, const char *text);

#endif /* __PERF_MEM_WRAP_H */
