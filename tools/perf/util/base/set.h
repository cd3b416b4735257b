/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An array of entries with a hash index, for aggregates of millions of keys.
 * util/hashmap.h would cost an allocation and two more cache misses for each.
 */
#ifndef __PERF_MEM_SET_H
#define __PERF_MEM_SET_H

#include <stddef.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/err.h>
#include <linux/types.h>
#include "util/base/array.h"
#include "util/base/index.h"

#define MEM_SET_MAX	((u32)BIT(28))

struct mem_set {
	void *entries;		/* in order of insertion; moves as it grows */
	u32 nr, max;
	u32 entry_size, key_size;
	struct mem_index index;
};

/* An entry starts with its key: a multiple of 8 bytes, with no padding. */
void mem_set__init(struct mem_set *set, size_t entry_size, size_t key_size);
void mem_set__exit(struct mem_set *set);

/*
 * Returns the entry for @key, zeroed past the key if it is new, and valid until
 * the next insertion; or ERR_PTR() of -ENOMEM, or of -E2BIG past MEM_SET_MAX.
 */
void *mem_set__findnew(struct mem_set *set, const void *key);
/* @hash is mem_hash_key() of @key. */
void *mem_set__findnew_hashed(struct mem_set *set, const void *key, u32 hash);
void *mem_set__find(const struct mem_set *set, const void *key);
/* Like mem_set__findnew() of a new key, but far cheaper, as no look-up will find it. */
void *mem_set__append(struct mem_set *set, const void *key);
/* Doubles the room for entries. */
int mem_set__reserve(struct mem_set *set);
/* Frees the index. The entries stay, and may then be sorted. */
void mem_set__seal(struct mem_set *set);

static inline void *mem_set__entry(const struct mem_set *set, u32 index)
{
	return set->entries + (size_t)index * set->entry_size;
}

static inline u32 mem_set__index(const struct mem_set *set, const void *entry)
{
	return (entry - set->entries) / set->entry_size;
}

/* Like mem_set__append(), but the caller fills in all of the entry. */
static inline void *mem_set__extend(struct mem_set *set)
{
	int err = set->nr == set->max ? mem_set__reserve(set) : 0;

	return err ? ERR_PTR(err) : mem_set__entry(set, set->nr++);
}

/* Prefetches the slot that a look-up of @hash will read. */
static __always_inline void mem_set__prefetch(const struct mem_set *set, u32 hash)
{
	if (set->index.slots)
		__builtin_prefetch(mem_index__slot(&set->index, hash));
}

/* Once that slot has arrived, prefetches its entry. A wrong guess costs less than a branch. */
static __always_inline void mem_set__prefetch_entry(const struct mem_set *set, u32 hash)
{
	if (set->index.slots) {
		bool collided = mem_index__slot(&set->index, hash)->hash != hash;
		u32 number = mem_index__slot(&set->index, hash + collided)->number;

		__builtin_prefetch(mem_set__entry(set, number - !!number));
	}
}

static inline u64 mem_word(const void *bytes)
{
	u64 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

static inline u64 mem_hash(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ (hash >> 32);
}

static inline u32 mem_hash_key(const void *key, size_t size)
{
	u64 hash = 0;

	for (size_t i = 0; i < size; i += sizeof(u64))
		hash = mem_hash(hash, mem_word(key + i));
	return hash;
}

static inline u64 mem_hash_text(u64 hash, const char *text)
{
	do {
		hash = mem_hash(hash, (u8)*text + 1);
	} while (*text++);
	return hash;
}

/* The entry of a set from numbers to pointers. Such a set may start zeroed. */
struct mem_kept {
	u64 key;
	void *data;
};

/* These three return NULL if memory runs out. */
struct mem_kept *mem_kept__findnew(struct mem_set *set, u64 key);
/* For a set of texts, which has one copy of each. So equal texts are one pointer. */
struct mem_kept *mem_kept__text(struct mem_set *set, const char *text);
__printf(2, 3) char *mem_kept__printf(struct mem_set *set, const char *format, ...);
/* NULL if @key has none. */
void *mem_kept__data(const struct mem_set *set, u64 key);
/* In place of mem_set__exit(), if the set owns its data. */
void mem_kept__exit(struct mem_set *set);

#endif /* __PERF_MEM_SET_H */
