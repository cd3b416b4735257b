// SPDX-License-Identifier: GPL-2.0
/* A comparison as a table, as JSON and as CSV. */
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/format.h"
#include "mem/report/share/compare.h"

#define TOP_CHANGES	20
/* A share has changed if it has by this factor, and by a point or more. */
#define CHANGE_FACTOR	1.5

enum change { GONE, NEW, CHANGED, SAME, NR_CHANGES };

static const char * const change_names[] = { "gone", "new", "changed", "same" };
static const char * const side_names[] = { "before", "now" };

static const struct share_subject *subject_at(const struct share_comparison *comparison, size_t i)
{
	return mem_set__entry(&comparison->subjects, i);
}

static enum change change_of(const struct share_subject *subject)
{
	const struct share_side *before = &subject->sides[SHARE_BEFORE];
	const struct share_side *now = &subject->sides[SHARE_NOW];
	double low = min(before->percent, now->percent), high = max(before->percent, now->percent);

	if (!before->nr_lines || !now->nr_lines)
		return now->nr_lines ? NEW : GONE;
	if (before->verdict != now->verdict || (high >= low * CHANGE_FACTOR && high >= low + 1))
		return CHANGED;
	return SAME;
}

static bool is_timed(const struct share_comparison *comparison)
{
	return comparison->is_timed[SHARE_BEFORE] && comparison->is_timed[SHARE_NOW];
}

static void print_change(void *comparison, size_t index, FILE *out)
{
	const struct share_subject *subject = subject_at(comparison, index);
	int room = mem_view__columns() - fprintf(out, "%-8s", change_names[change_of(subject)]);

	for (int i = 0; i < SHARE_NR_SIDES; i++) {
		const struct share_side *side = &subject->sides[i];

		if (side->nr_lines)
			room -= fprintf(out, " %-6s %5.1f%% ", share_verdict__name(side->verdict),
					side->percent);
		else
			room -= fprintf(out, " %-6s %6s ", "-", "-");
	}

	room -= fprintf(out, " ");
	if (subject->member[0] && strcmp(subject->member, subject->owner)) {
		room -= mem_view__text(out, subject->member, -room / 2);
		room -= fprintf(out, " in ");
	}
	mem_view__text(out, subject->owner, -room);
	fputc('\n', out);
}

struct mem_table share_comparison__table(const struct share_comparison *comparison)
{
	return (struct mem_table){
		.title		= "Contention, compared with the baseline",
		.header		= is_timed(comparison) ?
				  "Change   Before   Time  Now      Time  Object" :
				  "Change   Before   Cost  Now      Cost  Object",
		.nr_rows	= comparison->nr_subjects,
		.top		= TOP_CHANGES,
		.row		= print_change,
		.priv		= (void *)comparison,
	};
}

void share_comparison__print_head(const struct share_comparison *comparison, FILE *out)
{
	size_t counts[NR_CHANGES] = {};

	for (size_t i = 0; i < comparison->nr_subjects; i++)
		counts[change_of(subject_at(comparison, i))]++;

	fprintf(out, "# Since the baseline: %zu gone, %zu new, %zu changed, %zu the same.\n",
		counts[GONE], counts[NEW], counts[CHANGED], counts[SAME]);
	if (is_timed(comparison))
		fprintf(out, "# False sharing went from %.1f%% of the time to %.1f%%.\n",
			comparison->false_percent[SHARE_BEFORE],
			comparison->false_percent[SHARE_NOW]);
	else if (comparison->is_timed[SHARE_BEFORE] != comparison->is_timed[SHARE_NOW])
		fprintf(out, "# Only one recording measures time, so their costs don't compare.\n");
}

static void json_subject(struct mem_json *json, const struct share_comparison *comparison,
			 const struct share_subject *subject)
{
	mem_json__object(json, NULL);
	mem_json__text(json, "change", change_names[change_of(subject)]);
	mem_json__text(json, "object", subject->owner);
	mem_json__text(json, "member", subject->member[0] ? subject->member : NULL);
	for (int i = 0; i < SHARE_NR_SIDES; i++) {
		const struct share_side *side = &subject->sides[i];

		if (!side->nr_lines) {
			mem_json__null(json, side_names[i]);
			continue;
		}
		mem_json__object(json, side_names[i]);
		mem_json__text(json, "verdict", share_verdict__name(side->verdict));
		mem_json__uint(json, "lines", side->nr_lines);
		mem_json__real(json, "time_percent", comparison->is_timed[i] ? side->percent : NAN);
		mem_json__real(json, "cost_percent", side->percent);
		mem_json__end(json);
	}
	mem_json__end(json);
}

void share_comparison__json(const struct share_comparison *comparison, struct mem_json *json)
{
	mem_json__object(json, "baseline");
	mem_json__text(json, "file", comparison->baseline);
	mem_json__real(json, "false_percent", comparison->false_percent[SHARE_BEFORE]);
	mem_json__array(json, "changes");
	for (size_t i = 0; i < comparison->nr_subjects; i++)
		json_subject(json, comparison, subject_at(comparison, i));
	mem_json__end(json);
	mem_json__end(json);
}

void share_comparison__csv(const struct share_comparison *comparison)
{
	struct mem_csv csv = { .out = stdout };

	mem_csv__header(&csv,
			"change,object,member,verdict_before,cost_percent_before,verdict,cost_percent");
	for (size_t i = 0; i < comparison->nr_subjects && !ferror(csv.out); i++) {
		const struct share_subject *subject = subject_at(comparison, i);

		mem_csv__text(&csv, change_names[change_of(subject)]);
		mem_csv__text(&csv, subject->owner);
		mem_csv__text(&csv, subject->member);
		for (int s = 0; s < SHARE_NR_SIDES; s++) {
			const struct share_side *side = &subject->sides[s];
			const char *verdict = share_verdict__name(side->verdict);

			mem_csv__text(&csv, side->nr_lines ? verdict : NULL);
			mem_csv__real(&csv, side->nr_lines ? side->percent : NAN);
		}
		mem_csv__end(&csv);
	}
}
