// SPDX-License-Identifier: GPL-2.0
/*
 * The ticks that wait for a breakpoint.
 *
 * A tick keeps its weight until its pick runs again, however long the recorder
 * or the debug registers are busy. Were it dropped, accesses that need a
 * breakpoint would look cheaper than those that don't. A breakpoint that does not
 * fire is taken away, and set again when another tick has the same pick.
 *
 * The heaviest waits get a breakpoint first, and keep it longest.
 *
 * Ages count the thread's own ticks, so a thread that doesn't run doesn't age.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <sys/epoll.h>
#include "util/evsel.h"
#include "util/mem/record/ticks/waits.h"
#include "util/sample.h"

/* x86 has four debug registers. The other two are left for a debugger. */
#define MAX_BREAKPOINTS	2
#define MAX_WAITS	64
#define MAX_AGE		1000
/* A breakpoint that has not fired makes way for another wait after this many ticks. */
#define TURN		3
/* While set, it slows each context switch. So it stays this long for each tick that waits. */
#define PATIENCE	5
/* Or for this many context switches, if the target makes very many. */
#define MAX_SWITCHES	16
/* One tick may have come just before the breakpoint was set. */
#define MAX_IGNORED	3

/* @thread is NULL for an orphan. */
static void end_wait(struct tick_waits *waits, struct tick_thread *thread, struct tick_wait *wait,
		     int skip)
{
	waits->counts->ticks[wait->refused ? TICK_SKIP_NO_REGISTER : skip] += wait->load.ticks;
	tick_breakpoint__clear(&wait->breakpoint);
	list_del(&wait->list);
	if (thread)
		thread->nr_waits--;
	else
		waits->nr_orphans--;
	free(wait);
}

void tick_waits__drop(struct tick_waits *waits, struct tick_thread *thread, int skip)
{
	struct tick_wait *wait, *next;

	list_for_each_entry_safe(wait, next, &thread->waits, list)
		end_wait(waits, thread, wait, skip);
}

static void trim_orphans(struct tick_waits *waits, unsigned int nr)
{
	while (waits->nr_orphans > nr)
		end_wait(waits, NULL, list_last_entry(&waits->orphans, struct tick_wait, list),
			 TICK_SKIP_EXITED);
}

void tick_waits__orphan(struct tick_waits *waits, struct tick_thread *thread)
{
	struct tick_wait *wait;

	list_for_each_entry(wait, &thread->waits, list)
		tick_breakpoint__clear(&wait->breakpoint);
	list_splice_init(&thread->waits, &waits->orphans);
	waits->nr_orphans += thread->nr_waits;
	thread->nr_waits = 0;
	trim_orphans(waits, MAX_WAITS);
}

void tick_waits__exit(struct tick_waits *waits)
{
	trim_orphans(waits, 0);
}

static struct tick_wait *find_wait(struct list_head *list, u32 pid, const struct tick_event *event,
				   const struct tick_pick *pick)
{
	struct tick_wait *wait;

	list_for_each_entry(wait, list, list) {
		if (wait->pick.ip == pick->ip && wait->pid == pid && wait->event == event &&
		    !memcmp(wait->pick.code, pick->code, pick->length))
			return wait;
	}
	return NULL;
}

struct tick_load tick_waits__take_back(struct tick_waits *waits, struct tick_thread *thread,
				       const struct tick_event *event, const struct tick_pick *pick)
{
	struct tick_wait *wait = find_wait(&thread->waits, thread->process->pid, event, pick);
	struct tick_load load = {};

	if (!wait || !wait->breakpoint.ring || ++wait->ignored < MAX_IGNORED)
		return load;

	/* The picker forgives one miss, but this is several. */
	waits->arch->pick_missed(&thread->picker, pick->ip);
	waits->arch->pick_missed(&thread->picker, pick->ip);

	/* After two wrong guesses, this is rather a loop that touches no memory. */
	if (!wait->second_guess) {
		load = wait->load;
		wait->load.ticks = 0;
	}
	end_wait(waits, thread, wait, TICK_SKIP_NOT_REACHED);
	return load;
}

static void add_load(struct tick_wait *wait, struct tick_load load)
{
	wait->load.ticks += load.ticks;
	wait->load.weight += load.weight;
}

int tick_waits__add(struct tick_waits *waits, struct tick_thread *thread, struct tick_event *event,
		    const struct tick_pick *pick, const struct perf_sample *tick,
		    struct tick_load load)
{
	struct tick_wait *wait = find_wait(&thread->waits, tick->pid, event, pick), *orphan;

	if (!wait) {
		wait = zalloc(sizeof(*wait));
		if (!wait)
			return -ENOMEM;
		wait->pick = *pick;
		wait->pid = tick->pid;
		wait->event = event;
		INIT_LIST_HEAD(&wait->list);
		thread->nr_waits++;
	}
	while (!thread->exited && (orphan = find_wait(&waits->orphans, tick->pid, event, pick))) {
		add_load(wait, orphan->load);
		orphan->load.ticks = 0;
		end_wait(waits, NULL, orphan, TICK_SKIP_EXITED);
	}
	wait->id = tick->id;
	wait->cpu = tick->cpu;
	add_load(wait, load);
	wait->second_guess |= load.ticks > 1;
	wait->last_tick = thread->ticks;
	list_move(&wait->list, &thread->waits);

	if (thread->nr_waits > MAX_WAITS)
		end_wait(waits, thread, list_last_entry(&thread->waits, struct tick_wait, list),
			 TICK_SKIP_NOT_REACHED);
	return 0;
}

int tick_waits__collect(struct tick_waits *waits, struct tick_thread *thread, tick_hit_fn fn,
			void *priv)
{
	struct tick_wait *wait, *next;

	list_for_each_entry_safe(wait, next, &thread->waits, list) {
		struct tick_breakpoint *breakpoint = &wait->breakpoint;
		const struct perf_event_header *hit;

		while ((hit = tick_breakpoint__next(breakpoint))) {
			unsigned int ticks = wait->allotted / (breakpoint->hits_left + 1);
			u64 weight = wait->load.weight * ticks / wait->load.ticks;
			int err = fn(thread, wait, hit, (struct tick_load){ ticks, weight }, priv);

			if (err)
				return err;
			wait->allotted -= ticks;
			wait->load.ticks -= ticks;
			wait->load.weight -= weight;
			wait->ignored = 0;
			wait->second_guess = false;
			wait->last_set = thread->ticks;
			waits->arch->pick_ran(&thread->picker, wait->pick.ip);
		}

		if (!wait->load.ticks) {
			end_wait(waits, thread, wait, MEMSAMPLE_EXACT);
		} else if (breakpoint->ring && !breakpoint->hits_left) {
			tick_breakpoint__clear(breakpoint);
			wait->last_set = 0;
		}
	}
	return 0;
}

/* A tick has come since its breakpoint was last set, so the thread was there lately. */
static bool is_new(const struct tick_wait *wait)
{
	return wait->last_tick > wait->last_set;
}

struct census {
	struct tick_wait *next;		/* without a breakpoint, and the first to get one */
	struct tick_wait *lightest;	/* with one */
	unsigned int nr_set;
};

static struct census take_census(struct tick_thread *thread)
{
	struct census census = {};
	struct tick_wait *wait;

	list_for_each_entry(wait, &thread->waits, list) {
		if (wait->breakpoint.ring) {
			census.nr_set++;
			if (!census.lightest || wait->load.weight < census.lightest->load.weight)
				census.lightest = wait;
		} else if (is_new(wait) &&
			   (!census.next || wait->load.weight > census.next->load.weight)) {
			census.next = wait;
		}
	}
	return census;
}

static int set_breakpoint(struct tick_waits *waits, struct tick_thread *thread,
			  struct tick_wait *wait)
{
	int err = tick_breakpoint__set(&wait->breakpoint, &wait->event->raw->core.attr, thread->tid,
				       waits->by_cpu ? (int)wait->cpu : -1, wait->pick.ip,
				       wait->load.ticks);

	wait->refused = err && err != -ESRCH;
	wait->allotted = wait->load.ticks;
	wait->ignored = 0;
	if (err)
		return err;

	wait->last_set = thread->ticks;
	wait->switches = waits->switching ? mem_proc__runs(thread->tid).switches : 0;
	waits->any_new = true;
	return 0;
}

/* A wake-up takes time from the program, so hits cause one only while others queue. */
static void wake_on_hit(struct tick_waits *waits, struct tick_thread *thread)
{
	struct epoll_event readable = { .events = EPOLLIN | EPOLLONESHOT };
	struct tick_wait *wait;

	list_for_each_entry(wait, &thread->waits, list) {
		if (wait->breakpoint.ring)
			epoll_ctl(waits->epoll, EPOLL_CTL_ADD, wait->breakpoint.fd, &readable);
	}
}

static void limit_switches(struct tick_waits *waits, struct tick_thread *thread)
{
	struct tick_wait *wait;
	u64 switches = 0;

	list_for_each_entry(wait, &thread->waits, list) {
		if (!wait->breakpoint.ring)
			continue;
		switches = switches ?: mem_proc__runs(thread->tid).switches;
		if (switches < wait->switches + MAX_SWITCHES) {
			waits->any_set = true;
			continue;
		}
		tick_breakpoint__clear(&wait->breakpoint);
		waits->arch->pick_missed(&thread->picker, wait->pick.ip);
	}
}

void tick_waits__set_breakpoints(struct tick_waits *waits, struct tick_thread *thread)
{
	struct tick_wait *wait, *next;
	struct census census;

	list_for_each_entry_safe(wait, next, &thread->waits, list) {
		if (thread->ticks - wait->last_tick > MAX_AGE || wait->event->evsel->disabled)
			end_wait(waits, thread, wait, TICK_SKIP_NOT_REACHED);
		else if (thread->ticks - wait->last_set > (u64)PATIENCE * wait->load.ticks)
			tick_breakpoint__clear(&wait->breakpoint);
	}
	if (waits->switching)
		limit_switches(waits, thread);

	for (census = take_census(thread); census.next; census = take_census(thread)) {
		int err;

		if (census.nr_set == MAX_BREAKPOINTS) {
			if (thread->ticks - census.lightest->last_set < TURN)
				break;
			tick_breakpoint__clear(&census.lightest->breakpoint);
		}

		err = set_breakpoint(waits, thread, census.next);
		thread->exited |= err == -ESRCH;
		if (err)
			return;
	}
	if (census.next && !waits->switching)
		wake_on_hit(waits, thread);
}
