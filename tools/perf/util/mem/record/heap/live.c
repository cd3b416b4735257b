// SPDX-License-Identifier: GPL-2.0
/*
 * A tree like a page table, whose last level has a list of the blocks that start in
 * each 128 bytes. So what is close together for the allocator is close together here.
 *
 * As with a page table, a child shares its parent's nodes, and whoever changes one
 * first copies it. No node is empty, so the nearest block is never far to seek.
 */
#include <stdlib.h>
#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/sizes.h>
#include "util/base/array.h"
#include "util/mem/record/heap/live.h"
#include "util/mem/record/heap/preload/channel.h"

#define LIST_BITS	7
#define NODE_BITS	8
#define NR_SLOTS	((int)BIT(NODE_BITS))
#define TOP_LEVEL	5
#define REGION_BITS	(LIST_BITS + NODE_BITS)
#define LAST_ADDRESS	((1ULL << (REGION_BITS + TOP_LEVEL * NODE_BITS)) - 1)
/* With the header of its array, one huge page */
#define CHUNK_SIZE	(SZ_2M - 64)
/* Enough for about 15 million small blocks */
#define MAX_POOL_SIZE	SZ_1G

struct live_spare {
	struct live_spare *next;
};

struct live_block {
	struct live_block *next;
	struct heap_block block;
} __aligned(64);

/* A spare one has nothing in its slots. */
struct live_node {
	union {
		struct live_spare spare;
		struct {
			u32 users;
			u32 nr;		/* of the nodes or blocks right below it */
		};
	};
	union {
		struct live_node *nodes[NR_SLOTS];
		struct live_block *lists[NR_SLOTS];	/* at level 0 */
	};
	/* The start_bit() of all in each list, which saves walking it to add one */
	u16 starts[NR_SLOTS];
};

static void give_back(struct live_spare **spares, void *item)
{
	struct live_spare *spare = item;

	spare->next = *spares;
	*spares = spare;
}

static noinline bool refill(struct live_pool *pool, struct live_spare **spares, size_t size)
{
	void *chunk = mem_array__new(1, CHUNK_SIZE);

	if (!chunk) {
		pool->failed = true;
		return false;
	}
	pool->size += CHUNK_SIZE;
	give_back(&pool->chunks, chunk);
	for (size_t i = CHUNK_SIZE / size - 1; i; i--)
		give_back(spares, chunk + i * size);
	return true;
}

static __always_inline void *take(struct live_pool *pool, struct live_spare **spares, size_t size)
{
	struct live_spare *spare;

	if (unlikely(!*spares) && !refill(pool, spares, size))
		return NULL;
	spare = *spares;
	*spares = spare->next;
	return spare;
}

static unsigned int slot_of(u64 address, int level)
{
	return (address >> (LIST_BITS + level * NODE_BITS)) % NR_SLOTS;
}

/* No allocator has two blocks in 8 bytes. */
static u16 start_bit(u64 start)
{
	return 1 << (start / 8 % 16);
}

static void copy_list(struct live_pool *pool, struct live_node *node, unsigned int slot,
		      const struct live_block *from)
{
	for (; from; from = from->next) {
		struct live_block *copy = take(pool, &pool->blocks, sizeof(*copy));

		if (!copy)
			return;
		*copy = (struct live_block){ node->lists[slot], from->block };
		node->lists[slot] = copy;
		node->starts[slot] |= start_bit(copy->block.start);
		node->nr++;
	}
}

/* Puts a node at @link that no other image has: a copy of the one there, if any. */
static noinline struct live_node *make_own(struct live_pool *pool, struct live_node **link,
					   int level)
{
	struct live_node *shared = *link, *node = take(pool, &pool->nodes, sizeof(*node));

	if (!node)
		return NULL;
	node->users = 1;
	node->nr = 0;
	*link = node;
	if (!shared)
		return node;

	shared->users--;
	for (int slot = 0; slot < NR_SLOTS; slot++) {
		if (!level) {
			copy_list(pool, node, slot, shared->lists[slot]);
		} else if (shared->nodes[slot]) {
			node->nodes[slot] = shared->nodes[slot];
			node->nodes[slot]->users++;
			node->nr++;
		}
	}
	return node;
}

static struct live_shortcut *shortcut_of(const struct live_blocks *blocks, u64 address)
{
	return &blocks->pool->shortcuts[heap_hash((address >> REGION_BITS) ^ blocks->owner << 32) >>
					(64 - LIVE_SHORTCUT_BITS)];
}

static bool leads_to(const struct live_shortcut *shortcut, const struct live_blocks *blocks,
		     u64 address)
{
	return shortcut->region == address >> REGION_BITS && shortcut->owner == blocks->owner;
}

void live_blocks__init(struct live_blocks *blocks, struct live_pool *pool)
{
	*blocks = (struct live_blocks){ .pool = pool, .owner = ++pool->nr_owners };
}

static noinline struct live_node *own_path(struct live_blocks *blocks, u64 address, bool add)
{
	struct live_node **link = &blocks->root, *above = NULL;

	if (address > LAST_ADDRESS)
		return NULL;

	for (int level = TOP_LEVEL; level >= 0; level--) {
		struct live_node *node = *link;

		if (!node && !add)
			return NULL;
		if (!node && above)
			above->nr++;
		if (!node || node->users > 1)
			node = make_own(blocks->pool, link, level);
		if (!node)
			return NULL;
		above = node;
		link = &node->nodes[slot_of(address, level)];
	}
	*shortcut_of(blocks, address) = (struct live_shortcut){
		blocks->owner, address >> REGION_BITS, above
	};
	return above;
}

/* The node of level 0 for @address, ready to be changed. */
static __always_inline struct live_node *own_node(struct live_blocks *blocks, u64 address, bool add)
{
	const struct live_shortcut *shortcut = shortcut_of(blocks, address);

	if (likely(leads_to(shortcut, blocks, address)))
		return shortcut->node;
	return own_path(blocks, address, add);
}

/* There has to be such a block. */
static struct live_block **link_to(struct live_node *node, u64 start)
{
	struct live_block **link = &node->lists[slot_of(start, 0)];

	while ((*link)->block.start / 8 != start / 8)
		link = &(*link)->next;
	return link;
}

static bool is_full(const struct live_pool *pool)
{
	return pool->size >= MAX_POOL_SIZE && !(pool->blocks && pool->nodes);
}

struct heap_block *live_blocks__place(struct live_blocks *blocks, u64 start, bool *is_new)
{
	struct live_pool *pool = blocks->pool;
	struct live_node *node = is_full(pool) ? NULL : own_node(blocks, start, true);
	unsigned int slot = slot_of(start, 0);
	struct live_block *live;

	if (!node)
		return NULL;

	*is_new = !(node->starts[slot] & start_bit(start));
	if (unlikely(!*is_new))
		return &(*link_to(node, start))->block;

	live = take(pool, &pool->blocks, sizeof(*live));
	if (!live)
		return NULL;
	live->next = node->lists[slot];
	node->lists[slot] = live;
	node->starts[slot] |= start_bit(start);
	node->nr++;
	return &live->block;
}

/* Takes out the nodes on the way to @address that are empty. Returns whether *@link was. */
static noinline bool prune(struct live_pool *pool, struct live_node **link, int level, u64 address)
{
	struct live_node *node = *link;

	if (level && prune(pool, &node->nodes[slot_of(address, level)], level - 1, address))
		node->nr--;
	if (node->nr)
		return false;
	give_back(&pool->nodes, node);
	*link = NULL;
	return true;
}

const struct heap_block *live_blocks__remove(struct live_blocks *blocks, u64 start)
{
	struct live_node *node = own_node(blocks, start, false);
	struct live_block **link, *live;

	if (!node || !(node->starts[slot_of(start, 0)] & start_bit(start)))
		return NULL;

	link = link_to(node, start);
	live = *link;
	*link = live->next;
	give_back(&blocks->pool->blocks, live);
	node->starts[slot_of(start, 0)] &= ~start_bit(start);
	if (unlikely(!--node->nr)) {
		shortcut_of(blocks, start)->owner = 0;
		prune(blocks->pool, &blocks->root, TOP_LEVEL, start);
	}
	return &live->block;
}

void live_blocks__prefetch(const struct live_blocks *blocks, u64 start)
{
	const struct live_shortcut *shortcut = shortcut_of(blocks, start);

	if (leads_to(shortcut, blocks, start))
		__builtin_prefetch(shortcut->node->lists[slot_of(start, 0)] ?: (void *)shortcut);
}

static struct heap_block *last_in_list(struct live_block *live, u64 address)
{
	struct heap_block *last = NULL;

	for (; live; live = live->next) {
		if (live->block.start <= address && (!last || live->block.start > last->start))
			last = &live->block;
	}
	return last;
}

static struct heap_block *last_in_node(const struct live_node *node, int level, u64 address)
{
	struct heap_block *last = NULL;

	for (int slot = slot_of(address, level); !last && slot >= 0; slot--) {
		if (node->nodes[slot])
			last = level ? last_in_node(node->nodes[slot], level - 1, address) :
				       last_in_list(node->lists[slot], address);
		/* All of the earlier slots are below it. */
		address = LAST_ADDRESS;
	}
	return last;
}

struct heap_block *live_blocks__below(const struct live_blocks *blocks, u64 address)
{
	if (!blocks->root || address > LAST_ADDRESS)
		return NULL;
	return last_in_node(blocks->root, TOP_LEVEL, address);
}

void live_blocks__inherit(struct live_blocks *child, struct live_blocks *parent)
{
	parent->owner = ++parent->pool->nr_owners;
	child->root = parent->root;
	if (child->root)
		child->root->users++;
}

static void put_node(struct live_pool *pool, struct live_node *node, int level)
{
	if (!node || --node->users)
		return;

	for (int slot = 0; slot < NR_SLOTS; slot++) {
		struct live_block *live, *next;

		if (level)
			put_node(pool, node->nodes[slot], level - 1);
		for (live = level ? NULL : node->lists[slot]; live; live = next) {
			next = live->next;
			give_back(&pool->blocks, live);
		}
		node->nodes[slot] = NULL;
		node->starts[slot] = 0;
	}
	give_back(&pool->nodes, node);
}

void live_blocks__exit(struct live_blocks *blocks)
{
	put_node(blocks->pool, blocks->root, TOP_LEVEL);
	blocks->root = NULL;
}

void live_pool__exit(struct live_pool *pool)
{
	while (pool->chunks)
		mem_array__free(take(pool, &pool->chunks, 0));
}
