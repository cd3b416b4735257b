// SPDX-License-Identifier: GPL-2.0
/*
 * One round of the recorder. The order of its steps is what makes samples exact:
 *
 * 1. Take the ticks, and then the breakpoints' hits.
 * 2. Read the watches, so that nothing stale is used for any of those.
 * 3. Look at each one's code and page.
 * 4. Read the watches again, and take back what changed before the look ended.
 */
#include <errno.h>
#include <linux/time64.h>
#include <perf/mmap.h>
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/record/ticks/recorder.h"
#include "util/mem/sample.h"
#include "util/mmap.h"
#include "util/sample.h"
#include "util/time-utils.h"
#include "util/util.h"

/* The recorder has fallen behind, and so far that the kernel may well have moved pages. */
#define BEHIND_NS	(3 * TICK_MAX_ROUND_NS)
#define LATE_NS		NSEC_PER_SEC

static struct tick_access *add_access(struct mem_ticks *ticks, struct tick_event *event,
				      const struct perf_event_header *record)
{
	size_t offset = ticks->raw.len;

	if (realloc_array_as_needed(ticks->accesses, ticks->max_accesses, ticks->nr_accesses,
				    NULL) || strbuf_add(&ticks->raw, record, record->size))
		return NULL;

	ticks->accesses[ticks->nr_accesses] = (struct tick_access){
		.record = offset, .event = event,
	};
	return &ticks->accesses[ticks->nr_accesses++];
}

static int take_record(struct mem_ticks *ticks, const union perf_event *original)
{
	size_t offset = ticks->out.len;
	int err = strbuf_add(&ticks->out, original, original->header.size);
	union perf_event *record = (void *)ticks->out.buf + offset;
	struct evsel *evsel = NULL;

	if (err)
		return err;

	tick_clocks__own_record(&ticks->pace.clocks, evlist__first(ticks->evlist), record);
	if (record->header.type == PERF_RECORD_SAMPLE)
		evsel = evlist__event2evsel(ticks->evlist, record);
	/* Mostly ticks, as the ring fills with what there is most of. */
	if (record->header.type == PERF_RECORD_LOST)
		ticks->counts.ticks[TICK_SKIP_RING_FULL] += record->lost.lost;

	for (size_t i = 0; i < ticks->nr_events; i++) {
		if (ticks->events[i].evsel != evsel)
			continue;
		ticks->out.len = offset;
		return add_access(ticks, &ticks->events[i], &record->header) ? 0 : -ENOMEM;
	}
	return 0;
}

static int take_ticks(struct mem_ticks *ticks)
{
	int err = 0;

	for (int i = 0; i < evlist__core(ticks->evlist)->nr_mmaps; i++) {
		struct perf_mmap *ring = &evlist__mmap(ticks->evlist)[i].core;
		union perf_event *record;
		u64 end;

		ring->flush = 1;
		if (perf_mmap__read_init(ring))
			continue;

		/* A busy writer must not keep the round from ending. */
		end = ring->end;
		while (!err && ring->prev != end && (record = perf_mmap__read_event(ring)))
			err = take_record(ticks, record);
		perf_mmap__consume(ring);
	}
	return err;
}

static int take_hit(struct tick_thread *thread __maybe_unused, const struct tick_wait *wait,
		    const struct perf_event_header *hit, struct tick_load load, void *priv)
{
	struct tick_access *access = add_access(priv, wait->event, hit);

	if (!access)
		return -ENOMEM;

	access->is_hit = true;
	access->id = wait->id;
	access->load = load;
	access->place.pick = wait->pick;
	return 0;
}

static int take_hits(struct mem_ticks *ticks)
{
	struct hashmap_entry *entry;
	size_t bucket;

	tick_tasks__for_each_thread(&ticks->tasks, entry, bucket) {
		int err = tick_waits__collect(&ticks->tasks.waits, entry->pvalue, take_hit, ticks);

		if (err)
			return err;
	}
	return 0;
}

static int read_watches(struct mem_ticks *ticks)
{
	size_t known = ticks->code.nr;
	int err = tick_watch__read(&ticks->code) ?: tick_watch__read(&ticks->data);

	while (known < ticks->code.nr)
		tick_tasks__apply(&ticks->tasks, &ticks->code.changes[known++]);
	if (ticks->code.lost)
		tick_tasks__apply(&ticks->tasks, NULL);
	return err;
}

/* Leaves @access with no ticks if they have to wait for a breakpoint. */
static int place_tick(struct mem_ticks *ticks, struct tick_access *access,
		      struct tick_thread *thread, const struct perf_sample *sample,
		      struct memsample_regs *regs)
{
	struct tick_waits *waits = &ticks->tasks.waits;
	struct tick_place *place = &access->place;
	struct tick_event *event = access->event;
	struct tick_load earlier;
	int err;

	thread->weight += access->load.weight;
	thread->ticked = true;
	access->load.weight *= tick_pace__slowdown(&ticks->pace, &thread->slowdown);
	/* On average, a thread's end takes half a period of a burst from it. Make up for that. */
	if (!thread->ticks++ && sample->period == ticks->pace.burst_period)
		access->load.weight += access->load.weight / 2;
	ticks->last_ticked = thread;
	access->id = sample->id;
	access->skip = tick_thread__place_tick(thread, ticks->arch, regs, event->want, place);
	if (access->skip || place->exact)
		return 0;

	if (!ticks->breakpoints) {
		access->skip = TICK_SKIP_NO_BREAKPOINTS;
		return 0;
	}

	earlier = tick_waits__take_back(waits, thread, event, &place->pick);
	if (earlier.ticks) {
		access->load.ticks += earlier.ticks;
		access->load.weight += earlier.weight;
		access->skip = tick_thread__place_tick(thread, ticks->arch, regs, event->want,
						       place);
		if (access->skip || place->exact)
			return 0;
	}

	err = tick_waits__add(waits, thread, event, &place->pick, sample, access->load);
	access->load.ticks = 0;
	return err;
}

static union perf_event *record_of(struct mem_ticks *ticks, const struct tick_access *access)
{
	return (union perf_event *)(ticks->raw.buf + access->record);
}

static int look(struct mem_ticks *ticks, struct tick_access *access,
		const struct perf_sample *sample, u64 delay)
{
	const struct regs_dump *dump = perf_sample__regs(sample);
	struct memsample_regs regs;
	struct tick_thread *thread;
	int err = 0;

	access->pid = sample->pid;
	access->tid = sample->tid;
	access->time = sample->time;

	if (!access->is_hit) {
		access->load.weight = ticks->pace.burst_period ?
				      tick_pace__weight(&ticks->pace, sample->period) :
				      access->event->period;
		/* Breakpoints on the recorder itself would wake it, and so give it more ticks. */
		if (!access->load.weight || (pid_t)sample->pid == ticks->own_pid)
			return 0;
		access->load.ticks = 1;
		ticks->signs.weight += access->load.weight;
	}

	/* A thread outside our PID namespace has no id here. */
	if (!sample->pid)
		access->skip = TICK_SKIP_FORBIDDEN;
	else if (!dump || dump->abi != PERF_SAMPLE_REGS_ABI_64)
		access->skip = TICK_SKIP_COMPAT;
	if (access->skip)
		return 0;

	thread = tick_tasks__thread(&ticks->tasks, sample->pid, sample->tid);
	if (!thread)
		return -ENOMEM;

	ticks->arch->read_regs(&regs, dump->regs, dump->mask);
	if (access->is_hit)
		access->skip = tick_thread__place_hit(thread, ticks->arch, &regs,
						      access->event->want, &access->place);
	/* No breakpoint can serve a dead thread's backlog, and the rest alone would be biased. */
	else if (thread->exited && delay > BEHIND_NS)
		access->skip = TICK_SKIP_EXITED;
	else
		err = place_tick(ticks, access, thread, sample, &regs);

	if (access->skip || !access->load.ticks)
		return err;

	access->addr = mem_untag(access->place.access.addr, true);
	if (delay > LATE_NS)
		access->page = TICK_PAGE_LATE;
	else
		tick_access__find_page(access, thread->process, ticks->page_flags, ticks->frames);
	return err;
}

/* Keeps the accesses that are to become samples. @delay is how old they can be. */
static int look_at_all(struct mem_ticks *ticks, u64 delay)
{
	size_t kept = 0;
	int err = 0;

	for (size_t i = 0; !err && i < ticks->nr_accesses; i++) {
		struct tick_access *access = &ticks->accesses[i];
		struct perf_sample sample;

		perf_sample__init(&sample, false);
		err = evsel__parse_sample(access->event->raw, record_of(ticks, access), &sample) ?:
		      look(ticks, access, &sample, delay);
		perf_sample__exit(&sample);

		if (access->skip)
			ticks->counts.ticks[access->skip] += access->load.ticks;
		else if (access->load.ticks)
			ticks->accesses[kept++] = *access;
	}
	ticks->nr_accesses = kept;
	return err;
}

static int write_samples(struct mem_ticks *ticks)
{
	struct tick_counts *counts = &ticks->counts;
	int err = 0;

	tick_accesses__check(ticks->accesses, ticks->nr_accesses, &ticks->code, &ticks->data);

	for (size_t i = 0; !err && i < ticks->nr_accesses; i++) {
		const struct tick_access *access = &ticks->accesses[i];

		counts->ticks[access->skip] += access->load.ticks;
		if (access->skip)
			continue;

		counts->by_breakpoint += access->is_hit ? access->load.ticks : 0;
		counts->samples[access->page]++;
		err = tick_access__write(access, record_of(ticks, access), &ticks->out);
	}
	return err;
}

static void calibrate(struct mem_ticks *ticks)
{
	struct hashmap_entry *entry;
	size_t bucket;

	tick_tasks__for_each_thread(&ticks->tasks, entry, bucket) {
		struct tick_thread *thread = entry->pvalue;
		u64 user_time = thread->ticked ? mem_proc__stat(thread->tid, true).user : 0;

		thread->ticked = false;
		if (user_time < thread->user_time || !user_time)
			continue;
		if (thread->user_time)
			tick_slowdown__add(&thread->slowdown, user_time - thread->user_time,
					   thread->weight);
		thread->user_time = user_time;
		thread->weight = 0;
	}
}

/* The last tick's thread is a fair draw from all, by their time. */
static void read_signs(struct mem_ticks *ticks)
{
	struct tick_thread *thread = ticks->last_ticked;
	struct proc_runs runs;

	ticks->signs.short_lives = ticks->tasks.short_lives;
	ticks->tasks.short_lives = 0;
	if (!thread || !ticks->pace.burst_period)
		return;

	runs = mem_proc__runs(thread->tid);
	if (runs.time <= thread->runs.time)
		return;
	ticks->signs.run_time = runs.time - thread->runs.time;
	ticks->signs.switches = runs.switches - thread->runs.switches;
	thread->runs = runs;
}

int tick_round__run(struct mem_ticks *ticks)
{
	u64 now = rdclock(), delay = ticks->last_round ? now - ticks->last_round : 0;
	int err;

	ticks->last_round = now;
	ticks->raw.len = 0;
	ticks->nr_accesses = 0;
	ticks->signs = (struct tick_signs){};
	ticks->last_ticked = NULL;

	err = take_ticks(ticks) ?: take_hits(ticks) ?: read_watches(ticks) ?:
	      look_at_all(ticks, delay) ?: read_watches(ticks) ?: write_samples(ticks);

	read_signs(ticks);
	if (ticks->pace.burst_weight)
		calibrate(ticks);
	tick_watch__end_round(&ticks->code);
	tick_watch__end_round(&ticks->data);
	tick_tasks__sweep(&ticks->tasks);
	return err;
}
