// SPDX-License-Identifier: GPL-2.0
/*
 * Tells threads that fight over memory from those that have it one after the
 * other. Samples are sparse, so threads count as fighting unless their order
 * would be unlikely if they did.
 *
 * A job may change threads more often than it is sampled, so no order shows that
 * it was one job. Its stack does: threads that live together have none in common.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/mem/sample.h"
#include "mem/report/share/parties.h"

/* One of so many orders, or its mirror image, comes by chance one time in twenty. */
#define UNLIKELY_ORDERS		40
/* Readers see a flag that is written once, so a fiftieth of their span may follow it. */
#define FLAG_STORES		3
#define FLAG_SLACK		50
#define MIN_EXPECTED_CHANGES	4
#define MIN_RALLIES		16
#define MAX_COMPARED		256
/* Go's smallest stack, and its alignment. No such block is in use by two jobs. */
#define STACK_BLOCK		SZ_2K

int share__find_job(struct share *share, const struct mem_access *access,
		    const struct mem_mapping *code)
{
	struct share_job_key key = { .process = access->thread->process->id };
	const struct mem_job_regs *regs = share->job_regs;
	u32 thread = access->thread->id, known = share->jobs.nr;
	struct share_job *job;
	bool moved;

	key.block = regs ? mem_sample__user_reg(access->sample, regs->sp) / STACK_BLOCK : 0;
	if (!key.block)
		return 0;
	if (mem_symbols__is_go(&share->reader->symbols, code))
		key.goroutine = mem_sample__user_reg(access->sample, regs->goroutine);

	job = mem_set__findnew(&share->jobs, &key);
	if (IS_ERR(job))
		return PTR_ERR(job);
	moved = share->jobs.nr == known && job->thread != thread &&
		mem_reader__thread(share->reader, job->thread)->end > access->clock;
	job->thread = thread;

	/* C code in a Go program has anything in that register, but its stack never moves. */
	if (key.goroutine) {
		key.block = 0;
		job = mem_set__findnew(&share->jobs, &key);
		if (IS_ERR(job))
			return PTR_ERR(job);
	}
	job->moved |= moved;
	return job - (struct share_job *)share->jobs.entries + 1;
}

int share_parties__init(struct share_parties *parties, const struct share *share)
{
	size_t nr = share->reader->tasks.threads.nr + share->jobs.nr + 1;

	*parties = (struct share_parties){
		.share		= share,
		.all		= calloc(nr, sizeof(*parties->all)),
		.by_id		= calloc(nr, sizeof(*parties->by_id)),
	};
	return parties->all && parties->by_id ? 0 : -ENOMEM;
}

void share_parties__exit(struct share_parties *parties)
{
	free(parties->all);
	free(parties->by_id);
}

void share_parties__clear(struct share_parties *parties)
{
	while (parties->nr)
		parties->by_id[parties->all[--parties->nr].id] = 0;
	parties->stores = (struct share_span){};
	parties->onlookers = (struct share_span){};
}

static void widen(struct share_span *span, struct share_span by)
{
	if (!by.samples)
		return;
	span->first = span->samples ? min(span->first, by.first) : by.first;
	span->last = max(span->last, by.last);
	span->samples += by.samples;
	span->draws += by.draws;
}

static u32 id_of(const struct share_parties *parties, const struct share_touch *touch)
{
	const struct share *share = parties->share;
	u32 job = share__moved_job(share, share__actor(share, &touch->key).job);

	if (job && !parties->of_threads)
		return share->reader->tasks.threads.nr + job;
	return share_touch__thread(touch, share)->task;
}

struct share_party *share_parties__of(const struct share_parties *parties,
				      const struct share_touch *touch)
{
	return &parties->all[parties->by_id[id_of(parties, touch)] - 1];
}

void share_parties__add(struct share_parties *parties, struct share_touch **touches, u32 nr)
{
	for (u32 i = 0; i < nr; i++) {
		const struct share_touch *touch = touches[i];
		const struct mem_thread *thread = share_touch__thread(touch, parties->share);
		struct share_span span = {
			touch->samples, touch->draws, touch->first, touch->last
		};
		u32 id = id_of(parties, touch);
		struct share_party *party;

		if (!parties->by_id[id]) {
			party = &parties->all[parties->nr++];
			*party = (struct share_party){ .id = id, .start = ULLONG_MAX };
			parties->by_id[id] = parties->nr;
		}
		party = &parties->all[parties->by_id[id] - 1];
		party->start = min(party->start, thread->start);
		party->end = max(party->end, thread->end);
		party->cost += touch->cost;
		widen(&party->all, span);
		span.samples = touch->stores;
		span.draws = min(span.draws, span.samples);
		widen(&party->stores, span);
	}
}

void share_parties__finish(struct share_parties *parties)
{
	for (const struct share_party *p = parties->all; p < parties->all + parties->nr; p++) {
		widen(&parties->stores, p->stores);
		if (!p->stores.samples)
			widen(&parties->onlookers, p->all);
	}
}

/* Whether @a and @b samples can be put in many orders: (a + b)! / (a! b!). */
static bool have_many_orders(u64 a, u64 b)
{
	u64 orders = 1;

	for (u64 i = 1; i <= min(a, b) && orders < UNLIKELY_ORDERS; i++)
		orders = orders * (max(a, b) + i) / i;
	return orders >= UNLIKELY_ORDERS;
}

static bool are_apart(const struct share_span *stores, const struct share_span *other)
{
	u64 slack = stores->samples <= FLAG_STORES ? (other->last - other->first) / FLAG_SLACK : 0;

	return (stores->last < other->first + slack || other->last < stores->first + slack) &&
	       have_many_orders(stores->draws, other->draws);
}

bool share_parties__overlap(const struct share_parties *parties, const struct share_party *writer,
			    const struct share_party *other)
{
	if (writer == other || writer->end <= other->start || other->end <= writer->start)
		return false;
	/* Readers that are too few to tell one by one may be enough together. */
	if (!other->stores.samples && are_apart(&parties->stores, &parties->onlookers))
		return false;
	return !are_apart(&writer->stores, &other->all);
}

bool share_parties__never_overlap(const struct share_parties *parties)
{
	const struct share_party *past = parties->all + parties->nr;

	if (parties->nr > MAX_COMPARED)
		return false;

	for (const struct share_party *writer = parties->all; writer < past; writer++) {
		for (const struct share_party *p = parties->all; p < past; p++) {
			if (writer->stores.samples && share_parties__overlap(parties, writer, p))
				return false;
		}
	}
	return true;
}

/* The part of @span that is within @other. */
static double part_within(const struct share_span *span, const struct share_span *other)
{
	double first = max(span->first, other->first), last = min(span->last, other->last);

	return last < first ? 0 : (last - first + 1) / (span->last - span->first + 1.0);
}

static const struct share_span *span_in(const struct share_parties *line,
					const struct share_party *party)
{
	return &line->all[line->by_id[party->id] - 1].all;
}

/* The chance that the next sample is another thread's, if those that are there run at once. */
static double chance_of_change(const struct share_parties *parties,
			       const struct share_parties *line)
{
	const struct share_party *past = parties->all + parties->nr;
	/* Of very many threads, some stand for all. */
	u32 step = 1 + parties->nr / MAX_COMPARED;
	double changes = 0, samples = 0;

	for (const struct share_party *p = parties->all; p < past; p += step) {
		const struct share_span *when = span_in(line, p);
		double others = 0;

		for (const struct share_party *q = parties->all; q < past; q++) {
			if (q != p)
				others += q->all.samples * part_within(span_in(line, q), when);
		}
		changes += p->all.samples * others / (p->all.samples + others);
		samples += p->all.samples;
	}
	return changes / samples;
}

bool share_parties__take_turns(const struct share_parties *parties,
			       const struct share_parties *line, struct share_turns turns)
{
	double expected;

	/* With one CPU nobody fights. Show what would happen with more. */
	if (parties->share->has_one_cpu || turns.close < MIN_EXPECTED_CHANGES)
		return false;
	/* A fight may be a small part of a line's life. */
	if (turns.rallies >= MIN_RALLIES && turns.rallies >= turns.close_changes / 3)
		return false;

	expected = turns.close * chance_of_change(parties, line);
	return expected >= MIN_EXPECTED_CHANGES && turns.close_changes <= expected / 3;
}
