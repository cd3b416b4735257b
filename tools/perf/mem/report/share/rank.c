// SPDX-License-Identifier: GPL-2.0
/* Puts lines and findings in order: the proven first, then by verdict, evidence and cost. */
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/share/share.h"

/* The higher, the earlier, whatever the cost. */
static u8 class_of(const struct share_line *line, const struct share_finding *finding)
{
	bool is_contended = share_verdict__is_contended(line->verdict);
	bool is_sure = !share_finding__has_few_samples(finding) && !finding->on_one_cpu;

	return !line->doubt << 3 | is_contended << 2 | (is_contended && is_sure) << 1 |
	       (line->verdict != SHARE_HANDOFF);
}

static int line_order(const void *left, const void *right)
{
	const struct share_line *a = left, *b = right;

	return b->class - a->class ?: share_cost__compare(a->cost, b->cost) ?:
	       mem_compare(a->paddr, b->paddr) ?: mem_compare(a->first, b->first);
}

/* A mixed finding is two faults with two cures, and ranks as the greater. */
static float greater_part(const struct share_finding *finding)
{
	double part = finding->verdict == SHARE_MIXED ? finding->false_cost : 0;

	return max(part, finding->cost - part);
}

static int finding_order(const void *left, const void *right, void *priv)
{
	const struct share_finding *a = left, *b = right;
	const struct share_line *lines = priv;

	return lines[b->line].class - lines[a->line].class ?:
	       share_cost__compare(greater_part(a), greater_part(b)) ?:
	       mem_compare(a->line, b->line);
}

static void keep_wanted_lines(struct share *share)
{
	size_t kept = 0;

	for (size_t i = 0; i < share->nr_lines; i++) {
		struct share_line *line = &share->lines[i];
		unsigned int bit = line->doubt ? SHARE_WANT_UNPROVEN : BIT(line->verdict);

		line->class = class_of(line, &share->findings[line->finding]);
		if (!share->verdicts || share->verdicts & bit) {
			share->nr_proven += !line->doubt;
			share->lines[kept++] = *line;
		} else {
			share->totals->excluded[MEM_REASON_FILTERED] += line->samples;
		}
	}
	share->nr_lines = kept;
}

void share__rank(struct share *share)
{
	size_t kept = 0;

	keep_wanted_lines(share);
	qsort(share->lines, share->nr_lines, sizeof(*share->lines), line_order);
	share__chain_lines(share);

	for (size_t i = 0; i < share->nr_findings; i++) {
		if (share->findings[i].nr_lines)
			share->findings[kept++] = share->findings[i];
	}
	share->nr_findings = kept;
	qsort_r(share->findings, kept, sizeof(*share->findings), finding_order, share->lines);

	for (size_t i = 0; i < kept; i++) {
		share_finding__for_each_line(&share->findings[i], share, line)
			line->finding = i;
	}
}
