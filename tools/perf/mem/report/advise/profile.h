/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_ADVISE_PROFILE_H
#define __PERF_MEM_ADVISE_PROFILE_H

#include "util/base/set.h"
#include "mem/report/advise/actions.h"

struct profile {
	u64 ticks;			/* all, in user mode */
	struct advise_spent *spent;	/* for each action */

	/* The rest is private. */
	const struct advise *advise;
	struct perf_evlist *events;
	struct mem_set processes, pending;
};

/* Once, before any profile is opened. */
void advise__sort_instructions(struct advise *advise);

/* Samples the programs that this thread starts from now on. Adds to @spent. */
int profile__open(struct profile *profile, const struct advise *advise, struct advise_spent *spent);
/* To be called 20 times a second. */
int profile__read(struct profile *profile);
/* The bytes on huge pages that the sampled processes have now. */
u64 profile__huge_bytes(const struct profile *profile);
void profile__close(struct profile *profile);

#endif /* __PERF_MEM_ADVISE_PROFILE_H */
