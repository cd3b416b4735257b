// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/err.h>
#include "set.h"

#define MIN_SLOTS	16

/* With the hash here, neither a collision nor growth has to touch an entry. */
struct mem_slot {
	u32 hash;
	u32 number;	/* the entry's index plus 1; 0 in a free slot */
};

void mem_set__init(struct mem_set *set, size_t entry_size, size_t key_size)
{
	*set = (struct mem_set){ .entry_size = entry_size, .key_size = key_size };
}

void mem_set__seal(struct mem_set *set)
{
	mem_array__free(set->slots);
	set->slots = NULL;
}

void mem_set__exit(struct mem_set *set)
{
	mem_set__seal(set);
	mem_array__free(set->entries);
	mem_set__init(set, set->entry_size, set->key_size);
}

static u64 word_at(const void *bytes)
{
	u64 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

static u32 hash_key(const struct mem_set *set, const void *key)
{
	u64 hash = 0;

	for (u32 i = 0; i < set->key_size; i += sizeof(u64))
		hash = mem_hash(hash, word_at(key + i));
	return hash;
}

/* memcmp() would stall: it reads the key, just stored, in wider pieces than that was done. */
static bool has_key(const struct mem_set *set, const void *entry, const void *key)
{
	u64 difference = 0;

	for (u32 i = 0; i < set->key_size; i += sizeof(u64))
		difference |= word_at(entry + i) ^ word_at(key + i);
	return !difference;
}

/* The slot that has @key, or the free one where it belongs. */
static struct mem_slot *probe(const struct mem_set *set, const void *key, u32 hash)
{
	for (u32 i = hash; ; i++) {
		struct mem_slot *slot = &set->slots[i & set->mask];

		if (!slot->number ||
		    (slot->hash == hash &&
		     has_key(set, mem_set__entry(set, slot->number - 1), key)))
			return slot;
	}
}

static int grow(struct mem_set *set)
{
	u32 old_size = set->slots ? set->mask + 1 : 0;
	u32 size = old_size ? 2 * old_size : MIN_SLOTS;
	struct mem_slot *slots;

	slots = mem_array__new(size, sizeof(*slots));
	if (!slots)
		return -ENOMEM;

	for (u32 i = 0; i < old_size; i++) {
		u32 j = set->slots[i].hash;

		if (!set->slots[i].number)
			continue;
		while (slots[j & (size - 1)].number)
			j++;
		slots[j & (size - 1)] = set->slots[i];
	}
	mem_array__free(set->slots);
	set->slots = slots;
	set->mask = size - 1;
	return 0;
}

void *mem_set__find(const struct mem_set *set, const void *key)
{
	struct mem_slot *slot;

	if (!set->slots)
		return NULL;

	slot = probe(set, key, hash_key(set, key));
	return slot->number ? mem_set__entry(set, slot->number - 1) : NULL;
}

void *mem_set__append(struct mem_set *set, const void *key)
{
	void *entry;

	if (set->nr >= MEM_SET_MAX)
		return ERR_PTR(-E2BIG);

	if (set->nr == set->max) {
		u32 max = 2 * set->max ?: MIN_SLOTS / 2;
		void *entries = mem_array__grow(set->entries, max, set->entry_size);

		if (!entries)
			return ERR_PTR(-ENOMEM);
		set->entries = entries;
		set->max = max;
	}

	entry = mem_set__entry(set, set->nr++);
	memcpy(entry, key, set->key_size);
	memset(entry + set->key_size, 0, set->entry_size - set->key_size);
	return entry;
}

void *mem_set__findnew(struct mem_set *set, const void *key)
{
	u32 hash = hash_key(set, key);
	struct mem_slot *slot = set->slots ? probe(set, key, hash) : NULL;
	void *entry;

	if (slot && slot->number)
		return mem_set__entry(set, slot->number - 1);

	if (!slot || set->nr_indexed > set->mask / 2) {
		int err = grow(set);

		if (err)
			return ERR_PTR(err);
		slot = probe(set, key, hash);
	}

	entry = mem_set__append(set, key);
	if (!IS_ERR(entry)) {
		*slot = (struct mem_slot){ .hash = hash, .number = set->nr };
		set->nr_indexed++;
	}
	return entry;
}

void mem_set__prefetch(const struct mem_set *set, const void *key)
{
	if (set->slots)
		__builtin_prefetch(&set->slots[hash_key(set, key) & set->mask]);
}

void mem_set__prefetch_entry(const struct mem_set *set, const void *key)
{
	u32 hash = hash_key(set, key);
	const struct mem_slot *slot = set->slots ? &set->slots[hash & set->mask] : NULL;

	if (slot && slot->number && slot->hash == hash)
		__builtin_prefetch(mem_set__entry(set, slot->number - 1));
}
