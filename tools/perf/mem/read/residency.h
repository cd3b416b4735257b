/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the reader's mappings in what the recorder saw of smaps. */
#ifndef __PERF_MEM_READ_RESIDENCY_H
#define __PERF_MEM_READ_RESIDENCY_H

#include "util/base/pool.h"
#include "util/mem/format/residency.h"
#include "mem/model/access.h"

/* The VMAs at a mapping's addresses at one time, ascending. They may reach beyond it. */
struct mem_look {
	const struct resident_vma *vmas;
	size_t nr;
};

/* Once all is read. Gives @mappings their names from PR_SET_VMA, which MMAP records lack. */
void residency__finish(struct residency *residency, const struct mem_pool *mappings);

/* The look at which @mapping had most resident. It has no VMAs if there was none. */
struct mem_look residency__find(const struct residency *residency,
				const struct mem_mapping *mapping);

#endif /* __PERF_MEM_READ_RESIDENCY_H */
