/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_ADVISE_ESTIMATE_H
#define __PERF_MEM_ADVISE_ESTIMATE_H

#include "mem/report/advise/actions.h"

#define ADVISE_MAX_ROUNDS	30

/* One run, in seconds. */
struct advise_timing {
	double elapsed, cpu, system;
	double idle, others;		/* the rest of our CPUs' time */
	u64 huge_bytes;
	struct advise_spent *spent;	/* for each action */
};

/* In each round, the command ran as it is, and right before or after that in the trial. */
struct advise_rounds {
	const struct advise_timing *plain, *trial;
	unsigned int nr;
};

/* Sets an action's gain, or why it has none. Returns whether more rounds would change little. */
bool advise__estimate(struct advise *advise, size_t index, const struct advise_rounds *rounds);
/* Gives up on a sharing, as the program spun in @trial. */
void advise__note_spin(struct advise *advise, size_t index, const struct advise_timing *trial);

#endif /* __PERF_MEM_ADVISE_ESTIMATE_H */
