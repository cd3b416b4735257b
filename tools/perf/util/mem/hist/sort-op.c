// SPDX-License-Identifier: GPL-2.0
/* The op sort key. */
#include "util/mem/hist/sort-number.h"

/* Only a read-modify-write is locked, though some drivers call it a load. */
static int op_of(struct hist_entry *he)
{
	const union perf_mem_data_src *source = mem_info__data_src(he->mem_info);
	int op = source->mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE);

	if (op && (source->mem_lock & PERF_MEM_LOCK_LOCKED))
		return PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE;
	return op;
}

static const char *format_op(int op, char *text __maybe_unused)
{
	if (op == (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE))
		return "both";
	return !op ? "N/A" : op == PERF_MEM_OP_LOAD ? "load" : "store";
}

DEFINE_NUMBER_KEY(op, format_op, "Op", HISTC_MEM_OP, 5, 0);
