/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SYMBOL_CACHE_H
#define __PERF_SYMBOL_CACHE_H

#include <linux/types.h>

struct rb_root_cached;
struct symbol;

typedef struct symbol *symbols__find_fn(struct rb_root_cached *symbols, u64 addr);

/* Returns what @find does, and calls it only if the answer is not remembered. */
struct symbol *symbol_cache__find(struct rb_root_cached *symbols, u64 addr, symbols__find_fn *find);

/* For whoever adds, resizes or frees a symbol. */
void symbol_cache__flush(void);

#endif /* __PERF_SYMBOL_CACHE_H */
