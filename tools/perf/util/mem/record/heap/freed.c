// SPDX-License-Identifier: GPL-2.0
/*
 * Each level divides memory into cells, 16 times as large as those of the level
 * before. A block is hashed by the cell of its start, at the first level whose
 * cells are no smaller than it. So the block that holds an address starts in
 * that address's cell or the one before, at some level.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/zalloc.h>
#include "util/base/array.h"
#include "util/mem/record/heap/freed.h"
#include "util/mem/record/heap/preload/channel.h"

#define FIRST_CELL_BITS		8
#define LEVEL_BITS		4
#define FREED_BLOCKS		(512U * 1024)
#define BUCKET_BITS		12
#define PREFETCH		32
#define SOON			64

static unsigned int cell_bits(unsigned int level)
{
	return FIRST_CELL_BITS + level * LEVEL_BITS;
}

/* No block is as large as 2^56 bytes. */
static unsigned int level_of(u64 size)
{
	unsigned int bits = 64 - __builtin_clzll((size << 8 >> 8) | 0xff);

	return (bits - FIRST_CELL_BITS + LEVEL_BITS - 1) / LEVEL_BITS;
}

static u32 *bucket_of(const struct freed_blocks *blocks, u32 image, unsigned int level, u64 cell)
{
	return &blocks->buckets[heap_hash(cell ^ (u64)(image * 16 + level) << 44) >>
				(64 - BUCKET_BITS)];
}

int freed_blocks__init(struct freed_blocks *blocks)
{
	blocks->ring = mem_array__new(FREED_BLOCKS, sizeof(*blocks->ring));
	blocks->buckets = calloc(1U << BUCKET_BITS, sizeof(*blocks->buckets));
	return blocks->ring && blocks->buckets ? 0 : -ENOMEM;
}

void freed_blocks__exit(struct freed_blocks *blocks)
{
	mem_array__free(blocks->ring);
	zfree(&blocks->buckets);
}

struct heap_block *freed_blocks__add(struct freed_blocks *blocks, u32 image,
				     const struct heap_block *block, u64 died)
{
	unsigned int level = level_of(block->size);
	u32 *latest = bucket_of(blocks, image, level, block->start >> cell_bits(level));
	struct freed_block *freed = &blocks->ring[++blocks->nr % FREED_BLOCKS];

	__builtin_prefetch(freed + PREFETCH, /*rw=*/1);
	freed->block = *block;
	freed->died = died;
	freed->older = *latest;
	freed->image = image;
	*latest = blocks->nr;
	blocks->levels |= 1U << level;
	return &freed->block;
}

struct freed_block *freed_blocks__get(const struct freed_blocks *blocks, u64 number)
{
	return number && blocks->nr - number < FREED_BLOCKS ? &blocks->ring[number % FREED_BLOCKS]
							    : NULL;
}

bool freed_blocks__forgot(const struct freed_blocks *blocks, u64 time)
{
	return blocks->nr > FREED_BLOCKS &&
	       time < blocks->ring[(blocks->nr + 1) % FREED_BLOCKS].died;
}

static bool held(const struct freed_block *freed, u32 image, u64 address, u64 time)
{
	return freed->image == image && time < freed->died &&
	       heap_block__holds(&freed->block, address, time);
}

static struct freed_block *find_in_bucket(const struct freed_blocks *blocks, u32 latest, u32 image,
					  u64 address, u64 time)
{
	u64 number = blocks->nr - (u32)(blocks->nr - latest);
	struct freed_block *freed;

	while ((freed = freed_blocks__get(blocks, number)) && freed->died > time) {
		if (held(freed, image, address, time))
			return freed;
		number -= (u32)(number - freed->older - 1) + 1ULL;
	}
	return NULL;
}

/* An address that is used again and again has a long bucket, but each block a short life. */
static struct freed_block *find_soon_after(const struct freed_blocks *blocks, u32 image,
					   u64 address, u64 time)
{
	u64 first = blocks->nr + 1;

	for (u64 step = FREED_BLOCKS / 2; step; step /= 2) {
		struct freed_block *freed = freed_blocks__get(blocks, first - step);

		if (freed && freed->died > time)
			first -= step;
	}
	for (u64 number = first; number <= blocks->nr && number < first + SOON; number++) {
		struct freed_block *freed = freed_blocks__get(blocks, number);

		if (held(freed, image, address, time))
			return freed;
	}
	return NULL;
}

struct freed_block *freed_blocks__find(const struct freed_blocks *blocks, u32 image, u64 address,
				       u64 time)
{
	struct freed_block *freed = find_soon_after(blocks, image, address, time);

	for (u32 levels = blocks->levels; levels && !freed; levels &= levels - 1) {
		unsigned int level = __ffs(levels);
		u64 cell = address >> cell_bits(level);

		for (int back = 0; back < 2 && !freed; back++)
			freed = find_in_bucket(blocks, *bucket_of(blocks, image, level, cell--),
					       image, address, time);
	}
	return freed;
}
