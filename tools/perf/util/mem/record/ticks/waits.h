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
	bool switching;			/* the target does, so a set breakpoint is costly */
	struct list_head orphans;	/* of threads that have ended, the newest first */
	unsigned int nr_orphans;
	/* In the last sweep: whether any breakpoint was set, and any left set. */
	bool any_new, any_set;
};

/*
 * A tick has picked @pick again. If that shows the pick to be wrong, the picker
 * learns so, and this returns the ticks that are to be placed anew.
 */
struct tick_load tick_waits__take_back(struct tick_waits *waits, struct tick_thread *thread,
				       const struct tick_event *event,
				       const struct tick_pick *pick);

/* Lets @load, of which @tick is the last, wait for @pick. */
int tick_waits__add(struct tick_waits *waits, struct tick_thread *thread, struct tick_event *event,
		    const struct tick_pick *pick, const struct perf_sample *tick,
		    struct tick_load load);

/* Calls @fn for each hit since the last call, with the ticks that it stands for. */
typedef int (*tick_hit_fn)(struct tick_thread *thread, const struct tick_wait *wait,
			   const struct perf_event_header *hit, struct tick_load load, void *priv);
int tick_waits__collect(struct tick_waits *waits, struct tick_thread *thread, tick_hit_fn fn,
			void *priv);

/* Gives the thread's breakpoints to the waits that are most likely to end. */
void tick_waits__set_breakpoints(struct tick_waits *waits, struct tick_thread *thread);

void tick_waits__drop(struct tick_waits *waits, struct tick_thread *thread, int skip);
/* Keeps the waits of a thread that has ended, for the next one that has the same pick. */
void tick_waits__orphan(struct tick_waits *waits, struct tick_thread *thread);
void tick_waits__exit(struct tick_waits *waits);

#endif /* __PERF_TICKS_WAITS_H */
