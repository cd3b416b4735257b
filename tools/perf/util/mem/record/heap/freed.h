/* SPDX-License-Identifier: GPL-2.0 */
/* The latest blocks that were freed, in all images: a sample comes some time after its access. */
#ifndef __PERF_HEAP_FREED_H
#define __PERF_HEAP_FREED_H

#include "util/mem/record/heap/block.h"

struct freed_block {
	struct heap_block block;
	u64 died;
	u32 older;		/* the low half of the number of the next in its bucket */
	u32 image;
};

struct freed_blocks {
	struct freed_block *ring;
	u32 *buckets;
	u64 nr;			/* so far, which is the number of the latest */
	u32 levels;		/* a bit for each class of size that has been used */
};

int freed_blocks__init(struct freed_blocks *blocks);
void freed_blocks__exit(struct freed_blocks *blocks);
/* In order of @died. Returns the copy of @block. */
struct heap_block *freed_blocks__add(struct freed_blocks *blocks, u32 image,
				     const struct heap_block *block, u64 died);
/* A block that held @address at @time. */
struct freed_block *freed_blocks__find(const struct freed_blocks *blocks, u32 image, u64 address,
				       u64 time);
/* The block with that number, counted from 1, or NULL if it is forgotten. */
struct freed_block *freed_blocks__get(const struct freed_blocks *blocks, u64 number);
/* Whether any that was alive at @time may be forgotten. */
bool freed_blocks__forgot(const struct freed_blocks *blocks, u64 time);

#endif /* __PERF_HEAP_FREED_H */
