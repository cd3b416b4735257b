// SPDX-License-Identifier: GPL-2.0
/*
 * When the timers run. A steady timer is best for a program that computes, but
 * it fails two kinds of target:
 *
 * - Each context switch reprograms it, which in a virtual machine takes some
 *   microseconds. A busy server loses a quarter of its throughput at any rate.
 * - A new thread starts with a whole period, so one that lives less is never seen.
 *
 * For those, a much faster timer runs in short bursts. Time is cut into slots, and
 * each has one burst, at a random place so that it can't fall in step with the
 * program. A tick's weight is its period times the slot's length over the burst's,
 * as measured. The choice of timer and of slot rests only on what came before. So
 * every moment has the same expected weight, under either timer.
 *
 * But a thread need not run in a burst as it does outside. One that switches often
 * is slower there, and on a crowded machine it may get the CPU that the recorder
 * has just left. The kernel's account of a thread's user time says by how much its
 * ticks are off, and their weights are scaled by that.
 */
#include <limits.h>
#include <stdlib.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/mem/record/family.h"
#include "util/mem/record/proc.h"
#include "util/mem/record/ticks/timers/pace.h"
#include "util/time-utils.h"

/* Bursts are of use only if their timer is this many times as fast. */
#define MIN_SPEED_UP		4
/* A burst has at least this many ticks, and more if the slot would be shorter than this. */
#define BURST_TICKS		10
#define USUAL_SLOT_NS		(40 * NSEC_PER_MSEC)
/* Later than this, the recorder was stopped, and one burst would say little of that time. */
#define LONGEST_DELAY_NS	(500 * NSEC_PER_MSEC)

/* In a CPU-second. So many cost a steady timer's target about 1%. */
#define MANY_SWITCHES		3000
/* So many threads must have ended of late, and taken such a share of the time unseen. */
#define MANY_SHORT_LIVES	8
#define MUCH_UNSEEN		0.1
#define OF_LATE_NS		(250.0 * NSEC_PER_MSEC)

/* A slowdown is taken over this much user time. A guess counts as ticks of the other weights. */
#define SLOWDOWN_NS		(2.0 * NSEC_PER_SEC)
#define TARGET_GUESS_NS		(8.0 * NSEC_PER_MSEC)
#define THREAD_GUESS_NS		(50.0 * NSEC_PER_MSEC)

/* The recorder's own time, as a share of the target's, and the rates that it may choose. */
#define SERVER_BUDGET		0.005
#define SHORT_LIVES_BUDGET	0.02
#define LOWEST_RATE		80
#define HIGHEST_RATE		1000

bool tick_pace__init(struct tick_pace *pace, u64 period, bool fixed_rate)
{
	int limit = INT_MAX;
	u64 fastest;

	/* The kernel drops ticks beyond its limit, which it lowers when interrupts are slow. */
	sysctl__read_int("kernel/perf_event_max_sample_rate", &limit);
	fastest = max_t(u64, MEM_TICKS_MIN_PERIOD_NS, 2ULL * NSEC_PER_SEC / (limit ?: 1));
	if (period < MIN_SPEED_UP * fastest)
		return false;

	pace->period = period;
	pace->burst_period = fastest;
	pace->fixed_rate = fixed_rate;
	return true;
}

/* Returns the moment of the switch, which is not the same for all threads. */
static u64 switch_bursts(struct tick_pace *pace, bool on)
{
	u64 before = rdclock();

	tick_clocks__set(&pace->clocks, TICK_CLOCK_BURST, on);
	pace->state = on ? TICK_PACE_BURSTING : TICK_PACE_RESTING;
	return (before + rdclock()) / 2;
}

static double slowdown_or(const struct tick_slowdown *slowdown, double guess, double weight)
{
	return (slowdown->user_time + guess * weight) / (slowdown->weight + weight);
}

double tick_pace__slowdown(const struct tick_pace *pace, const struct tick_slowdown *own)
{
	/* Threads that have no account yet are taken to be like the others, unless short-lived. */
	double of_all = pace->switching ? slowdown_or(&pace->slowdown, 1, TARGET_GUESS_NS) : 1;

	/* Less means that /proc has lost sight of some processes. */
	of_all = max(of_all, 1.0);
	if (pace->state <= TICK_PACE_STEADY)
		return 1;
	return own ? slowdown_or(own, of_all, THREAD_GUESS_NS) : of_all;
}

void tick_slowdown__add(struct tick_slowdown *slowdown, u64 user_time, u64 weight)
{
	double kept = SLOWDOWN_NS / (SLOWDOWN_NS + user_time);

	slowdown->user_time = (slowdown->user_time + user_time) * kept;
	slowdown->weight = (slowdown->weight + weight) * kept;
}

/* Many a server's threads end before they have had two bursts, so ask about all at once. */
static void calibrate_family(struct tick_pace *pace, u64 now)
{
	u64 cost = mem_proc__cpu_time(), time = mem_family__cpu_time(pace->family).user;
	u64 since = pace->family_asked ? now - pace->family_asked : 0;

	if (since && time >= pace->family_time)
		tick_slowdown__add(&pace->slowdown, time - pace->family_time, pace->family_weight);
	pace->family_time = time;
	pace->family_weight = 0;
	pace->family_asked = now;

	/* Soon at first, and then so seldom that it takes a small part of the budget. */
	cost = mem_proc__cpu_time() - cost;
	pace->family_due = now + min(2.0 * since + USUAL_SLOT_NS, cost * 5 / SERVER_BUDGET);
	pace->own_time += cost;
}

static u64 burst_length(const struct tick_pace *pace)
{
	return max_t(u64, BURST_TICKS, USUAL_SLOT_NS / pace->period) * pace->burst_period;
}

static u64 slot_length(const struct tick_pace *pace)
{
	u64 ticks = burst_length(pace) / pace->burst_period, usual = ticks * pace->period;
	u64 shortest = ticks * NSEC_PER_SEC / HIGHEST_RATE;
	u64 longest = ticks * NSEC_PER_SEC / (LOWEST_RATE * tick_pace__slowdown(pace, NULL));
	double budget = pace->switching ? SERVER_BUDGET : SHORT_LIVES_BUDGET;
	u64 affordable = pace->cost / (budget * max(pace->busy, 1.0));

	if (pace->fixed_rate)
		return usual;
	affordable = max(affordable, pace->switching ? usual : 0);
	affordable = min(affordable, longest);
	return max(affordable, shortest);
}

static void plan_slot(struct tick_pace *pace, u64 start)
{
	pace->slot_start = start;
	pace->slot_length = slot_length(pace);
	pace->due = start + drand48() * (pace->slot_length - burst_length(pace));
}

static void end_burst(struct tick_pace *pace)
{
	u64 end = switch_bursts(pace, false), length = max_t(u64, end - pace->burst_start, 1);
	u64 slot_end = max(pace->slot_start + pace->slot_length, end);
	u64 slot = min(slot_end - pace->slot_start, pace->slot_length + length + LONGEST_DELAY_NS);
	u64 own_time = mem_proc__cpu_time();

	pace->burst_weight = (double)pace->burst_period * slot / length;
	pace->spent[pace->switching].slots += slot;
	pace->spent[pace->switching].bursts += length / tick_pace__slowdown(pace, NULL);
	pace->cost += (own_time - pace->own_time - pace->cost) / 4;
	pace->own_time = own_time;
	plan_slot(pace, slot_end);
}

bool tick_pace__begin_round(struct tick_pace *pace, bool enabled)
{
	pace->burst_weight = 0;
	if (pace->state != TICK_PACE_BURSTING)
		return true;
	if (enabled && rdclock() < pace->due)
		return false;

	end_burst(pace);
	return true;
}

/* A thread that is forked while a timer is switched may inherit the old state. */
u64 tick_pace__weight(const struct tick_pace *pace, u64 period)
{
	if (period == pace->burst_period)
		return pace->burst_weight;
	return pace->state <= TICK_PACE_STEADY ? period : 0;
}

/* Each condition holds until its measure has fallen to half of what set it off. */
static void learn(struct tick_pace *pace, const struct tick_signs *signs, u64 now)
{
	double kept = OF_LATE_NS / (OF_LATE_NS + (now - pace->last_round)), lives, unseen;

	pace->last_round = now;
	/* Weighed by its length, so that a moment beside a lively neighbour changes little. */
	pace->switch_rate = (pace->switch_rate * OF_LATE_NS + signs->switches * NSEC_PER_SEC) /
			    (OF_LATE_NS + signs->run_time);
	pace->switching = pace->switch_rate * (1 + pace->switching) > MANY_SWITCHES;

	pace->weight = pace->weight * kept + signs->weight;
	pace->busy = pace->weight / OF_LATE_NS;
	pace->short_lives = pace->short_lives * kept + signs->short_lives;
	/* A thread's time after its last steady tick is half a period, on average. */
	lives = pace->short_lives * (1 + pace->short_lived);
	unseen = lives * pace->period / 2;
	pace->short_lived = lives >= MANY_SHORT_LIVES && unseen > MUCH_UNSEEN * pace->weight;
}

u64 tick_pace__end_round(struct tick_pace *pace, const struct tick_signs *signs, bool enabled)
{
	bool was_steady = pace->state == TICK_PACE_STEADY, steady;
	u64 now = rdclock();

	if (!pace->burst_period)
		return ULLONG_MAX;

	learn(pace, signs, now);
	pace->family_weight += signs->weight;
	if (!pace->switching || !enabled) {
		pace->family_asked = 0;
	} else if (pace->family && pace->burst_weight && now >= pace->family_due) {
		calibrate_family(pace, now);
		now = rdclock();
	}

	if (!enabled) {
		pace->state = TICK_PACE_OFF;
	} else if (!pace->switching && !pace->short_lived) {
		/* The last burst stands for all of its slot. */
		pace->due = pace->slot_start;
		if (now >= pace->due)
			pace->state = TICK_PACE_STEADY;
	} else if (pace->state != TICK_PACE_RESTING) {
		pace->state = TICK_PACE_RESTING;
		pace->own_time = mem_proc__cpu_time();
		plan_slot(pace, now);
	}

	/* Once more in the next round, for threads that were being forked. */
	steady = pace->state == TICK_PACE_STEADY;
	if (steady != was_steady || pace->unsettled)
		tick_clocks__set(&pace->clocks, TICK_CLOCK_STEADY, steady);
	pace->unsettled = steady != was_steady;

	if (pace->state != TICK_PACE_RESTING)
		return ULLONG_MAX;
	if (now >= pace->due) {
		u64 before = rdclock();

		pace->burst_start = switch_bursts(pace, true);
		pace->due = before + burst_length(pace);
	}
	return pace->due;
}

void tick_pace__print(const struct tick_pace *pace)
{
	for (int switching = 0; switching <= 1; switching++) {
		double slots = pace->spent[switching].slots, rate;

		if (!slots)
			continue;
		rate = pace->spent[switching].bursts / slots * NSEC_PER_SEC / pace->burst_period;
		pr_info("Sampled in bursts for %.1f s, as %s", slots / NSEC_PER_SEC,
			switching ? "the target switches often" : "its threads are short-lived");
		if (!pace->fixed_rate && rate * pace->period < 0.9 * NSEC_PER_SEC)
			pr_info(", and lowered the rate to %.0f Hz to cost it little (-F overrides)",
				rate);
		pr_info(".\n");
	}
}
