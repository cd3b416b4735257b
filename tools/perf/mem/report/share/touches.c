// SPDX-License-Identifier: GPL-2.0
/* Sums accesses up as touches, and accounts for those that are in no line. */
#include <errno.h>
#include <limits.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "mem/report/share/share.h"

#define ALL_PARTS	UINT_MAX
#define PREFETCH_AHEAD	16
/* That of AVX-512. What is larger saves registers or clears memory, and is no member. */
#define MAX_ACCESS_SIZE	64

/* A majority vote, which needs no list of the candidates. */
static void vote_for_ip(struct share_touch *touch, const struct share_access *access)
{
	bool store = access->op == MEM_OP_STORE;

	if (touch->stores && !store)
		return;

	if (!touch->votes || (store && !touch->stores)) {
		touch->ip = access->ip;
		touch->code = access->code;
		touch->exact = access->exact;
		touch->votes = 1;
	} else if (touch->ip != access->ip) {
		touch->votes--;
	} else if (touch->votes < SHARE_MAX_VOTES) {
		touch->votes++;
	}
}

int share_touch__add(struct share_touch *touch, const struct share_access *access)
{
	if (touch->samples == UINT_MAX) {
		pr_err("One thread has more than %u samples at one address.\n", UINT_MAX);
		return -EOVERFLOW;
	}

	vote_for_ip(touch, access);
	touch->mapping = access->mapping;
	touch->first = touch->samples ? touch->first : access->order;
	touch->last = access->order;
	touch->cost += access->cost;
	touch->samples++;
	touch->draws += !access->is_echo && touch->draws < SHARE_MAX_DRAWS;
	touch->loads += access->op == MEM_OP_LOAD;
	touch->stores += access->op == MEM_OP_STORE;
	touch->hitm += access->hitm;
	touch->weight += access->weight;
	touch->weighted += !!access->weight;
	return 0;
}

static void leave_out(struct share *share, const struct share_touch_key *key, u32 samples)
{
	const struct share_fate *fate = &share->fates[key->stay];
	enum mem_reason reason = MEM_REASON_NOT_SHARED;

	if (fate->reused)
		reason = MEM_REASON_FRAME_REUSED;
	else if (fate->copied & key->own)
		reason = MEM_REASON_PRIVATE_COPY;
	share->totals->excluded[reason] += samples;
}

/* A line takes two accesses: to one part of a stay, or to stays that belong together. */
static void find_busy_parts(struct share *share)
{
	const struct share_touch *touch = share->touches.entries;
	bool spans_parts = share->line_size > SHARE_PART_SIZE;
	struct share_fate *fates = share->fates;

	for (u32 i = 0; i < share->stays.nr; i++) {
		struct share_fate *fate = &fates[i];

		if (fate->page != i)
			fates[fate->page].busy_parts = ALL_PARTS;
		if (fate->page != i || fate->common != SHARE_NONE || fate->suspect != SHARE_NONE ||
		    (spans_parts && fate->met))
			fate->busy_parts = ALL_PARTS;
	}
	for (u32 i = 0; i < share->touches.nr; i++, touch++)
		fates[touch->key.stay].busy_parts |= share_touch_key__part(&touch->key);
}

/* Whether the line after that of @key may have another thread's access. */
static bool has_busy_neighbour(const struct share *share, const struct share_touch_key *key)
{
	const struct share_stay *stay = share__stay(share, key->stay);
	u32 part = share_touch_key__part(key), busy = share->fates[key->stay].busy_parts;
	u64 next = (key->vaddr | (share->line_size - 1)) + 1;

	/* The frame of the next page is unknown. */
	if (next - key->vaddr >= MAX_ACCESS_SIZE || !(next % SHARE_PAGE_SIZE))
		return false;
	if (!stay->met && busy != ALL_PARTS)
		return false;
	return (busy & part) || (!(next % SHARE_PART_SIZE) && (stay->parts & part << 1));
}

/* Gives @touch a copy in each further line that it reaches into. */
static int spill(struct share *share, struct share_touch touch)
{
	struct mem_spot spot = share_touch__spot(&touch, share);
	u32 size = min_t(u32, mem_names__extent(share->names, &spot).size, MAX_ACCESS_SIZE);

	for (u32 skipped = share->line_size - share_touch__offset(&touch, share);
	     skipped < size && (spot.vaddr + skipped) % SHARE_PAGE_SIZE;
	     skipped += share->line_size) {
		struct share_touch *copy = mem_set__extend(&share->touches);

		if (IS_ERR(copy))
			return PTR_ERR(copy);
		*copy = touch;
		copy->key.vaddr += skipped;
		copy->skipped = skipped;
		share->fates[copy->key.stay].busy_parts |= share_touch_key__part(&copy->key);
	}
	return 0;
}

static int spill_all(struct share *share)
{
	const struct share_access *firsts = share->firsts.entries;
	u32 nr = share->touches.nr;
	int err = 0;

	for (u32 i = 0; i < nr && !err; i++) {
		const struct share_touch *touch = mem_set__entry(&share->touches, i);

		if (has_busy_neighbour(share, &touch->key))
			err = spill(share, *touch);
	}

	nr = share->firsts.nr;
	for (u32 i = 0; i < nr && !err; i++) {
		u32 ahead = firsts[min(i + PREFETCH_AHEAD, nr - 1)].key.stay;

		__builtin_prefetch(&share->fates[ahead]);
		__builtin_prefetch(&share__stay(share, ahead)->parts);
		if (has_busy_neighbour(share, &firsts[i].key)) {
			struct share_touch touch = { .key = firsts[i].key, .is_first = true };

			err = share_touch__add(&touch, &firsts[i]) ?: spill(share, touch);
		}
	}
	return err;
}

int share__sift_firsts(struct share *share)
{
	const struct share_access *firsts = share->firsts.entries;
	u32 nr = share->firsts.nr;
	int err;

	find_busy_parts(share);
	err = spill_all(share);
	if (err)
		return err;

	for (u32 i = 0; i < nr; i++) {
		const struct share_touch_key *key = &firsts[i].key;
		struct share_touch *touch;

		__builtin_prefetch(&share->fates[firsts[min(i + PREFETCH_AHEAD, nr - 1)].key.stay]);
		if (!(share->fates[key->stay].busy_parts & share_touch_key__part(key))) {
			leave_out(share, key, 1);
			continue;
		}

		touch = mem_set__append(&share->touches, key);
		if (IS_ERR(touch))
			return PTR_ERR(touch);
		touch->is_first = true;
		share_touch__add(touch, &firsts[i]);
	}
	mem_set__exit(&share->firsts);
	return 0;
}

void share__count_left_out(struct share *share)
{
	const struct share_touch *touch = share->touches.entries;

	for (u32 i = 0; i < share->touches.nr; i++, touch++) {
		if (!touch->in_line && !touch->skipped)
			leave_out(share, &touch->key, touch->samples);
	}
}
