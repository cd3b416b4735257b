// SPDX-License-Identifier: GPL-2.0
/* Gathers the samples into the lines that two threads use, and accounts for the rest. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include "util/base/groups.h"
#include "mem/report/share/share.h"

/* That of AVX-512. What is larger saves registers or clears memory, and is no member. */
#define MAX_ACCESS_SIZE	64
/* The largest lock of the C library, for those whose size is unknown. */
#define MAX_LOCK_SIZE	56

/* The samples that are not yet in a line are matched in one way after the other. */
struct finder {
	struct share *share;
	enum mem_match match;
};

static const struct mem_identity *identity_of(const struct share_sample *sample,
					      const struct share *share)
{
	return &share->stays.identities[sample->stay];
}

/* Gives an access a copy in each further line that it reaches into, within its page. */
static int copy_crossings(struct share *share)
{
	for (u32 i = 0, nr = share->samples.nr; i < nr; i++) {
		const struct share_sample *sample = share__sample(share, i);
		u32 skipped = share->line_size - share_sample__offset(sample, share), size;
		struct mem_spot spot;

		if (!sample->access.exact || skipped >= MAX_ACCESS_SIZE ||
		    !mem_identity__may_be_shared(identity_of(sample, share)))
			continue;

		spot = share_sample__spot(sample, share);
		size = min_t(u32, mem_names__extent(share->names, &spot).size, MAX_ACCESS_SIZE);
		for (; skipped < size && (spot.vaddr + skipped) % MEM_SMALL_PAGE;
		     skipped += share->line_size) {
			struct share_sample *copy = mem_set__extend(&share->samples);

			if (IS_ERR(copy))
				return PTR_ERR(copy);
			*copy = *share__sample(share, i);
			copy->skipped = skipped;
		}
	}
	return 0;
}

static u32 line_in_page(const struct share_sample *sample, const struct share *share)
{
	return (sample->access.vaddr + sample->skipped) % MEM_SMALL_PAGE & -share->line_size;
}

static bool line_key(void *priv, const void *entry, struct mem_group_key *key)
{
	const struct share_sample *sample = entry;
	const struct finder *finder = priv;
	const struct share *share = finder->share;

	key->high = mem_identity__group(identity_of(sample, share), finder->match, sample->own,
					sample->access.op == MEM_OP_STORE);
	key->low = line_in_page(sample, share);
	return !sample->in_line && key->high != MEM_NONE;
}

/* Adds the @size bytes from @before bytes ahead of the access to those that it stands for. */
static void widen(struct share_sample *sample, const struct share *share, s64 before, s64 size)
{
	s64 start = (s64)share_sample__offset(sample, share) - sample->skipped - before;

	sample->first = min_t(s64, max_t(s64, start, 0), sample->first);
	sample->past = max_t(s64, min_t(s64, start + size, share->line_size), sample->past);
}

/* A store is seldom sampled if the load before it takes the miss, but the code shows it. */
static void read_code(struct share_sample *sample, const struct share *share)
{
	struct mem_spot spot = share_sample__spot(sample, share);
	struct mem_extent extent = mem_names__extent(share->names, &spot);

	sample->first = share_sample__offset(sample, share);
	sample->past = sample->first + 1;
	widen(sample, share, 0, extent.size);
	if (extent.in_lock && extent.lock_size)
		widen(sample, share, extent.lock_offset, extent.lock_size);
	else if (extent.in_lock)
		widen(sample, share, MAX_LOCK_SIZE / 2, MAX_LOCK_SIZE);

	sample->in_lock = extent.in_lock;
	sample->spins = extent.in_spin;
	sample->copies = extent.is_copied;
	/* A page fault is a first touch, which says too little of how the line is used. */
	if (sample->access.op == MEM_OP_UNKNOWN)
		return;
	sample->writes = sample->access.op == MEM_OP_STORE || extent.in_lock ||
			 (extent.size && spot.mapping->prot != PROT_READ &&
			  mem_names__also_stores(share->names, &spot));
}

static int name_sample(struct share_sample *sample, struct share *share)
{
	struct mem_place place;
	int err = mem_structures__add(&share->structures, &sample->access,
				      sample->skipped ? 0 : sample->cost, &place);

	if (err)
		return err;

	sample->member = place.field->id;
	/* A lock, or another object of a library, can't be split. */
	if (place.field->name && place.field->name->whole) {
		sample->first = share_sample__offset(sample, share);
		sample->past = sample->first + 1;
		widen(sample, share, sample->access.vaddr - place.start, place.size);
		sample->in_lock |= place.field->name->is_lock;
		sample->writes |= sample->in_lock && sample->access.op != MEM_OP_UNKNOWN;
	}
	return 0;
}

static bool has_two_threads(const struct share *share, struct share_sample **samples, u32 nr)
{
	u32 task = share_sample__thread(samples[0], share)->task;

	while (--nr) {
		if (share_sample__thread(samples[nr], share)->task != task)
			return true;
	}
	return false;
}

static int add_line(struct share *share, struct share_sample **samples, u32 nr,
		    struct share_line line)
{
	double cost = 0;
	int err = 0;

	line.first = share->nr_in_lines;
	line.nr = nr;
	line.is_folded = samples[0]->folded_to;
	for (u32 i = 0; i < nr && !err; i++) {
		struct share_sample *sample = samples[i];
		const struct mem_thread *thread = share_sample__thread(sample, share);
		u64 frame = share__stay(share, sample->stay)->key.frame;

		err = line.is_named ? name_sample(sample, share) : 0;
		sample->in_line = true;
		share->thread_in[thread->id] |= line.doubt ? SHARE_IN_UNPROVEN : SHARE_IN_PROVEN;
		share->in_order[share->nr_in_lines++] = sample;

		line.is_written |= sample->writes || sample->spins;
		line.samples += !sample->skipped;
		cost += sample->cost;
		if (frame)
			line.paddr = frame << MEM_SMALL_SHIFT | line_in_page(sample, share);
	}
	line.cost = cost;

	share->lines[share->nr_lines++] = line;
	share->max_in_line = max_t(size_t, share->max_in_line, nr);
	share->has_writes |= line.is_written;
	return err;
}

static int by_time(const void *left, const void *right)
{
	const struct share_sample *a = *(void * const *)left, *b = *(void * const *)right;

	return mem_compare(a->time, b->time) ?: mem_compare((uintptr_t)a, (uintptr_t)b);
}

int share__add_lines(struct share *share, struct share_sample **samples, u32 nr,
		     enum mem_doubt doubt)
{
	/* Most lines are only read a few times. They need no cure, so spare the work. */
	struct share_line line = { .doubt = doubt, .is_named = nr >= 2 * SHARE_ENOUGH };
	int err = 0;

	/* Only the copies are out of order, and they come last. */
	if (samples[nr - 1]->skipped)
		qsort(samples, nr, sizeof(*samples), by_time);
	for (u32 i = 0; i < nr; i++) {
		read_code(samples[i], share);
		line.is_named |= samples[i]->writes || samples[i]->spins;
	}

	for (int taken; nr && !err; samples += taken, nr -= taken) {
		taken = line.is_named ? share__part_objects(share, samples, nr) : (int)nr;
		if (taken < 0)
			return taken;
		if (has_two_threads(share, samples, taken))
			err = add_line(share, samples, taken, line);
	}
	return err;
}

static int consider_line(void *priv, void **members, u32 nr)
{
	struct share_sample **samples = (struct share_sample **)members;
	const struct finder *finder = priv;
	struct share *share = finder->share;
	const struct mem_identity *identity = identity_of(samples[0], share);
	const struct mem_process *process = share_sample__thread(samples[0], share)->process;
	bool two_processes = false, two_pages = false;
	enum mem_doubt doubt = identity->doubt;

	if (!has_two_threads(share, samples, nr))
		return 0;

	for (u32 i = 1; i < nr; i++) {
		const struct mem_identity *other = identity_of(samples[i], share);

		two_processes |= share_sample__thread(samples[i], share)->process != process;
		two_pages |= other->page != identity->page;
		doubt = min_t(u8, doubt, other->doubt);
	}

	if (finder->match == MEM_MATCH_PAGE)
		doubt = mem_stays__doubt(&share->stays, identity->page, two_processes);
	if (finder->match != MEM_MATCH_COMMON)
		return share__add_lines(share, samples, nr, doubt);
	/* A line of just one of the pages is better judged with its stores. */
	return two_pages ? share__add_lines(share, samples, nr, MEM_PROVEN) : 0;
}

void share__count_left_out(struct share *share)
{
	for (u32 i = 0; i < share->samples.nr; i++) {
		const struct share_sample *sample = share__sample(share, i);
		enum mem_reason reason = mem_identity__why_alone(identity_of(sample, share),
								 sample->own);

		share->totals->excluded[reason] += !sample->in_line && !sample->skipped;
	}
}

int share__find_lines(struct share *share)
{
	struct finder finder = { .share = share };
	int err;

	for (u32 i = 0; i < share->samples.nr; i++) {
		struct share_sample *sample = share__sample(share, i);

		sample->worker = mem_jobs__worker(&share->jobs, share_sample__thread(sample, share),
						  sample->worker);
	}

	err = copy_crossings(share);
	share->in_order = mem_array__new(share->samples.nr, sizeof(*share->in_order));
	/* A line has two samples or more. Pages that stay unused cost nothing. */
	share->lines = mem_array__new(share->samples.nr / 2, sizeof(*share->lines));
	share->thread_in = calloc(share->reader->tasks.threads.nr + 1, sizeof(u8));
	if (!share->in_order || !share->lines || !share->thread_in)
		return -ENOMEM;

	for (; finder.match < MEM_MATCH_MAX && !err; finder.match++) {
		if (mem_stays__have(&share->stays, finder.match))
			err = mem_set__visit_by_key(&share->samples, line_key, consider_line,
						    &finder);
	}
	return err;
}
