/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_BLOCK_H
#define __PERF_HEAP_BLOCK_H

#include <stdbool.h>
#include <linux/types.h>

struct heap_block {
	u64 start, size;
	u64 born;
	u64 stack;		/* its hash */
	u64 lineage;
	u32 tid;
	/* While it lives: in some image that has it. Once it is freed: in this file. */
	bool written;
	bool doubted;		/* it is freed, but we may have missed an earlier free */
};

static inline bool heap_block__holds(const struct heap_block *block, u64 address, u64 time)
{
	return address - block->start < block->size && block->born < time;
}

#endif /* __PERF_HEAP_BLOCK_H */
