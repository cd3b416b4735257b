// SPDX-License-Identifier: GPL-2.0
/* Puts lines and findings in order: the proven first, then by verdict, evidence and cost. */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/base/radix.h"
#include "mem/report/share/share.h"

struct ranking {
	const struct share *share;
	struct mem_item *order, *spare;
	size_t nr;
};

/* The bits of a float that is not negative sort as the number does. */
static u64 merit(const struct share *share, const struct share_line *line, float cost)
{
	const struct share_finding *finding = &share->findings[line->finding];
	bool is_contended = share_verdict__is_contended(line->verdict);
	bool is_sure = !share_finding__has_few_samples(finding) && !finding->on_one_cpu;
	u64 class = !line->doubt << 3 | is_contended << 2 | (is_contended && is_sure) << 1 |
		    (line->verdict != SHARE_HANDOFF);
	u32 bits;

	memcpy(&bits, &cost, sizeof(bits));
	return ~(class << 32 | bits);
}

static u64 address_key(const struct share *share, u32 line)
{
	return share->lines[line].paddr;
}

static u64 line_key(const struct share *share, u32 line)
{
	return merit(share, &share->lines[line], share->lines[line].cost);
}

static u64 top_line_key(const struct share *share, u32 finding)
{
	return share->findings[finding].line;
}

/* A mixed finding is two faults with two cures, and ranks as the greater. */
static u64 finding_key(const struct share *share, u32 index)
{
	const struct share_finding *finding = &share->findings[index];
	double part = finding->verdict == SHARE_MIXED ? finding->false_cost : 0;

	return merit(share, &share->lines[finding->line], max(part, finding->cost - part));
}

/* Stable. */
static void sort_by(struct ranking *r, u64 (*key_of)(const struct share *share, u32 index))
{
	for (size_t i = 0; i < r->nr; i++)
		r->order[i].key = key_of(r->share, r->order[i].index);
	mem_radix__sort(r->order, r->spare, r->nr);

	for (size_t i = 0; i < r->nr; i++)
		r->spare[i].key = key_of(r->share, r->spare[i].index) >> 32;
	mem_radix__sort(r->spare, r->order, r->nr);
}

static bool is_wanted(const struct share *share, const struct share_line *line)
{
	return !share->verdicts ||
	       share->verdicts & (line->doubt ? SHARE_WANT_UNPROVEN : BIT(line->verdict));
}

void share__filter_lines(struct share *share)
{
	size_t kept = 0;

	share->nr_proven = 0;
	for (size_t i = 0; i < share->nr_lines; i++) {
		const struct share_line *line = &share->lines[i];

		if (is_wanted(share, line)) {
			share->nr_proven += !line->doubt;
			share->lines[kept++] = *line;
		} else {
			share->totals->excluded[MEM_REASON_FILTERED] += line->samples;
		}
	}
	share->nr_lines = kept;
}

static int rank_lines(struct share *share, struct ranking *r)
{
	struct share_line *ranked = mem_array__new(share->nr_lines, sizeof(*ranked));

	if (!ranked)
		return -ENOMEM;

	for (r->nr = 0; r->nr < share->nr_lines; r->nr++)
		r->order[r->nr].index = r->nr;
	sort_by(r, address_key);
	sort_by(r, line_key);
	for (size_t i = 0; i < r->nr; i++)
		ranked[i] = share->lines[r->order[i].index];

	mem_array__free(share->lines);
	share->lines = ranked;
	return 0;
}

static int rank_findings(struct share *share, struct ranking *r)
{
	struct share_finding *ranked = mem_array__new(share->nr_findings, sizeof(*ranked));

	if (!ranked)
		return -ENOMEM;

	share__chain_lines(share);
	r->nr = 0;
	for (size_t i = 0; i < share->nr_findings; i++) {
		if (share->findings[i].nr_lines)
			r->order[r->nr++].index = i;
	}
	sort_by(r, top_line_key);
	sort_by(r, finding_key);

	for (size_t i = 0; i < r->nr; i++) {
		ranked[i] = share->findings[r->order[i].index];
		share_finding__for_each_line(&ranked[i], share, line)
			line->finding = i;
	}
	mem_array__free(share->findings);
	share->findings = ranked;
	share->nr_findings = r->nr;
	return 0;
}

int share__rank(struct share *share)
{
	struct ranking r = {
		.share	= share,
		.order	= mem_array__new(share->nr_lines, 2 * sizeof(*r.order)),
	};
	int err;

	if (!r.order)
		return -ENOMEM;

	r.spare = r.order + share->nr_lines;
	err = rank_lines(share, &r) ?: rank_findings(share, &r);
	mem_array__free(r.order);
	return err;
}
