/* SPDX-License-Identifier: GPL-2.0 */
/* What every report says about its samples as a whole. */
#ifndef __PERF_MEM_TOTALS_H
#define __PERF_MEM_TOTALS_H

#include <stdio.h>
#include "mem/model/totals.h"

struct mem_json;

/* "# ..." lines, if any, on why a report is empty, damage, first touches and lost samples. */
void mem_totals__print_notes(const struct mem_totals *totals, FILE *out);
/* "# ..." lines that count what was left out, by reason. */
void mem_totals__print_excluded(const struct mem_totals *totals, FILE *out);
/* Both on standard error, for a command that writes a file. No count, if it would be 0. */
void mem_totals__remark(const struct mem_totals *totals);
/* The members "samples", "lost", "truncated", "sources", "first_touch" and "excluded". */
void mem_totals__json(const struct mem_totals *totals, struct mem_json *json);

#endif /* __PERF_MEM_TOTALS_H */
