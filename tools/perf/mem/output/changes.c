// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "mem/output/cells.h"
#include "mem/output/changes.h"
#include "mem/output/format.h"

#define TOP_CHANGES	20

static const char * const side_names[MEM_SIDES] = { "before", "after" };

static const char *flag_text(const struct mem_change *change, enum mem_side side)
{
	if (!change->marks[side].samples)
		return "-";
	return change->flagged[side] ? "yes" : "no";
}

static void print_change(void *priv, size_t index, FILE *out)
{
	const struct mem_comparison *comparison = priv;
	const struct mem_changes *changes = comparison->changes;
	const struct mem_change *change = &changes->entries[index];
	const struct mem_marks *before = &change->marks[MEM_BEFORE];
	const struct mem_marks *after = &change->marks[MEM_AFTER];
	int used = fprintf(out, "%-7s", mem_change_kind__name(change->kind));

	used += mem_view__percent(out, before->samples, changes->samples[MEM_BEFORE]);
	used += fprintf(out, " ->");
	used += mem_view__percent(out, after->samples, changes->samples[MEM_AFTER]);
	used += fprintf(out, " ");
	used += mem_view__percent(out, before->marked, before->known);
	used += fprintf(out, " ->");
	used += mem_view__percent(out, after->marked, after->known);
	if (comparison->flag)
		used += fprintf(out, "  %3s -> %3s", flag_text(change, MEM_BEFORE),
				flag_text(change, MEM_AFTER));
	used += fprintf(out, " ");
	used += mem_view__text(out, change->comm ?: "-", 10);
	used += fprintf(out, " ");
	mem_view__name(out, used, change->name, change->function);
}

struct mem_table mem_comparison__table(struct mem_comparison *comparison)
{
	scnprintf(comparison->header, sizeof(comparison->header), "%-7s %12s %13s%*s %-10s %s",
		  "Change", "samples", comparison->mark, comparison->flag ? 12 : 0,
		  comparison->flag ?: "", "Command", "Mapping or site");
	return (struct mem_table){
		.title	 = "Changes since the baseline",
		.header	 = comparison->header,
		.nr_rows = comparison->changes ? comparison->changes->nr_notable : 0,
		.top	 = TOP_CHANGES,
		.row	 = print_change,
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
	fprintf(out, "# Samples that are %s:", comparison->mark);
	mem_view__percent(out, sums[MEM_BEFORE].marked, sums[MEM_BEFORE].known);
	fputs(" in the baseline,", out);
	mem_view__percent(out, sums[MEM_AFTER].marked, sums[MEM_AFTER].known);
	fprintf(out, " now.%s\n", changes->nr_notable ? "" : " Nothing of note has changed.");
}

static void json_side(const struct mem_comparison *comparison, const struct mem_change *change,
		      enum mem_side side, struct mem_json *json)
{
	const struct mem_marks *marks = &change->marks[side];

	if (!marks->samples) {
		mem_json__null(json, side_names[side]);
		return;
	}
	mem_json__object(json, side_names[side]);
	mem_json__uint(json, "samples", marks->samples);
	mem_json__uint(json, "known", marks->known);
	mem_json__uint(json, comparison->mark, marks->marked);
	if (comparison->flag)
		mem_json__bool(json, comparison->flag, change->flagged[side]);
	mem_json__end(json);
}

void mem_comparison__json(const struct mem_comparison *comparison, struct mem_json *json)
{
	const struct mem_changes *changes = comparison->changes;

	if (!changes)
		return;

	mem_json__array(json, "changes");
	for (size_t i = 0; i < changes->nr; i++) {
		const struct mem_change *change = &changes->entries[i];

		mem_json__object(json, NULL);
		mem_json__text(json, "change", mem_change_kind__name(change->kind));
		mem_json__text(json, "comm", change->comm);
		mem_json__text(json, "name", change->name);
		mem_json__text(json, "function", change->function);
		for (int side = 0; side < MEM_SIDES; side++)
			json_side(comparison, change, side, json);
		mem_json__end(json);
	}
	mem_json__end(json);
}

static void csv_header(const struct mem_comparison *comparison, struct mem_csv *csv)
{
	char names[256];
	int len = scnprintf(names, sizeof(names), "change,comm,name,function");

	for (int side = 0; side < MEM_SIDES; side++) {
		const char *when = side_names[side];

		len += scnprintf(names + len, sizeof(names) - len, ",samples_%s,known_%s,%s_%s",
				 when, when, comparison->mark, when);
		if (comparison->flag)
			len += scnprintf(names + len, sizeof(names) - len, ",%s_%s",
					 comparison->flag, when);
	}
	mem_csv__header(csv, names);
}

void mem_comparison__csv(const struct mem_comparison *comparison, FILE *out)
{
	const struct mem_changes *changes = comparison->changes;
	struct mem_csv csv = { .out = out };

	if (!changes)
		return;

	csv_header(comparison, &csv);
	for (size_t i = 0; i < changes->nr; i++) {
		const struct mem_change *change = &changes->entries[i];

		mem_csv__text(&csv, mem_change_kind__name(change->kind));
		mem_csv__text(&csv, change->comm);
		mem_csv__text(&csv, change->name);
		mem_csv__text(&csv, change->function);
		for (int side = 0; side < MEM_SIDES; side++) {
			mem_csv__uint(&csv, change->marks[side].samples);
			mem_csv__uint(&csv, change->marks[side].known);
			mem_csv__uint(&csv, change->marks[side].marked);
			if (comparison->flag)
				mem_csv__uint(&csv, change->flagged[side]);
		}
		mem_csv__end(&csv);
	}
}
