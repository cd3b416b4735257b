// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include "util/base/set.h"

#define MIN_ENTRIES	8

void mem_set__init(struct mem_set *set, size_t entry_size, size_t key_size)
{
	*set = (struct mem_set){ .entry_size = entry_size, .key_size = key_size };
}

void mem_set__seal(struct mem_set *set)
{
	mem_index__exit(&set->index);
}

void mem_set__exit(struct mem_set *set)
{
	mem_set__seal(set);
	mem_array__free(set->entries);
	mem_set__init(set, set->entry_size, set->key_size);
}

/* memcmp() would stall: it loads the key in wider pieces than it was just stored in. */
static bool has_key(const struct mem_set *set, const void *entry, const void *key)
{
	u64 difference = 0;

	for (u32 i = 0; i < set->key_size; i += sizeof(u64))
		difference |= mem_word(entry + i) ^ mem_word(key + i);
	return !difference;
}

static inline void *find(const struct mem_set *set, const void *key, u32 hash)
{
	const struct mem_slot *slot;

	if (!set->index.slots)
		return NULL;

	for (u32 i = hash; (slot = mem_index__slot(&set->index, i))->number; i++) {
		if (slot->hash == hash && has_key(set, mem_set__entry(set, slot->number - 1), key))
			return mem_set__entry(set, slot->number - 1);
	}
	return NULL;
}

void *mem_set__find(const struct mem_set *set, const void *key)
{
	return find(set, key, mem_hash_key(key, set->key_size));
}

int mem_set__reserve(struct mem_set *set)
{
	u32 max = 2 * set->max ?: MIN_ENTRIES;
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
	void *entry = find(set, key, hash);

	if (entry)
		return entry;
	if (set->index.nr >= (set->index.mask + 1) / 2 && mem_index__grow(&set->index))
		return ERR_PTR(-ENOMEM);

	entry = mem_set__append(set, key);
	if (!IS_ERR(entry))
		mem_index__add(&set->index, hash, set->nr);
	return entry;
}

void *mem_set__findnew(struct mem_set *set, const void *key)
{
	return mem_set__findnew_hashed(set, key, mem_hash_key(key, set->key_size));
}

struct mem_kept *mem_kept__findnew(struct mem_set *set, u64 key)
{
	struct mem_kept *kept;

	if (!set->entry_size)
		mem_set__init(set, sizeof(*kept), sizeof(key));
	kept = mem_set__findnew(set, &key);
	return IS_ERR(kept) ? NULL : kept;
}

struct mem_kept *mem_kept__text(struct mem_set *set, const char *text)
{
	/* Of two texts with one hash, the second takes the next key. */
	for (u64 key = mem_hash_text(0, text);; key++) {
		struct mem_kept *kept = mem_kept__findnew(set, key);

		if (kept && !kept->data)
			kept->data = strdup(text);
		if (!kept || !kept->data)
			return NULL;
		if (!strcmp(kept->data, text))
			return kept;
	}
}

char *mem_kept__printf(struct mem_set *set, const char *format, ...)
{
	struct mem_kept *kept;
	char text[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	kept = mem_kept__text(set, text);
	return kept ? kept->data : NULL;
}

void *mem_kept__data(const struct mem_set *set, u64 key)
{
	struct mem_kept *kept = mem_set__find(set, &key);

	return kept ? kept->data : NULL;
}

void mem_kept__exit(struct mem_set *set)
{
	for (u32 i = 0; i < set->nr; i++)
		free(((struct mem_kept *)set->entries)[i].data);
	mem_set__exit(set);
}
