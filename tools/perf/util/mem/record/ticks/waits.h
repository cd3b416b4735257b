/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_WAITS_H
#define __PERF_TICKS_WAITS_H

#include "util/mem/record/ticks/counts.h"
#include "util/mem/record/ticks/thread.h"

struct perf_sample;

/* What the waits of all threads have in common. */
struct tick_waits {
	const struct memsample_arch *arch;
	struct tick_counts *counts;
	int epoll;			/* wakes the recorder */
	bool by_cpu;			/* only some CPUs are recorded */
};

/*
 * A tick has picked @pick again. If that shows the pick to be wrong, the picker
 * learns so, and this returns how many ticks are to be placed anew.
 */
unsigned int tick_waits__take_back(struct tick_waits *waits, struct tick_thread *thread,
				   const struct tick_event *event, const struct tick_pick *pick);

/* Lets @ticks, of which @tick is the last, wait for @pick. */
int tick_waits__add(struct tick_waits *waits, struct tick_thread *thread, struct tick_event *event,
		    const struct tick_pick *pick, const struct perf_sample *tick,
		    unsigned int ticks);

/* Calls @fn for each hit since the last call, with the number of ticks that it stands for. */
typedef int (*tick_hit_fn)(struct tick_thread *thread, const struct tick_wait *wait,
			   const struct perf_event_header *hit, unsigned int ticks, void *priv);
int tick_waits__collect(struct tick_waits *waits, struct tick_thread *thread, tick_hit_fn fn,
			void *priv);

/* Gives the thread's breakpoints to the waits that are most likely to end. */
void tick_waits__set_breakpoints(struct tick_waits *waits, struct tick_thread *thread);

void tick_waits__drop(struct tick_waits *waits, struct tick_thread *thread, int skip);

#endif /* __PERF_TICKS_WAITS_H */
