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
#include <linux/bits.h>
#include <linux/time64.h>
#include <perf/mmap.h>
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/record/ticks/recorder.h"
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
		.record = offset, .event = event, .ticks = 1,
	};
	return &ticks->accesses[ticks->nr_accesses++];
}

static int take_record(struct mem_ticks *ticks, union perf_event *record)
{
	struct evsel *evsel = NULL;

	if (record->header.type == PERF_RECORD_SAMPLE)
		evsel = evlist__event2evsel(ticks->evlist, record);

	for (size_t i = 0; i < ticks->nr_events; i++) {
		if (ticks->events[i].evsel == evsel)
			return add_access(ticks, &ticks->events[i], &record->header) ? 0 : -ENOMEM;
	}
	return strbuf_add(&ticks->out, record, record->header.size);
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
		    const struct perf_event_header *hit, unsigned int nr_ticks, void *priv)
{
	struct tick_access *access = add_access(priv, wait->event, hit);

	if (!access)
		return -ENOMEM;

	access->is_hit = true;
	access->id = wait->id;
	access->ticks = nr_ticks;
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
	int err;

	thread->ticks++;
	access->id = sample->id;
	access->skip = tick_thread__place_tick(thread, ticks->arch, regs, event->want, place);
	if (access->skip || place->exact)
		return 0;

	if (!ticks->breakpoints) {
		access->skip = TICK_SKIP_NO_BREAKPOINTS;
		return 0;
	}

	access->ticks += tick_waits__take_back(waits, thread, event, &place->pick);
	if (access->ticks > 1) {
		access->skip = tick_thread__place_tick(thread, ticks->arch, regs, event->want,
						       place);
		if (access->skip || place->exact)
			return 0;
	}

	err = tick_waits__add(waits, thread, event, &place->pick, sample, access->ticks);
	access->ticks = 0;
	return err;
}

static union perf_event *record_of(struct mem_ticks *ticks, const struct tick_access *access)
{
	return (union perf_event *)(ticks->raw.buf + access->record);
}

static int look(struct mem_ticks *ticks, struct tick_access *access,
		const struct perf_sample *sample, u64 delay)
{
	const struct regs_dump *dump = sample->user_regs;
	struct memsample_regs regs;
	struct tick_thread *thread;
	int err = 0;

	access->pid = sample->pid;
	access->tid = sample->tid;
	access->time = sample->time;

	/* Breakpoints on the recorder itself would wake it, and so give it more ticks. */
	if ((pid_t)sample->pid == ticks->own_pid) {
		access->ticks = 0;
		return 0;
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

	if (access->skip || !access->ticks)
		return err;

	/* The top byte may be a tag: arm64's, or that of x86's address masking. */
	access->addr = access->place.access.addr & GENMASK_ULL(55, 0);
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
			ticks->counts.ticks[access->skip] += access->ticks;
		else if (access->ticks)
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

		counts->ticks[access->skip] += access->ticks;
		if (access->skip)
			continue;

		counts->by_breakpoint += access->is_hit ? access->ticks : 0;
		counts->samples[access->page]++;
		err = tick_access__write(access, record_of(ticks, access), &ticks->out);
	}
	return err;
}

int tick_round__run(struct mem_ticks *ticks)
{
	u64 now = rdclock(), delay = ticks->last_round ? now - ticks->last_round : 0;
	int err;

	ticks->last_round = now;
	ticks->raw.len = 0;
	ticks->nr_accesses = 0;

	err = take_ticks(ticks) ?: take_hits(ticks) ?: read_watches(ticks) ?:
	      look_at_all(ticks, delay) ?: read_watches(ticks) ?: write_samples(ticks);

	tick_watch__end_round(&ticks->code);
	tick_watch__end_round(&ticks->data);
	tick_tasks__sweep(&ticks->tasks);
	return err;
}
