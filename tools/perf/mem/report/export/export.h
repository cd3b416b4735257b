/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem export. Each of these reads the recording of @structures. */
#ifndef __PERF_MEM_EXPORT_H
#define __PERF_MEM_EXPORT_H

#include "mem/output/file.h"

struct mem_structures;

/* Each sample as one flat row, of CSV or of JSON Lines. */
int mem_export__rows(struct mem_structures *structures, struct mem_output *output, bool json);
/* A profile for pprof, whose stacks start with the structure and the member. */
int mem_export__profile(struct mem_structures *structures, FILE *out);

#endif /* __PERF_MEM_EXPORT_H */
