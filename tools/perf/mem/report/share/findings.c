// SPDX-License-Identifier: GPL-2.0
/*
 * Gathers the lines that one change would cure into a finding. An instruction
 * that accesses two lines of one variable, or of the blocks of one allocation
 * site, finds the same type in both: they are parts of an array, or its like.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "util/base/groups.h"
#include "mem/resolve/heap-sites.h"
#include "mem/report/share/parties.h"

/* A line's further instructions seldom join anything new. */
#define MAX_INSTRUCTIONS	8

/* The first line in which an instruction was seen. */
struct sighting {
	u64 hash;			/* of the owner, the verdict and the instruction */
	u32 line;
};

/* Returns the allocation site or the variable, or NULL. */
static const void *owner_of(const struct share *share, const struct mem_spot *spot)
{
	const struct heap_origin *origin;
	u64 offset;

	if (!spot->heap)
		return mem_symbols__variable(&share->reader->symbols, spot->mapping, spot->vaddr,
					     &offset);

	origin = mem_heap__origin(&share->reader->symbols, spot->heap);
	return origin ? origin->site : NULL;
}

static int sight(struct share *share, struct mem_set *sightings, u32 line, u64 hash)
{
	struct mem_links links = { &share->lines->finding, sizeof(*share->lines) };
	u32 nr = sightings->nr;
	struct sighting *sighting = mem_set__findnew(sightings, &hash);

	if (IS_ERR(sighting))
		return PTR_ERR(sighting);
	if (sightings->nr > nr)
		sighting->line = line;
	else
		mem_links__join(links, sighting->line, line);
	return 0;
}

static int join_by_touch(struct share *share, struct mem_set *sightings, u32 line,
			 const struct share_touch *touch)
{
	const struct share_stay_key *page = &share__stay(share, touch->key.stay)->key;
	struct mem_spot spot = share_touch__spot(touch, share);
	const void *owner = owner_of(share, &spot);
	u64 hash = mem_hash(spot.code->object->id, mem_mapping__offset(spot.code, spot.ip));

	hash = mem_hash(hash, share->lines[line].verdict);
	if (owner)
		return sight(share, sightings, line, mem_hash(hash, (uintptr_t)owner));
	/* All locks have the same instructions. */
	if (touch->in_lock)
		return 0;

	/* Memory with no name has no known bounds: it reaches to the next page. */
	hash = mem_hash(hash, ((u64)page->process << 2 | page->space) << 32 | page->holder);
	return sight(share, sightings, line, mem_hash(hash, page->index)) ?:
	       sight(share, sightings, line, mem_hash(hash, page->index + 1));
}

/* Leaves an earlier line of its finding, or the line itself, in share_line::finding. */
static int join_lines(struct share *share)
{
	struct mem_set sightings;
	int err = 0;

	mem_set__init(&sightings, sizeof(struct sighting), sizeof(u64));
	for (u32 i = 0; i < share->nr_lines && !err; i++) {
		struct share_line *line = &share->lines[i];
		u32 nr = 0;
		u64 ip = 0;

		line->finding = i;
		/* Most lines are only read a few times. They need no cure, so spare the work. */
		if (line->doubt || (line->few_samples && (line->verdict == SHARE_READ_ONLY ||
							  line->verdict == SHARE_UNKNOWN)))
			continue;

		for (u32 t = 0; t < line->nr && nr < MAX_INSTRUCTIONS && !err; t++) {
			const struct share_touch *touch = share->members[line->first + t];

			if (!touch->ip || touch->ip == ip)
				continue;
			ip = touch->ip;
			nr++;
			err = join_by_touch(share, &sightings, i, touch);
		}
	}
	mem_set__exit(&sightings);
	return err;
}

static void number_findings(struct share *share)
{
	struct share_line *lines = share->lines;

	share->nr_findings = 0;
	for (u32 i = 0; i < share->nr_lines; i++) {
		u32 earlier = lines[i].finding;

		lines[i].finding = earlier == i ? share->nr_findings++ : lines[earlier].finding;
	}
}

/* Too few samples of a large buffer fall in one line to show that it was handed over. */
static void judge_as_one(struct share *share, struct share_parties *parties,
			 struct share_finding *finding)
{
	struct share_line *line;

	share_parties__clear(parties);
	for (line = share->lines + finding->line; line; line = share__next(share, line))
		share_parties__add(parties, share->members + line->first, line->nr);
	share_parties__finish(parties);

	if (!share_parties__never_overlap(parties))
		return;
	for (line = share->lines + finding->line; line; line = share__next(share, line))
		share_line__hand_off(line, share);
}

void share__sum_findings(struct share *share)
{
	for (size_t i = 0; i < share->nr_findings; i++)
		share->findings[i] = (struct share_finding){ .line = SHARE_NONE };

	for (u32 i = share->nr_lines; i--;) {
		struct share_line *line = &share->lines[i];
		struct share_finding *finding = &share->findings[line->finding];

		line->next = finding->line;
		finding->line = i;
		finding->nr_lines++;
		finding->samples += line->samples;
		finding->cost += line->cost;
	}
}

bool share_finding__has_few_samples(const struct share_finding *finding, const struct share *share)
{
	const struct share_line *line;

	for (line = share->lines + finding->line; line; line = share__next(share, line)) {
		if (!line->few_samples)
			return false;
	}
	return finding->nr_lines < SHARE_FEW_SAMPLES;
}

int share__find_findings(struct share *share)
{
	struct share_parties parties;
	int err = share_parties__init(&parties, share) ?: join_lines(share);

	if (err)
		goto out;

	number_findings(share);
	share->findings = mem_array__new(share->nr_findings, sizeof(*share->findings));
	if (!share->findings) {
		err = -ENOMEM;
		goto out;
	}

	share__sum_findings(share);
	for (size_t i = 0; i < share->nr_findings; i++) {
		struct share_finding *finding = &share->findings[i];

		if (finding->nr_lines > 1 &&
		    share_verdict__is_contended(share->lines[finding->line].verdict))
			judge_as_one(share, &parties, finding);
	}
out:
	share_parties__exit(&parties);
	return err;
}
