// SPDX-License-Identifier: GPL-2.0
/* perf mem data as a table, JSON and CSV. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/event.h"
#include "util/mem/sample.h"
#include "mem/output/columns.h"
#include "mem/output/struct-view.h"
#include "mem/output/view.h"
#include "mem/report/data/data.h"

#define TOP_OBJECTS	20
/* Without --all, text opens only the objects that have advice or this much of the time. */
#define LEAST_TO_OPEN	3
#define INDENT		"    "

static const char * const facet_keys[MEM_FACETS] = { "page_size", "node", "level" };

struct facet_view {
	const struct mem_data *data;
	enum mem_facet facet;
};

/* A store is seldom sampled when a load before it takes the miss, but the code shows it. */
static bool is_written(const struct mem_data *data, const struct mem_field *field)
{
	for (const struct mem_instruction *at = field->instructions; at; at = at->next) {
		if (at->counts.stores || mem_names__also_stores(data->names, &at->spot))
			return true;
	}
	return false;
}

static const char *sharing_of(void *priv, const struct mem_field *field)
{
	const struct mem_data *data = priv;

	if (data->is_shared[field->id])
		return is_written(data, field) ? "written" : "read";
	return field->nr_threads > 1 ? "apart" : "none";
}

static struct mem_struct_view view_of(struct mem_data *data, const struct mem_data_object *object)
{
	return (struct mem_struct_view){
		.structures = &data->structures, .structure = object->structure,
		.cost = data->cost, .sharing = sharing_of, .priv = data,
	};
}

static const char *level_of(const struct mem_data_part *part)
{
	return (const char *)(uintptr_t)part->value;
}

static void part_columns(struct mem_row *row, void *priv, const void *entry)
{
	const struct facet_view *view = priv;
	const struct mem_data_part *part = entry;

	MEM_COLUMN(row, facet_keys[view->facet],
		   view->facet == MEM_FACET_LEVEL ? mem_text(level_of(part)) :
						    mem_uint(part->value));
	MEM_COLUMN(row, "time_percent", mem_percent(part->counts.cost, view->data->cost));
	MEM_COLUMN(row, "samples", mem_uint(part->counts.samples));
	MEM_COLUMN(row, "latency", mem_real(mem_counts__latency(&part->counts)));
}

static void json_details(struct mem_data *data, const struct mem_data_object *object,
			 struct mem_json *json)
{
	static const char * const keys[MEM_FACETS] = { "page_sizes", "nodes", "levels" };
	struct mem_struct_view view = view_of(data, object);

	mem_json__array(json, "order");
	for (u32 i = 0; i < object->advice.nr_fields; i++)
		mem_json__text(json, NULL, object->advice.order[i].name);
	mem_json__end(json);

	for (int facet = 0; facet < MEM_FACETS; facet++) {
		const struct mem_table table = {
			.columns = part_columns,
			MEM_ENTRIES(object->parts[facet].entries, object->parts[facet].nr),
			.priv	 = &(struct facet_view){ data, facet },
		};

		mem_table__json(&table, json, keys[facet]);
	}
	mem_struct_view__json(&view, json);
}

static void object_columns(struct mem_row *row, void *priv, const void *entry)
{
	const struct mem_data_object *object = entry;
	const struct mem_structure *structure = object->structure;
	const struct layout_advice *advice = &object->advice;
	const char *type = structure ? mem_data_object__type(object) : NULL;
	struct mem_data *data = priv;

	MEM_COLUMN(row, "name", mem_text(structure->name));
	MEM_COLUMN(row, "type", mem_text(type));
	MEM_COLUMN(row, "time_percent", mem_real(object->time_percent), "Time", 6, .decimals = 1,
		   .unit = "%", .order = "time");
	MEM_COLUMN(row, "time_ms", mem_if(data->is_timed, mem_real(structure->counts.cost / 1e6)));
	MEM_COLUMN(row, "samples", mem_uint(structure->counts.samples), "Samples", 8,
		   .order = "samples");
	MEM_COLUMN(row, "loads", mem_uint(structure->counts.loads));
	MEM_COLUMN(row, "stores", mem_uint(structure->counts.stores));
	MEM_COLUMN(row, NULL, mem_percent(structure->counts.stores, structure->counts.samples),
		   "Stores", 6, .order = "stores");
	MEM_COLUMN(row, "latency", mem_real(mem_counts__latency(&structure->counts)),
		   data->has_latency ? "Latency" : NULL, 7,
		   .order = data->has_latency ? "latency" : NULL);
	MEM_COLUMN(row, "size",
		   mem_if(type && structure->type->size, mem_uint(structure->type->size)),
		   "Size", 7, .order = "size");
	MEM_COLUMN(row, "kind", mem_text(mem_structure_kind__name(structure->kind)), "Kind", -8);
	MEM_COLUMN(row, "advice_kind",
		   mem_if(advice->text, mem_text(layout_kind__name(advice->kind))), "Advice", -7);
	MEM_COLUMN(row, "advice", mem_text(advice->text));
	MEM_COLUMN(row, "lines_before", mem_if(advice->text, mem_real(advice->lines_before)));
	MEM_COLUMN(row, "lines_after", mem_if(advice->text, mem_real(advice->lines_after)));

	if (type && strcmp(type, structure->name))
		row->note = type;
	MEM_COLUMN(row, NULL, mem_text(structure->name), "Data structure");
	if (row->json)
		json_details(data, object, row->json);
}

/* As shares of the time for which it is known. Returns whether there are any. */
static bool print_parts(const struct mem_data_object *object, enum mem_facet facet,
			const char *before, FILE *out)
{
	static const char * const titles[MEM_FACETS] = { "Pages", "Nodes", "From" };
	const struct mem_data_parts *parts = &object->parts[facet];
	char size[PAGE_SIZE_NAME_LEN];
	double known = 0;

	for (size_t i = 0; i < parts->nr; i++)
		known += parts->entries[i].counts.cost;
	if (parts->nr)
		fprintf(out, "%s%s:", before, titles[facet]);
	for (size_t i = 0; i < parts->nr; i++) {
		const struct mem_data_part *part = &parts->entries[i];

		fprintf(out, "%s %s ", i ? "," : "",
			parts->nr > 1 ? mem_percent__text(part->counts.cost, known).text : "all");
		if (facet == MEM_FACET_NODE)
			fprintf(out, "on %" PRIu64, part->value);
		else
			fputs(facet == MEM_FACET_LEVEL ? level_of(part) :
							 page_size__name(part->value, size), out);
	}
	return parts->nr;
}

static void print_details(void *priv, size_t row, bool all, FILE *out)
{
	struct mem_data *data = priv;
	const struct mem_data_object *object = &data->objects[row];
	struct mem_struct_view view = view_of(data, object);
	bool has_parts = false;

	if (!all && !object->advice.text && object->time_percent < LEAST_TO_OPEN)
		return;

	if (object->advice.text)
		mem_view__hang(out, INDENT "Advice: ", INDENT "        ", object->advice.text);
	for (int facet = 0; facet < MEM_FACETS; facet++)
		has_parts |= print_parts(object, facet, has_parts ? ".  " : INDENT, out);
	if (has_parts)
		fputs(".\n", out);
	mem_struct_view__print(&view, all, out);
	fputc('\n', out);
}

static void note_undecided(const struct mem_data *data, FILE *out)
{
	if (!data->undecided)
		return;
	fputs("# Too few samples to advise on ", out);
	mem_view__text(out, *data->undecided->name ? data->undecided->name : "a struct",
		       -MEM_NAME_SIZE);
	fputs(". Record for longer, or with a higher -F.\n", out);
}

static void print_head(void *priv, FILE *out)
{
	const struct mem_data *data = priv;

	fprintf(out, "# %u samples", data->samples.nr);
	if (data->is_timed)
		fprintf(out, ", for %.2f s of CPU time", data->cost / 1e9);
	if (data->nr)
		fprintf(out, ". %s has no type",
			mem_percent__text(data->untyped_cost, data->cost).text);
	fputs(".\n", out);
	if (data->nr && !data->is_timed)
		fputs("# This source has no time, so \"Time\" is period times latency.\n", out);
	note_undecided(data, out);
	mem_totals__print_notes(&data->reader->totals, out);
}

static void print_foot(void *priv, FILE *out)
{
	const struct mem_data *data = priv;

	if (data->in_ms)
		fprintf(out, "# All data: %.0f ms in the baseline, %.0f ms now.\n",
			data->total[MEM_BEFORE], data->total[MEM_AFTER]);
	mem_unnamed__print(&data->reader->symbols.unnamed, out);
	mem_totals__print_excluded(&data->reader->totals, out);
}

static void print_legend(void *priv __maybe_unused, FILE *out)
{
	fputs("Time     The share of all memory accesses' time. The first access to a cache\n"
	      "         line waits for all its members, so a hot member may have none.\n"
	      "Kind     variable, site (of an allocation), type (known from the code alone),\n"
	      "         stack, or unnamed for the rest of a mapping.\n"
	      "Size     Of one element, in bytes.\n"
	      "Advice   reorder: members that are used together lie on different lines.\n"
	      "         split: a few hot members are in a large cold struct.\n"
	      "         align: elements straddle cache lines, as they start amid one.\n"
	      "Sharing  written or read: two threads were seen on one element's member.\n"
	      "         apart: several threads, each seen on other elements. none: one thread.\n"
	      "         \"perf mem share\" says what sharing costs.\n", out);
}

int mem_data__print(struct mem_data *data, const struct mem_view_opts *opts)
{
	const struct mem_table tables[] = {
		{
			.title	 = "Data structures, by time",
			.columns = object_columns,
			MEM_ENTRIES(data->objects, data->nr),
			.top	 = TOP_OBJECTS,
			.details = print_details,
			.priv	 = data,
		},
		mem_data__changes_table(data),
	};
	const struct mem_view view = {
		.title	   = "Data structures",
		.tables	   = tables,
		.nr_tables = ARRAY_SIZE(tables),
		.totals	   = &data->reader->totals,
		.head	   = print_head,
		.foot	   = print_foot,
		.legend	   = print_legend,
		.priv	   = data,
	};
	struct mem_json json = { .out = stdout };

	if (opts->json) {
		mem_json__object(&json, NULL);
		mem_totals__json(view.totals, &json);
		mem_json__bool(&json, "timed", data->is_timed);
		mem_json__real(&json, "untyped_percent", 100 * data->untyped_cost / data->cost);
		mem_table__json(tables, &json, "objects");
		if (data->changes)
			mem_table__json(tables + 1, &json, "changes");
		mem_json__end(&json);
	} else if (opts->csv) {
		mem_table__csv(data->changes ? tables + 1 : tables, stdout);
	} else {
		return mem_view__show(&view, opts);
	}
	note_undecided(data, stderr);
	return 0;
}
