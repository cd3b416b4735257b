// SPDX-License-Identifier: GPL-2.0
/*
 * Do the workers use the same bytes of a line, or neighbouring ones?
 *
 * That two samples are at different offsets proves nothing: it is usual among a
 * few samples of a structure that all use alike. But then each address changes
 * hands about as often as its line does. Where the bytes have owners, the line
 * changes hands and the addresses don't. Both are counted for each member, over
 * all the lines of a finding.
 */
#include <string.h>
#include <linux/kernel.h>
#include "mem/report/share/judge.h"

#define MAX_NEARBY	32

static bool overlap(const struct share_sample *a, const struct share_sample *b)
{
	return a->first < b->past && b->first < a->past;
}

/* The nearest write among the samples that one worker has in a row, from @at on; or else @at. */
static const struct share_sample *write_in_run(struct share_sample **samples, u32 nr, u32 at,
					       int step)
{
	for (u32 i = at; i < nr && samples[i]->worker == samples[at]->worker; i += step) {
		if (samples[i]->writes)
			return samples[i];
	}
	return samples[at];
}

bool share_line__next_conflict(const struct share_line *line, const struct share *share,
			       struct share_conflict *c)
{
	struct share_sample **samples = share->in_order + line->first;

	while (++c->at < line->nr) {
		c->earlier = samples[c->at - 1];
		c->later = samples[c->at];
		if (c->earlier->worker == c->later->worker)
			continue;
		if (!c->later->writes)
			c->earlier = write_in_run(samples, line->nr, c->at - 1, -1);
		if (!c->earlier->writes)
			c->later = write_in_run(samples, line->nr, c->at, 1);
		if (share_samples__conflict(c->earlier, c->later, share))
			return true;
	}
	return false;
}

/*
 * Code that can't be read, such as a JIT's, shows no stores. There, one that is
 * sampled speaks for the worker's loads of those bytes.
 */
static void spread_stores(const struct share_line *line, const struct share *share,
			  const struct share_sample **stores)
{
	share_line__for_each_sample(line, share, sample) {
		if (sample->writes)
			stores[sample->first] = sample;
	}
	share_line__for_each_sample(line, share, sample) {
		const struct share_sample *store = stores[sample->first];
		struct mem_spot spot = share_sample__spot(sample, share);

		if (store && store->worker == sample->worker && spot.exact &&
		    spot.code->object->kind == MEM_OBJECT_ANON)
			sample->writes = true;
	}
	share_line__for_each_sample(line, share, sample)
		stores[sample->first] = NULL;
}

static void count_harm(const struct share *share, const struct share_sample *harmed,
		       const struct share_sample *harmer, bool close)
{
	struct share_member *member = share__member(share, harmed->member);

	if (!harmer->writes)
		return;

	member->harms++;
	member->close_harms += close;
	member->write_harms += harmed->writes;
	if (!member->votes) {
		member->harmed = harmed;
		member->harmer = harmer;
	}
	member->votes += member->harmer->member == harmer->member ? 1 : -1;
}

/* @rate is how often the line as a whole changes hands from one sample to the next. */
static void count_clash(const struct share *share, const struct share_sample *earlier,
			const struct share_sample *sample, float rate)
{
	struct share_member *both[] = {
		share__member(share, sample->member), share__member(share, earlier->member),
	};
	bool clash = share_samples__conflict(earlier, sample, share);

	/* An address that outlives its user says nothing about who shares it. */
	if (earlier->worker != sample->worker && !share_samples__are_rivals(earlier, sample, share))
		return;

	for (int i = 0; i < 1 + (both[0] != both[1]); i++) {
		both[i]->expected += rate;
		both[i]->clashes += clash;
		both[i]->write_clashes += clash && earlier->writes && sample->writes;
	}
}

static void count_use(const struct share *share, const struct share_sample *sample)
{
	struct share_member *member = share__member(share, sample->member);

	member->samples++;
	member->writes += sample->writes;
	member->spins += sample->spins;
	member->copies += sample->copies && !sample->writes;
	member->cost += sample->cost;
	member->users |= BIT_ULL(sample->worker % 64);
	member->writers |= sample->writes ? BIT_ULL(sample->worker % 64) : 0;
	if (!member->example ||
	    sample->writes + sample->access.atomic >
	    member->example->writes + member->example->access.atomic)
		member->example = sample;
}

void share_line__count_bytes(struct share_line *line, const struct share *share,
			     const struct share_sample **latest)
{
	struct share_conflict c = {};
	u32 conflicts = 0;

	spread_stores(line, share, latest);
	for (; share_line__next_conflict(line, share, &c); conflicts++) {
		if (!overlap(c.earlier, c.later)) {
			count_harm(share, c.earlier, c.later, share_conflict__is_close(&c, share));
			count_harm(share, c.later, c.earlier, share_conflict__is_close(&c, share));
		}
	}
	line->has_conflict = conflicts;

	share_line__for_each_sample(line, share, sample) {
		const struct share_sample *earlier = NULL;

		for (u32 byte = sample->first; byte < sample->past; byte++) {
			if (latest[byte] && (!earlier || latest[byte]->time > earlier->time))
				earlier = latest[byte];
			latest[byte] = sample;
		}
		if (earlier)
			count_clash(share, earlier, sample, conflicts / (line->nr - 1.0f));
		count_use(share, sample);
	}
	memset(latest, 0, share->line_size * sizeof(*latest));
}

/*
 * A harm counts if the address also had the chance to show that it is shared, or
 * if the two samples were so close that nothing else explains them.
 */
static float false_support(const struct share_member *member)
{
	return fminf(member->harms, member->expected + member->close_harms);
}

/* Whether the code of @sample writes @other each time too, through the same pointer. */
static bool comes_with(const struct share *share, const struct share_sample *sample,
		       const struct share_sample *other)
{
	s64 distance = (s64)share_sample__offset(sample, share) - sample->skipped - other->first;
	struct mem_spot spot = share_sample__spot(sample, share);
	struct mem_nearby nearby[MAX_NEARBY];

	for (int i = mem_names__nearby(share->names, &spot, nearby, MAX_NEARBY); i-- > 0;) {
		if (nearby[i].store && distance + nearby[i].delta >= 0 &&
		    distance + nearby[i].delta < other->past - other->first)
			return true;
	}
	return false;
}

/*
 * A worker that writes a contested member, such as a lock, has fetched the line
 * anyway. What else it uses there comes free, and parting that would add a miss.
 * The exception is a lone hot spot with a member that is not handed over, that other
 * code uses, and that takes much time by itself: the line is then often gone again.
 */
static bool comes_free(const struct share *share, const struct share_finding *finding,
		       const struct share_member *member, const struct share_member *harmer)
{
	if (!harmer->is_contested || !(member->users & harmer->writers))
		return false;
	return member->is_handed_over || finding->nr_lines > SHARE_SELDOM ||
	       member->cost * (member->harmer->in_lock ? 2 : SHARE_SELDOM) < harmer->cost ||
	       comes_with(share, member->harmed, member->harmer);
}

static bool is_victim(const struct share *share, const struct share_finding *finding,
		      const struct share_member *member)
{
	const struct share_member *harmer;

	if (!member->harms)
		return false;
	harmer = share__member(share, member->harmer->member);

	/* Two groups may each contest their own, as a queue's producers and consumers do. */
	if (member->is_contested)
		return !(member->users & harmer->writers) && member->harms >= 2 * SHARE_ENOUGH;
	/* Of what one writes and others read, only the writer can gain. */
	if (member->is_shared && !member->write_harms)
		return false;
	return !comes_free(share, finding, member, harmer);
}

enum share_verdict share_finding__judge_bytes(struct share_finding *finding,
					      const struct share *share)
{
	float for_true = 0, for_false = 0;
	u32 clashes = 0;

	share_finding__for_each_member(finding, share, member) {
		member->is_shared = member->clashes &&
				    member->clashes * SHARE_SELDOM >= member->expected;
		/* A setting is written too, but that is not sampled again and again. */
		member->is_handed_over = member->is_shared ||
					 (member->clashes && member->writes > 2);
		member->is_contested = member->is_shared &&
				       member->write_clashes * SHARE_SELDOM >= member->clashes;
		for_true += member->is_shared ? member->clashes : 0;
		clashes += member->clashes;
	}

	share_finding__for_each_member(finding, share, member) {
		member->is_victim = is_victim(share, finding, member);
		/* Of many members that are shared, chance makes a few look as if they weren't. */
		if (for_true >= SHARE_ENOUGH && false_support(member) < SHARE_ENOUGH)
			member->is_victim = false;
		if (member->is_victim)
			for_false += fmaxf(false_support(member), 0.1f);
	}

	if (for_false >= SHARE_ENOUGH && for_true < SHARE_ENOUGH)
		for_true = 0;
	if (!for_false) {
		finding->support = clashes;
		return clashes ? SHARE_TRUE : SHARE_HANDOFF;
	}
	finding->support = for_true ? fminf(for_true, for_false) : for_false;
	return for_true ? SHARE_MIXED : SHARE_FALSE;
}
