/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two timers that pace.c switches between. An event's period can't be changed
 * in the threads that have inherited it, so each rate is an event of its own. They
 * write to the rings of the recording's event, which then only counts.
 */
#ifndef __PERF_TICKS_CLOCKS_H
#define __PERF_TICKS_CLOCKS_H

#include "util/base/set.h"

struct evsel;
union perf_event;

enum tick_clock { TICK_CLOCK_STEADY, TICK_CLOCK_BURST, TICK_NR_CLOCKS };

struct tick_clocks {
	struct mem_set timers;
};

void tick_clocks__init(struct tick_clocks *clocks);
/* Opens a timer beside each descriptor of @evsel. Returns 0 or a negative errno value. */
int tick_clocks__open(struct tick_clocks *clocks, struct evsel *evsel, enum tick_clock clock,
		      u64 period);
void tick_clocks__set(const struct tick_clocks *clocks, enum tick_clock clock, bool on);
/* Gives a timer's @record the id of the recording's event. @first is the first of those. */
void tick_clocks__own_record(const struct tick_clocks *clocks, const struct evsel *first,
			     union perf_event *record);
void tick_clocks__close(struct tick_clocks *clocks);

#endif /* __PERF_TICKS_CLOCKS_H */
