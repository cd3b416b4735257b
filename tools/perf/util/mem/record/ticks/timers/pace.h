/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_PACE_H
#define __PERF_TICKS_PACE_H

#include <sys/types.h>
#include "util/mem/record/ticks/timers/clocks.h"

/* Ticks any closer would leave the program little time. */
#define MEM_TICKS_MIN_PERIOD_NS	100000

struct perf_thread_map;

/* What one round has learnt of the target. */
struct tick_signs {
	u64 weight;			/* of all its ticks, before any scaling */
	unsigned int short_lives;	/* threads that ended with few ticks, or none */
	u64 switches, run_time;		/* of one thread, since it was last asked */
};

/* A thread's or the target's user time of late, and the weight that its ticks had for that. */
struct tick_slowdown {
	double user_time, weight;
};

/* All times are in nanoseconds, by rdclock(). */
struct tick_pace {
	struct tick_clocks clocks;
	u64 period, burst_period;	/* the second is 0 if ticks are always steady */
	bool fixed_rate;		/* by the user */
	struct perf_thread_map *family;	/* the target, if it has whole processes with children */

	enum { TICK_PACE_OFF, TICK_PACE_STEADY, TICK_PACE_RESTING, TICK_PACE_BURSTING } state;
	bool unsettled;			/* the steady timer was switched in the last round */
	u64 due;			/* when the next burst starts, or this one ends */
	u64 slot_start, slot_length;	/* the time that this burst stands for */
	u64 burst_start;
	u64 burst_weight;		/* of each of its ticks, in the round that ends it */

	/* Running means, and what follows from them. */
	double switch_rate, short_lives, weight, cost, busy;
	struct tick_slowdown slowdown;
	u64 family_time, family_weight;	/* when that was calibrated, and of the ticks since */
	u64 family_asked, family_due;
	bool switching, short_lived;
	u64 last_round, own_time;

	/* For the summary: the time in slots, and in their bursts, by the reason for them. */
	struct { u64 slots, bursts; } spent[2];
};

static inline bool tick_pace__is_on(const struct tick_pace *pace)
{
	return pace->state != TICK_PACE_OFF;
}

/* Returns whether there can be bursts at this @period. If so, open @pace->clocks. */
bool tick_pace__init(struct tick_pace *pace, u64 period, bool fixed_rate);

/* Returns whether a round may run now, which ends a burst. @enabled is the recording's state. */
bool tick_pace__begin_round(struct tick_pace *pace, bool enabled);
/* The time that a tick of the timer with @period stands for. 0 if that was meant to be off. */
u64 tick_pace__weight(const struct tick_pace *pace, u64 period);
/* How many times too light the ticks of a thread are, which has @own. */
double tick_pace__slowdown(const struct tick_pace *pace, const struct tick_slowdown *own);
/* There were ticks of @weight, before any scaling, for @user_time. */
void tick_slowdown__add(struct tick_slowdown *slowdown, u64 user_time, u64 weight);
/* Switches the timers. Returns when the next round is due at the latest. */
u64 tick_pace__end_round(struct tick_pace *pace, const struct tick_signs *signs, bool enabled);

void tick_pace__print(const struct tick_pace *pace);

#endif /* __PERF_TICKS_PACE_H */
