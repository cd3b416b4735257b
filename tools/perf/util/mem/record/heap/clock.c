// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <api/fs/fs.h>
#include <linux/time64.h>
#include "util/mem/record/heap/clock.h"

#define READINGS	3
/* Over less, the error of a reading would show in the scale. */
#define MIN_BASE_NS	NSEC_PER_MSEC

/* The kernel takes the counter off this list if it is unsteady, or differs between CPUs. */
int heap_clock__for_stamps(int of_samples)
{
	const char *path = "devices/system/clocksource/clocksource0/available_clocksource";
	bool by_counter;
	char *source;
	size_t size;

	if (sysfs__read_str(path, &source, &size))
		return of_samples;
	by_counter = strstr(source, "tsc ") || strstr(source, "arch_sys_counter ");
	free(source);
	return by_counter && heap_read_counter() ? HEAP_CLOCK_COUNTER : of_samples;
}

static u64 read_counter_in_order(void)
{
#ifdef __x86_64__
	asm volatile("lfence" : : : "memory");
#endif
	return heap_read_counter();
}

static u64 read_clock(int id)
{
	struct timespec time;

	if (id == HEAP_CLOCK_COUNTER)
		return read_counter_in_order();

	clock_gettime(id, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* The quickest of a few, since an interrupt may come between the two clocks. */
static struct heap_moment read_both(const struct heap_clock *clock)
{
	struct heap_moment best = {};
	u64 shortest = ULLONG_MAX;

	for (int i = 0; i < READINGS; i++) {
		u64 before = read_clock(clock->of_stamps), time = read_clock(clock->of_samples);
		u64 took = read_clock(clock->of_stamps) - before;

		if (took <= shortest) {
			shortest = took;
			best = (struct heap_moment){ before + took / 2, time };
		}
	}
	return best;
}

/* NTP changes the rate of the samples' clock, so the scale is always a recent one. */
u64 heap_clock__read(struct heap_clock *clock)
{
	struct heap_moment *latest = &clock->latest, *base = &clock->base;

	if (clock->of_stamps == clock->of_samples) {
		latest->stamp = read_clock(clock->of_stamps);
		latest->time = latest->stamp;
		latest->time = heap_clock__time(clock, latest->stamp);
		return latest->time;
	}

	*latest = read_both(clock);
	if (latest->time - clock->next_base.time >= MIN_BASE_NS) {
		*base = clock->next_base;
		clock->next_base = *latest;
	}
	if (latest->stamp > base->stamp)
		clock->scale = (double)(latest->time - base->time) / (latest->stamp - base->stamp);
	return latest->time;
}

void heap_clock__init(struct heap_clock *clock, int of_samples, int of_stamps)
{
	*clock = (struct heap_clock){ of_samples, of_stamps, .scale = 1 };
	clock->base = read_both(clock);
	clock->next_base = clock->base;
}
