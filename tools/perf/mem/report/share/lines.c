// SPDX-License-Identifier: GPL-2.0
/* Gathers touches into lines. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/base/groups.h"
#include "mem/report/share/share.h"

/* Each round offers the touches that are not yet in a line to one kind of group. */
enum round {
	ROUND_COMMON,
	ROUND_PAGE,
	ROUND_SUSPECT,
};

struct finder {
	struct share *share;
	enum round round;
};

static u32 task_of(const struct share *share, const struct share_touch *touch)
{
	return share_touch__thread(touch, share)->task;
}

static u32 group_in_round(const struct share_fate *fate, const struct share_touch *touch,
			  enum round round)
{
	/* What is read of a merged page may be anybody's, so no claim rests on it. */
	bool merged = fate->doubt == SHARE_DOUBT_MERGED && !touch->stores;

	switch (round) {
	case ROUND_COMMON:
		return touch->key.own || merged ? SHARE_NONE : fate->common;
	case ROUND_PAGE:
		return merged ? SHARE_NONE : fate->page;
	case ROUND_SUSPECT:
	default:
		return fate->doubt == SHARE_DOUBT_MERGED && !merged ? SHARE_NONE : fate->suspect;
	}
}

static bool line_key(void *priv, const void *entry, struct mem_group_key *key)
{
	const struct share_touch *touch = entry;
	const struct finder *finder = priv;
	const struct share *share = finder->share;

	key->high = group_in_round(&share->fates[touch->key.stay], touch, finder->round);
	key->low = touch->key.vaddr % SHARE_PAGE_SIZE - share_touch__offset(touch, share);
	return !touch->in_line && key->high != SHARE_NONE;
}

static enum share_doubt doubt_of_page(const struct share *share, u32 page, bool two_processes)
{
	const struct share_stay_key *key = &share__stay(share, page)->key;

	if (key->space == SHARE_SPACE_PHYSICAL)
		return SHARE_DOUBT_NO_MAPPING;
	if (key->space == SHARE_SPACE_KERNEL)
		return mem_symbols__is_static(&share->reader->symbols,
					      key->index << SHARE_PAGE_SHIFT) ?
		       SHARE_PROVEN : SHARE_DOUBT_KERNEL;
	if (two_processes && !share__stay(share, page)->confirmed)
		return SHARE_DOUBT_LOST;
	if (share->fates[page].moved && !share->fates[page].met)
		return SHARE_DOUBT_MOVED;
	return SHARE_PROVEN;
}

static int by_offset(const void *left, const void *right, void *share)
{
	const struct share_touch *a = *(void * const *)left, *b = *(void * const *)right;

	return mem_compare(a->key.vaddr % SHARE_PAGE_SIZE, b->key.vaddr % SHARE_PAGE_SIZE) ?:
	       mem_compare(share__actor(share, &a->key).thread,
			   share__actor(share, &b->key).thread) ?:
	       mem_compare(a->key.is_actor, b->key.is_actor) ?:
	       mem_compare(a->key.who, b->key.who) ?:
	       mem_compare(a->skipped, b->skipped) ?:
	       mem_compare(a->key.vaddr, b->key.vaddr) ?:
	       mem_compare(a->key.stay, b->key.stay) ?:
	       mem_compare(b->is_first, a->is_first) ?:
	       mem_compare((uintptr_t)a, (uintptr_t)b);
}

static void add_line(struct share *share, void **members, u32 nr, enum share_doubt doubt)
{
	struct share_touch **touches = share->members + share->nr_members;
	struct share_line line = { .first = share->nr_members, .nr = nr, .doubt = doubt };
	u8 table = doubt ? SHARE_IN_UNPROVEN : SHARE_IN_PROVEN;
	double cost = 0;
	u32 latest = 0;

	memcpy(touches, members, nr * sizeof(*touches));
	qsort_r(touches, nr, sizeof(*touches), by_offset, share);
	for (u32 i = 0; i < nr; i++) {
		touches[i]->in_line = true;
		share->in_lines[share_touch__thread(touches[i], share)->id] |= table;
		line.samples += touches[i]->skipped ? 0 : touches[i]->samples;
		cost += touches[i]->cost;
		latest = max(latest, touches[i]->key.stay);
	}
	line.cost = cost;
	if (share->physical)
		line.paddr = (share__stay(share, latest)->key.frame << SHARE_PAGE_SHIFT) +
			     touches[0]->key.vaddr % SHARE_PAGE_SIZE -
			     share_touch__offset(touches[0], share);

	share->lines[share->nr_lines++] = line;
	share->nr_members += nr;
	share->max_members = max_t(size_t, share->max_members, nr);
	share->nr_proven += !doubt;
}

static int consider_line(void *priv, void **members, u32 nr)
{
	const struct finder *finder = priv;
	struct share *share = finder->share;
	const struct share_touch *first = members[0];
	const struct share_fate *fate = &share->fates[first->key.stay];
	const struct mem_thread *thread = share_touch__thread(first, share);
	bool two_threads = false, two_processes = false, two_pages = false;
	enum share_doubt doubt = fate->doubt;

	for (u32 i = 1; i < nr; i++) {
		const struct share_touch *touch = members[i];
		const struct share_fate *other = &share->fates[touch->key.stay];

		two_threads |= task_of(share, touch) != thread->task;
		two_processes |= share_touch__thread(touch, share)->process != thread->process;
		two_pages |= other->page != fate->page;
		doubt = min_t(u8, doubt, other->doubt);
	}

	if (!two_threads)
		return 0;

	if (finder->round == ROUND_PAGE)
		add_line(share, members, nr, doubt_of_page(share, fate->page, two_processes));
	else if (finder->round == ROUND_SUSPECT)
		add_line(share, members, nr, doubt);
	/* A line of just one of the pages is better judged with its stores. */
	else if (two_pages)
		add_line(share, members, nr, SHARE_PROVEN);
	return 0;
}

int share__find_lines(struct share *share)
{
	bool needed[ROUND_SUSPECT + 1] = { [ROUND_PAGE] = true };
	struct finder finder = { .share = share };
	int err = 0;

	share->members = mem_array__new(share->touches.nr, sizeof(*share->members));
	/* A line has two members or more. Pages that stay unused cost nothing. */
	share->lines = mem_array__new(share->touches.nr / 2, sizeof(*share->lines));
	share->in_lines = calloc(share->reader->tasks.threads.nr + 1, sizeof(u8));
	if (!share->members || !share->lines || !share->in_lines)
		return -ENOMEM;

	for (u32 i = 0; i < share->stays.nr; i++) {
		needed[ROUND_COMMON] |= share->fates[i].common != SHARE_NONE;
		needed[ROUND_SUSPECT] |= share->fates[i].suspect != SHARE_NONE;
	}
	for (; finder.round <= ROUND_SUSPECT && !err; finder.round++) {
		if (needed[finder.round])
			err = mem_set__visit_by_key(&share->touches, line_key, consider_line,
						    &finder);
	}
	if (err)
		return err;

	share__count_left_out(share);
	return 0;
}
