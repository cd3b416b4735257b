// SPDX-License-Identifier: GPL-2.0
/*
 * Two recordings side by side. Where both measure time, they are compared in
 * milliseconds: a struct that was fixed may keep its share of a run that is half as long.
 */
#include <linux/kernel.h>
#include "mem/output/columns.h"
#include "mem/report/data/data.h"

#define TOP_CHANGES	20
/* Of the baseline's time. A smaller difference is no change. */
#define LEAST_CHANGE	0.01

static const char * const suffixes[MEM_SIDES] = { "_before", "_after" };

static int add_side(struct mem_data *now, const struct mem_data *data, bool by_type,
		    enum mem_side side)
{
	int err = 0;

	now->total[side] = now->in_ms ? data->cost / 1e6 : 100;
	for (size_t i = 0; !err && i < data->nr; i++) {
		const struct mem_data_object *object = &data->objects[i];
		const struct mem_structure *structure = object->structure;
		const char *function = structure->origin ? structure->origin->site->function : NULL;
		struct mem_change change = {
			.name = structure->name, .part = mem_data_object__type(object),
		};

		if (by_type && change.part && (structure->kind == MEM_STRUCTURE_SITE ||
					       structure->kind == MEM_STRUCTURE_TYPE))
			change.name = change.part;
		/* An edit moves a site's line, and the compiler may reach a type another way. */
		change.aliases[0] = function ? mem_change__hash(function, change.part) : 0;
		if (structure->type && structure->type->decl.is_own)
			change.aliases[1] = mem_change__hash(NULL, change.part);
		change.marks[side].samples = structure->counts.samples;
		change.cost[side] = now->total[side] * object->time_percent / 100;
		if (object->advice.text)
			change.verdict[side] = layout_kind__name(object->advice.kind);
		err = mem_changes__add(now->changes, &change);
	}
	return err;
}

int mem_data__compare(const struct mem_data *before, struct mem_data *data,
		      struct mem_changes *changes)
{
	/* Where only one recording has sites, the other knows their blocks by type. */
	bool by_type = before->reader->totals.heap.recorded != data->reader->totals.heap.recorded;
	int err;

	data->changes = changes;
	data->in_ms = before->is_timed && data->is_timed;
	err = add_side(data, before, by_type, MEM_BEFORE) ?:
	      add_side(data, data, by_type, MEM_AFTER);
	changes->min_cost = data->total[MEM_BEFORE] * LEAST_CHANGE;
	mem_changes__finish(changes);
	return err;
}

static void change_columns(struct mem_row *row, void *priv, const void *entry)
{
	static const char * const titles[MEM_SIDES] = { "Before", "Now" };
	const struct mem_data *data = priv;
	const struct mem_change *change = entry;

	MEM_COLUMN(row, "change", mem_text(mem_change_kind__name(change->kind)), "Change", -7);
	MEM_COLUMN(row, "name", mem_text(change->name));
	MEM_COLUMN(row, "type", mem_text(change->part));
	for (int side = 0; side < MEM_SIDES; side++) {
		mem_row__open(row, suffixes[side] + 1, suffixes[side], change->marks[side].samples);
		MEM_COLUMN(row, "samples", mem_uint(change->marks[side].samples));
		MEM_COLUMN(row, "time_ms", mem_if(data->in_ms, mem_real(change->cost[side])),
			   data->in_ms ? titles[side] : NULL, 10, .unit = " ms");
		MEM_COLUMN(row, "time_percent",
			   mem_percent(change->cost[side], data->total[side]),
			   data->in_ms ? "Time" : titles[side], 6);
		MEM_COLUMN(row, "advice_kind", mem_text(change->verdict[side]), "Advice", -7);
		mem_row__close(row);
	}
	if (change->part && strcmp(change->part, change->name))
		row->note = change->part;
	MEM_COLUMN(row, NULL, mem_text(change->name), "Data structure");
}

struct mem_table mem_data__changes_table(struct mem_data *data)
{
	const struct mem_changes *changes = data->changes;
	size_t top = 0;

	if (!changes)
		return (struct mem_table){};

	while (top < min_t(size_t, changes->nr, TOP_CHANGES) &&
	       changes->entries[top].weight >= changes->min_cost)
		top++;
	return (struct mem_table){
		.title	 = "Changes since the baseline",
		.columns = change_columns,
		MEM_ENTRIES(changes->entries, changes->nr),
		.top	 = top,
		.priv	 = data,
	};
}
