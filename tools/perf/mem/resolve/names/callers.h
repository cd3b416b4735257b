/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_NAMES_CALLERS_H
#define __PERF_MEM_NAMES_CALLERS_H

#include "mem/resolve/names/chains.h"

/* The call by which the user's own code came to a library's. */
struct caller {
	struct code *code;
	u64 function;		/* an address in it */
	u64 end;		/* of the call; 0 if it is not known which */
};

bool caller__find(struct caller *caller, struct codes *codes, const struct chain *chain,
		  const struct mem_spot *spot);

#endif /* __PERF_MEM_NAMES_CALLERS_H */
