// SPDX-License-Identifier: GPL-2.0
/* The op sort key. */
#include <linux/kernel.h>
#include "util/mem-info.h"
#include "util/sort.h"

/* Only a read-modify-write is locked, though some drivers call it a load. */
static int op_of(struct hist_entry *he)
{
	const union perf_mem_data_src *source = mem_info__data_src(he->mem_info);
	int op = source->mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE);

	if (op && (source->mem_lock & PERF_MEM_LOCK_LOCKED))
		return PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE;
	return op;
}

static int64_t op_cmp(struct hist_entry *left, struct hist_entry *right)
{
	return op_of(right) - op_of(left);
}

static int op_snprintf(struct hist_entry *he, char *bf, size_t size, unsigned int width)
{
	static const char * const names[] = {
		[0]					= "N/A",
		[PERF_MEM_OP_LOAD]			= "load",
		[PERF_MEM_OP_STORE]			= "store",
		[PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE]	= "both",
	};

	return scnprintf(bf, size, "%-*s", width, names[op_of(he)]);
}

struct sort_entry sort_mem_op = {
	.se_header	= "Op",
	.se_cmp		= op_cmp,
	.se_linear	= true,
	.se_snprintf	= op_snprintf,
	.se_width_idx	= HISTC_MEM_OP,
	.se_min_width	= 5,
};
