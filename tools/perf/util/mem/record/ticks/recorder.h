/* SPDX-License-Identifier: GPL-2.0 */
/* What ticks.c, which sets the recorder up, shares with round.c, which runs it. */
#ifndef __PERF_TICKS_RECORDER_H
#define __PERF_TICKS_RECORDER_H

#include <linux/time64.h>
#include "util/mem/record/part.h"
#include "util/mem/record/ticks/access.h"
#include "util/mem/record/ticks/timers/pace.h"
#include "util/mem/record/ticks/tasks.h"
#include "util/mem/record/ticks/watch.h"
#include "util/strbuf.h"

#define TICK_MIN_ROUND_NS	(20 * NSEC_PER_MSEC)
#define TICK_MAX_ROUND_NS	(50 * NSEC_PER_MSEC)

struct mem_ticks {
	const struct memsample_arch *arch;
	const struct mem_recording *recording;
	struct evlist *evlist;
	struct tick_event *events;
	size_t nr_events;
	bool breakpoints, frames, started;
	const char *trouble;		/* why breakpoints don't work */
	pid_t own_pid;
	int epoll, timer, page_flags;

	struct tick_tasks tasks;
	struct tick_watch code, data;
	struct tick_counts counts;
	struct tick_pace pace;
	u64 next_check;			/* how soon costly breakpoints are looked at again */

	/* The round in hand: the kernel's samples, what they become, and the records to write. */
	u64 last_round;
	struct tick_signs signs;
	struct tick_thread *last_ticked;
	struct strbuf raw, out;
	struct tick_access *accesses;
	size_t nr_accesses, max_accesses;
};

/* Empties the ring buffers into @ticks->out. */
int tick_round__run(struct mem_ticks *ticks);

#endif /* __PERF_TICKS_RECORDER_H */
