// SPDX-License-Identifier: GPL-2.0
/* Gives each line its verdict: from the bytes that its threads use, and from when they do. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "mem/report/share/parties.h"

/* How many writers on each side a touch is compared with, which bounds the time. */
#define REACH		64
/* The largest lock of the C library, for those whose size is unknown. */
#define MAX_LOCK_SIZE	56
/* Longer than any time slice: these are phases of the program. */
#define LONG_TURN	(50 * NSEC_PER_MSEC)

/* A claim is a touch with the bytes that it stands for, from the start of the line. */
struct claim {
	struct share_touch *touch;
	const struct share_party *party;
	const struct mem_heap_object *heap;
	s64 start, end;
	u32 task;
	bool in_unsized_lock;
	bool handed;			/* its address goes from thread to thread */
};

struct judge {
	struct share *share;
	struct share_parties parties, at_address;
	struct claim *claims;
	const struct claim **writers;
	u32 nr, nr_writers;
	u32 stay;			/* that has most samples */
	/* What the latest weigh() found. */
	u64 true_samples, false_samples;
	bool any_handed;
};

static void widen(struct claim *claim, s64 start, s64 size)
{
	claim->start = min(claim->start, start);
	claim->end = max(claim->end, start + size);
}

static void stake_claims(struct judge *judge, struct share_touch **touches, u32 nr)
{
	struct share *share = judge->share;

	judge->nr = nr;
	judge->nr_writers = 0;
	for (u32 i = 0; i < nr; i++) {
		struct share_touch *touch = touches[i];
		struct mem_spot spot = share_touch__spot(touch, share);
		struct mem_extent extent = mem_names__extent(share->names, &spot);
		int offset = share_touch__offset(touch, share), start = offset - touch->skipped;
		struct claim *claim = &judge->claims[i];

		*claim = (struct claim){
			.touch		= touch,
			.party		= share_parties__of(&judge->parties, touch),
			.heap		= spot.heap,
			.task		= share_touch__thread(touch, share)->task,
			.start		= offset,
			.end		= offset + 1,
			.in_unsized_lock = extent.in_lock && !extent.lock_size,
		};
		widen(claim, start, extent.size);
		if (extent.in_lock && extent.lock_size)
			widen(claim, start - (int)extent.lock_offset, extent.lock_size);
		touch->in_lock = extent.in_lock;
		if (touch->stores)
			judge->writers[judge->nr_writers++] = claim;
	}
}

/* A lock, or another object of a library, can't be split. Returns whether there is any. */
static bool claim_whole_members(struct judge *judge)
{
	struct share *share = judge->share;
	bool found = false;

	for (struct claim *claim = judge->claims; claim < judge->claims + judge->nr; claim++) {
		struct mem_spot spot = share_touch__spot(claim->touch, share);
		u64 base = claim->touch->key.vaddr - share_touch__offset(claim->touch, share);
		struct mem_name name;

		if (mem_names__find(share->names, &spot, &name) && name.whole) {
			widen(claim, name.start - base, name.size);
			claim->in_unsized_lock = false;
			found = true;
		}
	}
	return found;
}

static void find_handed_addresses(struct judge *judge, struct share_touch **touches)
{
	const struct share *share = judge->share;

	for (u32 first = 0, past; first < judge->nr; first = past) {
		unsigned int offset = share_touch__offset(touches[first], share);
		struct share_turns turns;

		for (past = first + 1; past < judge->nr; past++) {
			if (share_touch__offset(touches[past], share) != offset)
				break;
		}
		if (past - first < 2)
			continue;

		turns = share__turns(share, judge->stay, touches[first]->key.vaddr, false);
		share_parties__clear(&judge->at_address);
		share_parties__add(&judge->at_address, touches + first, past - first);
		if (!share_parties__take_turns(&judge->at_address, &judge->parties, turns))
			continue;
		for (u32 i = first; i < past; i++)
			judge->claims[i].handed = true;
	}
}

static bool have_common_bytes(const struct claim *a, const struct claim *b)
{
	if (a->touch->in_lock && b->touch->in_lock && (a->in_unsized_lock || b->in_unsized_lock))
		return llabs(a->start - b->start) < MAX_LOCK_SIZE;
	return a->start < b->end && b->start < a->end;
}

/* Two blocks with an address in common never existed at the same time. */
static bool succeed_each_other(const struct mem_heap_object *a, const struct mem_heap_object *b)
{
	return a && b && a->origin != b->origin && a->process == b->process &&
	       a->start < b->start + b->size && b->start < a->start + a->size;
}

/* What @writer does to @claim: SHARE_TRUE, SHARE_FALSE or nothing. */
static enum share_verdict effect(struct judge *judge, const struct claim *writer,
				 const struct claim *claim)
{
	bool common;

	if (writer->party == claim->party || writer->task == claim->task ||
	    succeed_each_other(writer->heap, claim->heap))
		return SHARE_READ_ONLY;

	common = have_common_bytes(writer, claim);
	if (!share_parties__overlap(&judge->parties, writer->party, claim->party) ||
	    (common && writer->handed && claim->handed)) {
		judge->any_handed |= common;
		return SHARE_READ_ONLY;
	}
	return common ? SHARE_TRUE : SHARE_FALSE;
}

static enum share_verdict weigh(struct judge *judge)
{
	const struct claim *claim;
	u32 nearest = 0;

	judge->true_samples = 0;
	judge->false_samples = 0;
	judge->any_handed = false;

	for (claim = judge->claims; claim < judge->claims + judge->nr; claim++) {
		enum share_verdict effects = SHARE_READ_ONLY;
		u32 past;

		while (nearest < judge->nr_writers && judge->writers[nearest] < claim)
			nearest++;
		past = min(nearest + REACH, judge->nr_writers);
		for (u32 i = max_t(u32, nearest, REACH) - REACH; i < past; i++) {
			effects |= effect(judge, judge->writers[i], claim);
			if (effects & SHARE_TRUE)
				break;
		}

		/* Bytes that are shared anyway gain nothing from a line of their own. */
		claim->touch->is_victim = effects == SHARE_FALSE;
		if (effects & SHARE_TRUE)
			judge->true_samples += claim->touch->samples;
		else if (effects)
			judge->false_samples += claim->touch->samples;
	}
	return (judge->true_samples ? SHARE_TRUE : 0) | (judge->false_samples ? SHARE_FALSE : 0);
}

/* Threads that each have their own bytes, and alternate, only lack a second CPU to fight. */
static bool is_handed_on(const struct judge *judge, const struct share_line *line, u64 hitm)
{
	struct share_turns turns = share__turns(judge->share, judge->stay,
						judge->claims->touch->key.vaddr, true);

	/* The hardware saw the fight itself. */
	if (hitm * 8 >= line->samples ||
	    !share_parties__take_turns(&judge->parties, &judge->parties, turns))
		return false;
	return line->verdict != SHARE_FALSE || judge->any_handed ||
	       (judge->share->is_timed && line->cost / (turns.changes + 1.0) > LONG_TURN);
}

/* The samples that a verdict would fall without: those of all threads but the busiest. */
static u64 count_seconds(const struct share_parties *parties)
{
	u64 sum = 0, most = 0;

	for (u32 i = 0; i < parties->nr; i++) {
		sum += parties->all[i].all.draws;
		most = max(most, parties->all[i].all.draws);
	}
	return sum - most;
}

static void judge_written(struct judge *judge, struct share_line *line, u64 hitm)
{
	struct share_touch **touches = judge->share->members + line->first;
	u64 support = min(judge->parties.stores.draws, count_seconds(&judge->parties));

	stake_claims(judge, touches, line->nr);
	if (hitm * 8 < line->samples)
		find_handed_addresses(judge, touches);

	line->verdict = weigh(judge);
	if ((line->verdict & SHARE_FALSE) && judge->share->names_members &&
	    claim_whole_members(judge))
		line->verdict = weigh(judge);

	if (!line->verdict || is_handed_on(judge, line, hitm)) {
		share_line__hand_off(line, judge->share);
		return;
	}
	line->few_samples = support < SHARE_FEW_SAMPLES;
	if (line->verdict == SHARE_MIXED)
		line->few_samples |= min(judge->true_samples, judge->false_samples) <
				     SHARE_FEW_SAMPLES;
}

static void judge_line(struct judge *judge, struct share_line *line)
{
	struct share_touch **touches = judge->share->members + line->first;
	u32 most = 0, stores = 0;
	bool unknown = false;
	u64 hitm = 0;

	for (u32 i = 0; i < line->nr; i++) {
		const struct share_touch *touch = touches[i];

		unknown |= touch->samples > touch->loads + touch->stores;
		stores |= touch->stores;
		hitm += touch->hitm;
		if (touch->samples > most) {
			most = touch->samples;
			judge->stay = touch->key.stay;
		}
	}

	line->few_samples = line->samples < 2 * SHARE_FEW_SAMPLES;
	if (!stores) {
		line->verdict = unknown ? SHARE_UNKNOWN : SHARE_READ_ONLY;
		return;
	}

	share_parties__clear(&judge->parties);
	share_parties__add(&judge->parties, touches, line->nr);
	share_parties__finish(&judge->parties);
	judge_written(judge, line, hitm);
}

void share_line__hand_off(struct share_line *line, const struct share *share)
{
	line->verdict = SHARE_HANDOFF;
	for (u32 i = 0; i < line->nr; i++)
		share->members[line->first + i]->is_victim = false;
}

int share__judge_lines(struct share *share)
{
	struct judge judge = {
		.share		= share,
		.claims		= calloc(share->max_members + 1, sizeof(*judge.claims)),
		.writers	= calloc(share->max_members + 1, sizeof(*judge.writers)),
	};
	int err = share_parties__init(&judge.parties, share) ?:
		  share_parties__init(&judge.at_address, share);

	if (!judge.claims || !judge.writers)
		err = -ENOMEM;
	for (size_t i = 0; i < share->nr_lines && !err; i++)
		judge_line(&judge, &share->lines[i]);

	share_parties__exit(&judge.parties);
	share_parties__exit(&judge.at_address);
	free(judge.claims);
	free(judge.writers);
	return err;
}
