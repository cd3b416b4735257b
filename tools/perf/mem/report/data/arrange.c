// SPDX-License-Identifier: GPL-2.0
/* Orders of a struct's fields, and the cache lines that each makes its loops fetch. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/base/array.h"
#include "mem/report/data/layout.h"

/* The heaviest loops, which have this share of the time between them, say what is hot. */
#define HOT_SHARE	0.75

/* After those of the fields that a loop uses, which are the loop's number. */
enum {
	RANK_FIRST = -1,
	RANK_BULKY = LAYOUT_MAX_LOOPS,
	RANK_COLD,
	RANK_APART,
	RANK_LAST,
};

static u32 line_of(const struct layout_field *field)
{
	return field->offset / LAYOUT_LINE;
}

static u32 hot_loops(const struct layout_evidence *evidence)
{
	double share = 0;
	u32 nr = 0;

	while (nr < evidence->nr_loops && share < HOT_SHARE)
		share += evidence->loops[nr++];
	return BIT(nr) - 1;
}

/* Whether a thread may use @other while another writes @written, on a different line today. */
static bool would_disturb(const struct layout_field *written, const struct layout_field *other)
{
	if (!other->loops || line_of(written) == line_of(other))
		return false;
	return written->align >= LAYOUT_LINE || other->align >= LAYOUT_LINE ||
	       (other->loops & ~written->loops) ||
	       (written->threads && other->threads && !(written->threads & other->threads));
}

static bool must_stay_apart(const struct layout_evidence *evidence,
			    const struct layout_field *field)
{
	/* The author's own alignment counts, even if this run had no threads to need it. */
	if (field->align >= LAYOUT_LINE && field->offset)
		return true;

	if (!evidence->is_concurrent || !field->is_written)
		return false;

	for (u32 i = 0; i < evidence->nr_fields; i++) {
		if (would_disturb(field, &evidence->fields[i]))
			return true;
	}
	return false;
}

static int rank_of(const struct layout_evidence *evidence, const struct layout_field *field)
{
	u32 loops = field->loops & hot_loops(evidence);

	if (field->is_first || field->is_last)
		return field->is_first ? RANK_FIRST : RANK_LAST;
	if (must_stay_apart(evidence, field))
		return RANK_APART;
	if (!loops)
		return RANK_COLD;
	return field->size > LAYOUT_LINE ? RANK_BULKY : ffs(loops) - 1;
}

static int by_rank(const void *a, const void *b)
{
	const struct layout_field *left = a, *right = b;
	/* The widest first leaves no holes. */
	bool packs = left->rank > RANK_FIRST && left->rank < RANK_BULKY;

	return left->rank - right->rank ?: (packs ? mem_compare(right->align, left->align) : 0) ?:
	       mem_compare(left->offset, right->offset);
}

/* Fields that are kept apart stay with those that they share a line with today. */
static bool starts_line(const struct layout_field *field, const struct layout_field *previous)
{
	if (!field->is_apart)
		return previous->is_apart;
	return !previous->is_apart || line_of(field) != line_of(previous);
}

int layout_plan__hot_first(struct layout_plan *plan, const struct layout_evidence *evidence)
{
	u32 end = 0, align = evidence->align, nr = evidence->nr_fields;
	struct layout_field *field, *fields = memdup(evidence->fields, nr * sizeof(*fields));

	*plan = (struct layout_plan){ .fields = fields };
	if (!fields)
		return -ENOMEM;

	for (field = fields; field < fields + nr; field++)
		field->rank = rank_of(evidence, field);
	qsort(fields, nr, sizeof(*fields), by_rank);

	for (field = fields; field < fields + nr; field++) {
		field->is_apart = field->rank == RANK_APART;
		if (field > fields && starts_line(field, field - 1)) {
			end = roundup(end, LAYOUT_LINE);
			align = max_t(u32, align, LAYOUT_LINE);
		}
		if (field->rank != RANK_FIRST)
			field->place = roundup(end, field->align);
		end = max(end, field->place + field->size);

		plan->first_hot += field->rank == RANK_FIRST;
		plan->nr_hot += field->rank > RANK_FIRST && field->rank < RANK_COLD;
		if (field->rank < RANK_COLD)
			plan->hot_bytes = end;
	}
	plan->size = roundup(end, align);
	return 0;
}

static u32 count_lines(const struct layout_plan *plan, u32 nr_fields, u32 loop, u32 start)
{
	u32 lines = 0, next = 0;

	for (const struct layout_field *field = plan->fields; nr_fields--; field++) {
		u32 first = (start + field->place + field->used_from) / LAYOUT_LINE;
		u32 past = DIV_ROUND_UP(start + field->place + field->used_to, LAYOUT_LINE);

		if ((field->loops & BIT(loop)) && past > next) {
			lines += past - max(first, next);
			next = past;
		}
	}
	return lines;
}

double layout_plan__lines(const struct layout_plan *plan, const struct layout_evidence *evidence,
			  u32 align)
{
	double lines = 0, weight = 0;

	for (u32 start = 0; start < LAYOUT_LINE; start += align ?: 1) {
		double here = align ? 1 : evidence->starts[start];

		for (u32 loop = 0; loop < evidence->nr_loops; loop++) {
			double share = evidence->loops[loop] * here;

			lines += share * count_lines(plan, evidence->nr_fields, loop, start);
			weight += share;
		}
	}
	return weight ? lines / weight : 0;
}
