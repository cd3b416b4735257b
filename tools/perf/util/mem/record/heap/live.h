/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The blocks of an image that are not yet freed: by their start, which is what a
 * free gives, and by any address in them, which is what a sample gives.
 */
#ifndef __PERF_HEAP_LIVE_H
#define __PERF_HEAP_LIVE_H

#include <stddef.h>
#include "util/mem/record/heap/block.h"

#define LIVE_SHORTCUT_BITS	10

/* The memory of all images. Zeroed, it is empty. */
struct live_pool {
	struct live_spare *chunks, *nodes, *blocks;
	size_t size;
	/* Nodes of the last level that one image has to itself, and was seen to change */
	struct live_shortcut {
		u64 owner, region;
		struct live_node *node;
	} shortcuts[1 << LIVE_SHORTCUT_BITS];
	u64 nr_owners;
	bool failed;		/* memory ran out, so a block may have outlived its free */
};

struct live_blocks {
	struct live_pool *pool;
	struct live_node *root;
	u64 owner;		/* of its shortcuts, which a new number disowns */
};

void live_blocks__init(struct live_blocks *blocks, struct live_pool *pool);

/*
 * Returns the place of the block that begins at @start, or NULL if there is no room.
 * The caller has to fill it in, and learns from @is_new whether a block was there.
 */
struct heap_block *live_blocks__place(struct live_blocks *blocks, u64 start, bool *is_new);
/* Returns the block that was at @start, good until the next change, or NULL. */
const struct heap_block *live_blocks__remove(struct live_blocks *blocks, u64 start);
/* Some time before a block is added or removed at @start */
void live_blocks__prefetch(const struct live_blocks *blocks, u64 start);
/* The last block that starts at or below @address. Other images may share it. */
struct heap_block *live_blocks__below(const struct live_blocks *blocks, u64 address);
/* Gives the empty @child all that @parent has, in constant time. */
void live_blocks__inherit(struct live_blocks *child, struct live_blocks *parent);
void live_blocks__exit(struct live_blocks *blocks);

void live_pool__exit(struct live_pool *pool);

#endif /* __PERF_HEAP_LIVE_H */
