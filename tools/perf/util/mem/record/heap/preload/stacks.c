// SPDX-License-Identifier: GPL-2.0
/*
 * A walk is slow because each frame's rule waits for the frame before. But programs
 * allocate from the same few stacks again and again. So remember which words a walk
 * read, and what they held: if they hold the same, the walk would end the same, and
 * the CPU can compare them all at once.
 *
 * Many stacks end in one call of malloc(). The first word that differs picks the
 * next place to look, so the table works like a tree. A stack from an earlier season
 * gives way to any other, or those of the program's start would stay at the root.
 */
#include "ring.h"
#include "stacks.h"

#define KNOWN_BITS	12
#define SENT_BITS	13
#define MAX_TRIES	8
/* Words are compared in groups, and the last is repeated to fill its group. */
#define GROUP		4
#define MAX_WORDS	((MAX_STACK_READS + GROUP - 1) / GROUP * GROUP)

static struct known_stack {
	uint32_t version;		/* odd while a thread writes the rest */
	uint16_t nr_groups, season;
	uint64_t start;			/* see start_of(); 0 if this is unused */
	uint64_t fp;			/* 0 if it does not matter */
	uint64_t hash;
	struct word_group {
		uint64_t places;	/* 16 bits for each: how far above the stack pointer */
		uint64_t words[GROUP];
	} groups[MAX_WORDS / GROUP];
} __aligned(64) known[1 << KNOWN_BITS];

/* The hashes of stacks that perf record has been told. */
static uint64_t sent[1 << SENT_BITS];

#define LOAD(field)		__atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define STORE(field, value)	__atomic_store_n(&(field), value, __ATOMIC_RELEASE)

/* With the place in the page, words that were on one page then are on one page now. */
static uint64_t start_of(const struct frame *caller)
{
	return caller->pc ^ caller->sp << 52;
}

static struct known_stack *place_of(uint64_t key)
{
	return &known[key >> (64 - KNOWN_BITS)];
}

/* Returns the stack's hash, or else 0 with the word that differs in @other. */
static __always_inline uint64_t compare(struct known_stack *stack, const struct frame *caller,
					uint64_t *other)
{
	const uint64_t *sp = (uint64_t *)caller->sp;
	uint32_t version = LOAD(stack->version) & ~1U, nr = LOAD(stack->nr_groups);
	uint64_t hash = LOAD(stack->hash), fp = LOAD(stack->fp);

	*other = 0;
	if (LOAD(stack->start) != start_of(caller))
		return 0;
	if (fp && fp != caller->fp) {
		*other = caller->fp;
		return 0;
	}

	for (struct word_group *group = stack->groups; group < stack->groups + nr; group++) {
		uint64_t places = LOAD(group->places);

		/* Those of another stack could lead past the top of this one. */
		if (unlikely(LOAD(stack->version) != version))
			return 0;
#pragma GCC unroll 4
		for (int i = 0; i < GROUP; i++, places >>= 16) {
			if (unlikely(sp[(uint16_t)places] != group->words[i])) {
				*other = sp[(uint16_t)places];
				return 0;
			}
		}
	}
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return LOAD(stack->version) == version ? hash : 0;
}

static void remember(struct known_stack *stack, const struct frame *caller,
		     const struct walk *walk, uint64_t hash)
{
	uint32_t version = LOAD(stack->version) & ~1U;
	const uintptr_t *sp = (uintptr_t *)caller->sp;
	unsigned int nr_groups = (walk->nr_reads + GROUP - 1) / GROUP;
	bool fits = true;

	if (!__atomic_compare_exchange_n(&stack->version, &version, version + 1, false,
					 __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		return;

	for (unsigned int group = 0; group < nr_groups; group++) {
		uint64_t places = 0;

		for (unsigned int i = 0; i < GROUP; i++) {
			unsigned int read = group * GROUP + i;
			const uintptr_t *word;

			word = walk->reads[read < walk->nr_reads ? read : walk->nr_reads - 1];
			fits &= word - sp <= UINT16_MAX;
			places |= (uint64_t)(uint16_t)(word - sp) << 16 * i;
			STORE(stack->groups[group].words[i], *word);
		}
		STORE(stack->groups[group].places, places);
	}
	STORE(stack->nr_groups, nr_groups);
	STORE(stack->season, LOAD(writer.channel->season));
	STORE(stack->start, fits ? start_of(caller) : 0);
	STORE(stack->fp, walk->used_fp ? caller->fp : 0);
	STORE(stack->hash, hash);
	STORE(stack->version, version + 2);
}

static noinline uint64_t walk_stack(uint32_t image, const struct frame *caller,
				    struct known_stack *place)
{
	uint64_t args[HEAP_MESSAGE_MAX_ARGS], hash = 0, *told;
	struct walk walk;

	walk.pcs = args + 1;
	unwind(caller, &walk);
	for (unsigned int i = 0; i < walk.nr_pcs; i++) {
		hash = heap_hash(hash ^ walk.pcs[i]);
		hash ^= hash >> 32;
	}

	args[0] = hash;
	told = &sent[hash >> (64 - SENT_BITS)];
	if (LOAD(*told) != hash) {
		if (!ring__send(heap_message_head(image, 0, HEAP_MESSAGE_STACK, walk.nr_pcs + 1),
				args))
			return hash;
		STORE(*told, hash);
	}
	if (walk.repeatable)
		remember(place, caller, &walk, hash);
	return hash;
}

static uint64_t next_key(uint64_t key, uint64_t other)
{
	key += other;
	return heap_hash(key ^ key >> 32);
}

static noinline uint64_t search(uint32_t image, const struct frame *caller, uint64_t key,
				uint64_t other)
{
	uint16_t season = LOAD(writer.channel->season);
	struct known_stack *tried[MAX_TRIES];

	tried[0] = place_of(key);
	for (int i = 1; i < MAX_TRIES; i++) {
		uint64_t hash;

		if (!LOAD(tried[i - 1]->start) || LOAD(tried[i - 1]->season) != season)
			return walk_stack(image, caller, tried[i - 1]);
		key = next_key(key, other);
		tried[i] = place_of(key);
		hash = compare(tried[i], caller, &other);
		if (hash)
			return hash;
	}
	return walk_stack(image, caller, tried[(heap_hash(ring__now()) >> 32) % MAX_TRIES]);
}

uint64_t stacks__identify(uint32_t image, const struct frame *caller)
{
	uint64_t key = next_key(start_of(caller), 0), other;

	return compare(place_of(key), caller, &other) ?: search(image, caller, key, other);
}

void stacks__forget(void)
{
	unwind__forget();
	for (size_t i = 0; i < 1 << KNOWN_BITS; i++) {
		if (LOAD(known[i].start))
			STORE(known[i].start, 0);
	}
	for (size_t i = 0; i < 1 << SENT_BITS; i++) {
		if (LOAD(sent[i]))
			STORE(sent[i], 0);
	}
}
