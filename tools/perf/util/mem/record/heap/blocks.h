/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Blocks by their start, which is what a free gives, and by any address in
 * them, which is what a sample gives. Frees outnumber samples by far.
 */
#ifndef __PERF_HEAP_BLOCKS_H
#define __PERF_HEAP_BLOCKS_H

#include <stdbool.h>
#include <linux/types.h>

struct heap_block {
	u64 start, size;
	u64 born;
	u64 last_sampled;
	u64 stack;		/* its hash */
	u64 lineage;
	u64 serial;		/* see heap_writer__has() */
	u32 tid;
	bool doubted;		/* we may have missed its free */
};

struct live_block {
	struct heap_block block;
	struct live_block *same_start;	/* in its bucket */
	struct hlist_node nearby;
};

/* Those of one image that are not yet freed. Zeroed, it is empty. */
struct live_blocks {
	struct live_bucket *buckets;
	unsigned int bits;
	u32 levels;		/* a bit for each class of size that has been used */
	size_t nr;
};

/* No other block may have that start. Returns false if memory runs out. */
bool live_blocks__add(struct live_blocks *blocks, const struct heap_block *block);
/* Takes the block at @start out, into @block. Returns false if there is none. */
bool live_blocks__remove(struct live_blocks *blocks, u64 start, struct heap_block *block);
struct heap_block *live_blocks__at(const struct live_blocks *blocks, u64 start);
/* The youngest block that holds @address and was born before @time. */
struct heap_block *live_blocks__find(const struct live_blocks *blocks, u64 address, u64 time);
void live_blocks__for_each(const struct live_blocks *blocks,
			   void (*fn)(const struct heap_block *block, void *priv), void *priv);
void live_blocks__exit(struct live_blocks *blocks);

struct freed_block {
	struct heap_block block;
	u64 died;
	u64 older;		/* the number of the next in its bucket */
	u32 image;
};

/* The latest blocks that were freed, in all images: a sample comes some time after its access. */
struct freed_blocks {
	struct freed_block *ring;
	u64 *buckets;
	u64 nr;			/* so far, which is the number of the latest */
	u64 forgotten;		/* when the last one that has left the ring died */
	u32 levels;
};

int freed_blocks__init(struct freed_blocks *blocks);
void freed_blocks__exit(struct freed_blocks *blocks);
/* In order of @died. */
void freed_blocks__add(struct freed_blocks *blocks, u32 image, const struct heap_block *block,
		       u64 died);
/* A block that held @address at @time. */
struct freed_block *freed_blocks__find(const struct freed_blocks *blocks, u32 image, u64 address,
				       u64 time);
/* The block with that number, counted from 1, or NULL if it is forgotten. */
struct freed_block *freed_blocks__get(const struct freed_blocks *blocks, u64 number);

#endif /* __PERF_HEAP_BLOCKS_H */
