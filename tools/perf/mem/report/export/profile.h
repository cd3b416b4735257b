/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem export --pprof: a profile whose stacks start with the structure and the member. */
#ifndef __PERF_MEM_EXPORT_PROFILE_H
#define __PERF_MEM_EXPORT_PROFILE_H

#include <stdio.h>
#include "mem/structures/structures.h"

struct mem_pprof {
	struct mem_structures *structures;
	struct mem_set samples;
	bool is_timed;
};

void mem_pprof__init(struct mem_pprof *profile, struct mem_structures *structures);
void mem_pprof__exit(struct mem_pprof *profile);
/* A mem_access_fn. */
int mem_pprof__add(const struct mem_access *access, void *profile);
int mem_pprof__write(struct mem_pprof *profile, FILE *out);

#endif /* __PERF_MEM_EXPORT_PROFILE_H */
