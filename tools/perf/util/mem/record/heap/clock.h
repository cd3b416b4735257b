/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Relates the stamps of the programs' messages to the time of the samples. Where the
 * kernel trusts the CPU's counter, the programs read that, which
 * takes less than half as long as clock_gettime().
 */
#ifndef __PERF_HEAP_CLOCK_H
#define __PERF_HEAP_CLOCK_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/mem/record/heap/preload/channel.h"
#include "util/tsc.h"

struct heap_moment {
	u64 stamp, time;
};

struct heap_clock {
	int of_samples, of_stamps;		/* a clock id, or HEAP_CLOCK_COUNTER */
	struct perf_tsc_conversion counter;	/* if the samples go by the counter */
	struct heap_moment latest, base, next_base;
	double scale;				/* from @base to @latest */
};

/* The clock for the programs to read, if the samples have @of_samples. */
int heap_clock__for_stamps(int of_samples);
void heap_clock__init(struct heap_clock *clock, int of_samples, int of_stamps);
/* Reads both clocks into @clock->latest, and returns the time. */
u64 heap_clock__read(struct heap_clock *clock);

/* Exact to some ns for a stamp from between the last two readings. */
static inline u64 heap_clock__time(struct heap_clock *clock, u64 stamp)
{
	if (clock->of_samples == HEAP_CLOCK_COUNTER)
		return tsc_to_perf_time(stamp, &clock->counter);
	return clock->latest.time + (s64)((s64)(stamp - clock->latest.stamp) * clock->scale);
}

#endif /* __PERF_HEAP_CLOCK_H */
