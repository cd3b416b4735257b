// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/err.h>
#include "mem/base/set.h"

#define MIN_SLOTS	16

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

/* memcmp() would stall: it reads the key, just stored, in wider pieces than that was done. */
static bool has_key(const struct mem_set *set, const void *entry, const void *key)
{
	u64 difference = 0;

	for (u32 i = 0; i < set->key_size; i += sizeof(u64))
		difference |= mem_word(entry + i) ^ mem_word(key + i);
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

	slot = probe(set, key, mem_hash_key(key, set->key_size));
	return slot->number ? mem_set__entry(set, slot->number - 1) : NULL;
}

int mem_set__reserve(struct mem_set *set)
{
	u32 max = 2 * set->max ?: MIN_SLOTS / 2;
	void *entries;

	if (max > MEM_SET_MAX)
		return -E2BIG;

	entries = mem_array__grow(set->entries, max, set->entry_size);
	if (!entries)
		return -ENOMEM;
	set->entries = entries;
	set->max = max;
	return 0;
}

void *mem_set__append(struct mem_set *set, const void *key)
{
	void *entry = mem_set__extend(set);

	if (!IS_ERR(entry)) {
		memcpy(entry, key, set->key_size);
		memset(entry + set->key_size, 0, set->entry_size - set->key_size);
	}
	return entry;
}

void *mem_set__findnew_hashed(struct mem_set *set, const void *key, u32 hash)
{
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

void *mem_set__findnew(struct mem_set *set, const void *key)
{
	return mem_set__findnew_hashed(set, key, mem_hash_key(key, set->key_size));
}
