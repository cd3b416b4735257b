/* SPDX-License-Identifier: GPL-2.0 */
/* The nearest callers of samples, each list kept once. */
#ifndef __PERF_MEM_NAMES_CHAINS_H
#define __PERF_MEM_NAMES_CHAINS_H

#include "mem/resolve/code/code.h"
#include "mem/resolve/names/spot.h"

/* Enough to get out of a lock_guard in unoptimised code. */
#define MAX_CALLERS	8

/* Return addresses in user code, innermost first, up to one without a mapping. */
struct chain {
	struct chain_frame {
		struct mem_mapping *code;
		u64 ip;
	} frames[MAX_CALLERS];
};

struct chains {
	struct mem_set set;
};

void chains__init(struct chains *chains);
void chains__exit(struct chains *chains);
/* Returns an id, or 0 if there are no callers. */
u32 chains__add(struct chains *chains, struct codes *codes, const struct mem_access *access,
		mem_code_fn code_at, void *priv);
const struct chain *chains__find(const struct chains *chains, u32 id);

#endif /* __PERF_MEM_NAMES_CHAINS_H */
