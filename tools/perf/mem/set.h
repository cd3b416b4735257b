/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An array of entries with a hash index, for aggregates of millions of keys.
 * util/hashmap.h would cost an allocation and two more cache misses for each.
 */
#ifndef __PERF_MEM_SET_H
#define __PERF_MEM_SET_H

#include <stddef.h>
#include <linux/bits.h>
#include <linux/types.h>
#include "array.h"

#define MEM_SET_MAX	((u32)BIT(28))

struct mem_set {
	void *entries;		/* in order of insertion; moves as it grows */
	u32 nr, max, nr_indexed;
	u32 entry_size, key_size;
	u32 mask;
	struct mem_slot *slots;
};

/* An entry starts with its key: a multiple of 8 bytes, with no padding. */
void mem_set__init(struct mem_set *set, size_t entry_size, size_t key_size);
void mem_set__exit(struct mem_set *set);

/*
 * Returns the entry for @key, zeroed past the key if it is new, and valid until
 * the next insertion; or ERR_PTR() of -ENOMEM, or of -E2BIG past MEM_SET_MAX.
 */
void *mem_set__findnew(struct mem_set *set, const void *key);
void *mem_set__find(const struct mem_set *set, const void *key);
/* Like mem_set__findnew() of a new key, but far cheaper, as no look-up will find it. */
void *mem_set__append(struct mem_set *set, const void *key);
/* Starts the cache miss that a look-up of @key will take. */
void mem_set__prefetch(const struct mem_set *set, const void *key);
/* Some time after that, starts the second one. */
void mem_set__prefetch_entry(const struct mem_set *set, const void *key);
/* Frees the index. The entries stay, and may then be sorted. */
void mem_set__seal(struct mem_set *set);

static inline void *mem_set__entry(const struct mem_set *set, u32 index)
{
	return set->entries + (size_t)index * set->entry_size;
}

static inline u64 mem_hash(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ (hash >> 32);
}

#endif /* __PERF_MEM_SET_H */
