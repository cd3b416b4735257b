// SPDX-License-Identifier: GPL-2.0
/*
 * Samples keep coming back to the same instructions, and a walk down a tree of
 * symbols mispredicts every other step. So recent answers are remembered.
 */
#include <linux/hash.h>
#include <linux/rbtree.h>
#include "symbol-cache.h"
#include "util.h"

#define CACHE_BITS	12

static struct answer {
	struct rb_root_cached	*symbols;
	u64			addr;
	u64			generation;
	struct symbol		*sym;
} answers[1 << CACHE_BITS];

static u64 generation;

struct symbol *symbol_cache__find(struct rb_root_cached *symbols, u64 addr, symbols__find_fn *find)
{
	struct answer *answer = &answers[hash_64(addr + (uintptr_t)symbols, CACHE_BITS)];

	/* Data addresses seldom repeat, and mostly lie where there are no symbols. */
	if (!perf_singlethreaded || RB_EMPTY_ROOT(&symbols->rb_root))
		return find(symbols, addr);

	if (answer->symbols != symbols || answer->addr != addr || answer->generation != generation)
		*answer = (struct answer){ symbols, addr, generation, find(symbols, addr) };
	return answer->sym;
}

void symbol_cache__flush(void)
{
	__atomic_fetch_add(&generation, 1, __ATOMIC_RELAXED);
}
