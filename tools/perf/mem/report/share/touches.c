// SPDX-License-Identifier: GPL-2.0
/* Sums accesses up as touches, and accounts for those that are in no line. */
#include <errno.h>
#include <limits.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "mem/report/share/share.h"

#define ALL_PARTS	UINT_MAX
#define PREFETCH_AHEAD	16

/* A majority vote, which needs no list of the candidates. */
static void vote_for_ip(struct share_touch *touch, const struct share_access *access)
{
	bool store = access->op == MEM_OP_STORE;

	if (touch->stores && !store)
		return;

	if (!touch->votes || (store && !touch->stores)) {
		touch->ip = access->ip;
		touch->code = access->code;
		touch->votes = 1;
	} else if (touch->ip != access->ip) {
		touch->votes--;
	} else if (touch->votes < USHRT_MAX) {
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
	touch->samples++;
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

int share__sift_firsts(struct share *share)
{
	const struct share_access *firsts = share->firsts.entries;
	u32 nr = share->firsts.nr;

	find_busy_parts(share);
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
		if (!touch->in_line)
			leave_out(share, &touch->key, touch->samples);
	}
}
