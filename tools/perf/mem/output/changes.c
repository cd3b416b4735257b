// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "mem/output/changes.h"
#include "mem/output/columns.h"

#define TOP_CHANGES	20

static const char * const suffixes[MEM_SIDES] = { "_before", "_after" };

static const char *flag_text(const struct mem_change *change, enum mem_side side)
{
	if (!change->marks[side].samples)
		return "-";
	return change->verdict[side] ?: "no";
}

static struct mem_cell arrow(struct mem_row *row, double before, double of_before, double after,
			     double of_after)
{
	return mem_row__printf(row, "%4s -> %4s", mem_percent__text(before, of_before).text,
			       mem_percent__text(after, of_after).text);
}

static void change_columns(struct mem_row *row, void *priv, const void *entry)
{
	const struct mem_comparison *comparison = priv;
	const struct mem_change *change = entry;
	const struct mem_marks *before = &change->marks[MEM_BEFORE];
	const struct mem_marks *after = &change->marks[MEM_AFTER];
	const u64 *samples = comparison->changes->samples;

	MEM_COLUMN(row, "change", mem_text(mem_change_kind__name(change->kind)), "Change", -7);
	MEM_COLUMN(row, NULL,
		   arrow(row, before->samples, samples[MEM_BEFORE], after->samples,
			 samples[MEM_AFTER]), "samples", 12);
	MEM_COLUMN(row, NULL,
		   arrow(row, before->marked, before->known, after->marked, after->known),
		   comparison->mark, 13);
	MEM_COLUMN(row, NULL,
		   mem_row__printf(row, "%3s -> %3s", flag_text(change, MEM_BEFORE),
				   flag_text(change, MEM_AFTER)), comparison->flag, 11);
	MEM_COLUMN(row, "comm", mem_text(change->comm), "Command", -10);
	row->note = change->part;
	MEM_COLUMN(row, "name", mem_text(change->name), "Mapping or site");
	MEM_COLUMN(row, "function", mem_text(change->part));

	for (int side = 0; side < MEM_SIDES; side++) {
		const struct mem_marks *marks = &change->marks[side];

		mem_row__open(row, suffixes[side] + 1, suffixes[side],
			      marks->samples || !row->json);
		MEM_COLUMN(row, "samples", mem_uint(marks->samples));
		MEM_COLUMN(row, "known", mem_uint(marks->known));
		MEM_COLUMN(row, comparison->mark, mem_uint(marks->marked));
		MEM_COLUMN(row, comparison->flag, mem_bool(change->verdict[side]));
		mem_row__close(row);
	}
}

struct mem_table mem_comparison__table(struct mem_comparison *comparison, bool all)
{
	const struct mem_changes *changes = comparison->changes;

	if (!changes)
		return (struct mem_table){};
	return (struct mem_table){
		.title	 = "Changes since the baseline",
		.columns = change_columns,
		MEM_ENTRIES(changes->entries, all ? changes->nr : changes->nr_notable),
		.top	 = TOP_CHANGES,
		.priv	 = comparison,
	};
}

void mem_comparison__print_summary(const struct mem_comparison *comparison, FILE *out)
{
	const struct mem_changes *changes = comparison->changes;
	struct mem_marks sums[MEM_SIDES] = {};

	if (!changes)
		return;

	for (size_t i = 0; i < changes->nr; i++) {
		for (int side = 0; side < MEM_SIDES; side++)
			mem_marks__add(&sums[side], &changes->entries[i].marks[side]);
	}
	fprintf(out, "# Samples that are %s: %4s in the baseline, %4s now.%s\n", comparison->mark,
		mem_percent__text(sums[MEM_BEFORE].marked, sums[MEM_BEFORE].known).text,
		mem_percent__text(sums[MEM_AFTER].marked, sums[MEM_AFTER].known).text,
		changes->nr_notable ? "" : " Nothing of note has changed.");
}
