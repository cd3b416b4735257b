/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_WATCH_H
#define __PERF_TICKS_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/bits.h>
#include <linux/types.h>

struct evlist;
struct perf_event_attr;
struct record_opts;

#define TICK_KNOWN_BITS		8
#define TICK_KNOWN_MAPPINGS	BIT(TICK_KNOWN_BITS)

/* Something happened that may make an earlier look at a process wrong. */
struct tick_change {
	enum {
		TICK_CHANGE_FAULT,
		TICK_CHANGE_MAPPING,
		TICK_CHANGE_PROCESS,	/* the pid has a new address space */
		TICK_CHANGE_EXIT,	/* of one thread */
	} kind;
	u32 pid, tid;
	u64 time;
	u64 start, end;
};

/*
 * A watch logs the changes to the sampled processes, from events of its own:
 * those of the recording may cover fewer threads, CPUs or periods of time.
 */
struct tick_watch {
	unsigned int pages;		/* of each ring: set it first */
	struct evlist *evlist;
	struct tick_change *changes;	/* of the last round, then of this one */
	size_t nr, max, nr_of_last_round;
	bool lost, lost_last_round;	/* the log has a gap */
	/* Mappings that were last reported, by a hash of their start and of their end. */
	struct tick_change by_start[TICK_KNOWN_MAPPINGS], by_end[TICK_KNOWN_MAPPINGS];
};

/*
 * Watches the code of the targets of @recorded, or with @data their other
 * mappings and their page faults. Times are by the clock of @like.
 */
int tick_watch__open(struct tick_watch *watch, bool data, struct evlist *recorded,
		     struct record_opts *opts, const struct perf_event_attr *like, int epoll);
/* Adds what has happened since the last call to the log. */
int tick_watch__read(struct tick_watch *watch);
void tick_watch__end_round(struct tick_watch *watch);
void tick_watch__close(struct tick_watch *watch);

static inline bool tick_watch__has_gap(const struct tick_watch *watch)
{
	return watch->lost || watch->lost_last_round;
}

#endif /* __PERF_TICKS_WATCH_H */
