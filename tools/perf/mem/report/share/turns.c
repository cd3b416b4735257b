// SPDX-License-Identifier: GPL-2.0
/*
 * Counts how often a line, and an address in it, changes hands. That takes the
 * order of the samples, which touches don't keep. Only samples that are close
 * in time matter, so a small table of the latest lines will do, as in a cache.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "mem/report/share/share.h"

#define SEATS_BITS	13
#define NR_SEATS	BIT(SEATS_BITS)
/* Above the period of any source, and below the time that a scheduler lets a job wait. */
#define CLOSE		(8 * NSEC_PER_MSEC)
/* Sets a job's number apart from a task's. */
#define IS_JOB		BIT(29)

struct place {
	u32 stay;
	u16 offset;			/* in the page */
	u16 is_line;
};

struct tally {
	struct place place;
	struct share_turns turns;
};

struct share_seat {
	struct tally tally;
	u64 clock;			/* of the latest sample */
	u32 party : 30;			/* likewise */
	u32 taken : 1;
	u32 just_changed : 1;
};

static int vacate(struct share *share, const struct share_seat *seat)
{
	const struct share_turns *turns = &seat->tally.turns;
	struct tally *tally;

	if (!turns->changes && turns->close < 2)
		return 0;

	tally = mem_set__findnew(&share->tallies, &seat->tally.place);
	if (IS_ERR(tally))
		return PTR_ERR(tally);
	tally->turns.changes += turns->changes;
	tally->turns.close += turns->close;
	tally->turns.close_changes += turns->close_changes;
	tally->turns.rallies += turns->rallies;
	return 0;
}

/* Returns 1 if the place had its seat already, or else 0 or an error. */
static int visit(struct share *share, struct place place, const struct share_visit *by)
{
	u64 word = mem_word(&place), gap;
	struct share_seat *seat = &share->seats[mem_hash(0, word) >> (64 - SEATS_BITS)];
	struct share_turns *turns = &seat->tally.turns;
	u32 party = by->job ? IS_JOB | by->job : by->task;
	bool change, close;

	if (!seat->taken || mem_word(&seat->tally.place) != word) {
		int err = vacate(share, seat);

		*seat = (struct share_seat){
			.tally.place	= place,
			.clock		= by->clock,
			.party		= party,
			.taken		= true,
		};
		return err;
	}

	gap = max(by->clock, seat->clock) - min(by->clock, seat->clock);
	change = seat->party != party;
	close = gap < CLOSE;
	/* An echo says nothing about who else was there. */
	if (!change && by->is_echo)
		return 1;

	turns->changes += change;
	turns->close += close;
	turns->close_changes += change && close;
	turns->rallies += change && close && seat->just_changed;
	seat->just_changed = change && close;
	seat->clock = by->clock;
	seat->party = party;
	return 1;
}

int share__start_turns(struct share *share)
{
	mem_set__init(&share->tallies, sizeof(struct tally), sizeof(struct place));
	share->seats = calloc(NR_SEATS, sizeof(*share->seats));
	return share->seats ? 0 : -ENOMEM;
}

int share__count_turn(struct share *share, const struct share_touch_key *key,
		      const struct share_visit *by)
{
	u16 offset = key->vaddr % SHARE_PAGE_SIZE;
	int ret = visit(share, (struct place){ key->stay, offset & -share->line_size, true }, by);

	if (ret > 0)
		ret = visit(share, (struct place){ key->stay, offset, false }, by);
	return min(ret, 0);
}

int share__finish_turns(struct share *share)
{
	int err = 0;

	for (u32 i = 0; i < NR_SEATS && !err; i++)
		err = vacate(share, &share->seats[i]);
	zfree(&share->seats);
	return err;
}

struct share_turns share__turns(const struct share *share, u32 stay, u64 vaddr, bool of_line)
{
	struct place place = { stay, vaddr % SHARE_PAGE_SIZE, of_line };
	const struct tally *tally;

	if (of_line)
		place.offset &= -share->line_size;
	tally = mem_set__find(&share->tallies, &place);
	return tally ? tally->turns : (struct share_turns){};
}
