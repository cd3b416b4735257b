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
#include <linux/list.h>
#include <linux/zalloc.h>
#include "util/mem/record/heap/preload/channel.h"
#include "util/mem/record/heap/blocks.h"

#define FIRST_CELL_BITS		7
#define LEVEL_BITS		4
#define NR_LEVELS		14
#define FIRST_BITS		6
#define FREED_BLOCKS		(512U * 1024)
#define FREED_BUCKET_BITS	16

struct live_bucket {
	struct live_block *by_start;
	struct hlist_head by_cell;
};

static unsigned int cell_bits(unsigned int level)
{
	return FIRST_CELL_BITS + level * LEVEL_BITS;
}

static unsigned int level_of(u64 size)
{
	unsigned int level = 0;

	while (level < NR_LEVELS - 1 && size > 1ULL << cell_bits(level))
		level++;
	return level;
}

/* Neighbours get neighbouring buckets: programs allocate and free in runs. */
static size_t bucket_of(u64 position, u64 salt, unsigned int bits)
{
	u64 run = heap_hash((position >> 4) ^ salt << 48) >> (64 - bits);

	return (run + (position & 15)) & ((1ULL << bits) - 1);
}

static bool holds(const struct heap_block *block, u64 address, u64 time)
{
	return address - block->start < block->size && block->born < time;
}

static struct live_block **by_start(const struct live_blocks *blocks, u64 start)
{
	return &blocks->buckets[bucket_of(start >> 4, 0, blocks->bits)].by_start;
}

static struct hlist_head *by_cell(const struct live_blocks *blocks, unsigned int level, u64 cell)
{
	return &blocks->buckets[bucket_of(cell, level, blocks->bits)].by_cell;
}

static void link_block(struct live_blocks *blocks, struct live_block *live)
{
	struct live_block **first = by_start(blocks, live->block.start);
	unsigned int level = level_of(live->block.size);

	live->same_start = *first;
	*first = live;
	hlist_add_head(&live->nearby,
		       by_cell(blocks, level, live->block.start >> cell_bits(level)));
	blocks->levels |= 1U << level;
}

static size_t nr_buckets(const struct live_blocks *blocks)
{
	return blocks->buckets ? (size_t)1 << blocks->bits : 0;
}

static bool grow(struct live_blocks *blocks)
{
	struct live_blocks bigger = {
		.bits	= blocks->buckets ? blocks->bits + 2 : FIRST_BITS,
		.nr	= blocks->nr,
	};

	bigger.buckets = calloc((size_t)1 << bigger.bits, sizeof(*bigger.buckets));
	if (!bigger.buckets)
		return false;

	for (size_t i = 0; i < nr_buckets(blocks); i++) {
		struct live_block *live, *next;

		for (live = blocks->buckets[i].by_start; live; live = next) {
			next = live->same_start;
			link_block(&bigger, live);
		}
	}
	free(blocks->buckets);
	*blocks = bigger;
	return true;
}

bool live_blocks__add(struct live_blocks *blocks, const struct heap_block *block)
{
	struct live_block *live;

	if (blocks->nr >= nr_buckets(blocks) && !grow(blocks))
		return false;

	live = malloc(sizeof(*live));
	if (!live)
		return false;
	live->block = *block;
	link_block(blocks, live);
	blocks->nr++;
	return true;
}

static struct live_block **link_to(const struct live_blocks *blocks, u64 start)
{
	struct live_block **link;

	if (!blocks->nr)
		return NULL;

	for (link = by_start(blocks, start); *link; link = &(*link)->same_start) {
		if ((*link)->block.start == start)
			return link;
	}
	return NULL;
}

bool live_blocks__remove(struct live_blocks *blocks, u64 start, struct heap_block *block)
{
	struct live_block **link = link_to(blocks, start), *live;

	if (!link)
		return false;

	live = *link;
	*link = live->same_start;
	hlist_del(&live->nearby);
	blocks->nr--;
	*block = live->block;
	free(live);
	return true;
}

struct heap_block *live_blocks__at(const struct live_blocks *blocks, u64 start)
{
	struct live_block **link = link_to(blocks, start);

	return link ? &(*link)->block : NULL;
}

struct heap_block *live_blocks__find(const struct live_blocks *blocks, u64 address, u64 time)
{
	struct heap_block *found = NULL;

	for (u32 levels = blocks->levels; levels; levels &= levels - 1) {
		unsigned int level = __ffs(levels);
		u64 cell = address >> cell_bits(level);
		struct live_block *live;

		for (int back = 0; back < 2; back++) {
			hlist_for_each_entry(live, by_cell(blocks, level, cell - back), nearby) {
				if (holds(&live->block, address, time) &&
				    (!found || live->block.born > found->born))
					found = &live->block;
			}
		}
	}
	return found;
}

void live_blocks__for_each(const struct live_blocks *blocks,
			   void (*fn)(const struct heap_block *block, void *priv), void *priv)
{
	for (size_t i = 0; i < nr_buckets(blocks); i++) {
		for (struct live_block *live = blocks->buckets[i].by_start; live;
		     live = live->same_start)
			fn(&live->block, priv);
	}
}

void live_blocks__exit(struct live_blocks *blocks)
{
	for (size_t i = 0; i < nr_buckets(blocks); i++) {
		struct live_block *live, *next;

		for (live = blocks->buckets[i].by_start; live; live = next) {
			next = live->same_start;
			free(live);
		}
	}
	free(blocks->buckets);
	*blocks = (struct live_blocks){};
}

int freed_blocks__init(struct freed_blocks *blocks)
{
	blocks->ring = calloc(FREED_BLOCKS, sizeof(*blocks->ring));
	blocks->buckets = calloc(1U << FREED_BUCKET_BITS, sizeof(*blocks->buckets));
	return blocks->ring && blocks->buckets ? 0 : -ENOMEM;
}

void freed_blocks__exit(struct freed_blocks *blocks)
{
	zfree(&blocks->ring);
	zfree(&blocks->buckets);
}

static u64 *freed_bucket(const struct freed_blocks *blocks, u32 image, unsigned int level, u64 cell)
{
	return &blocks->buckets[bucket_of(cell, image * NR_LEVELS + level, FREED_BUCKET_BITS)];
}

void freed_blocks__add(struct freed_blocks *blocks, u32 image, const struct heap_block *block,
		       u64 died)
{
	unsigned int level = level_of(block->size);
	u64 *latest = freed_bucket(blocks, image, level, block->start >> cell_bits(level));
	struct freed_block *freed = &blocks->ring[++blocks->nr % FREED_BLOCKS];

	blocks->forgotten = freed->died;
	*freed = (struct freed_block){ *block, died, *latest, image };
	*latest = blocks->nr;
	blocks->levels |= 1U << level;
}

struct freed_block *freed_blocks__get(const struct freed_blocks *blocks, u64 number)
{
	return number && blocks->nr - number < FREED_BLOCKS ? &blocks->ring[number % FREED_BLOCKS]
							    : NULL;
}

struct freed_block *freed_blocks__find(const struct freed_blocks *blocks, u32 image, u64 address,
				       u64 time)
{
	for (u32 levels = blocks->levels; levels; levels &= levels - 1) {
		unsigned int level = __ffs(levels);
		u64 cell = address >> cell_bits(level);

		for (int back = 0; back < 2; back++) {
			u64 number = *freed_bucket(blocks, image, level, cell - back);
			struct freed_block *freed;

			while ((freed = freed_blocks__get(blocks, number)) && freed->died > time) {
				if (freed->image == image && holds(&freed->block, address, time))
					return freed;
				number = freed->older;
			}
		}
	}
	return NULL;
}
