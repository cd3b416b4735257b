// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/columns.h"
#include "mem/output/struct-view.h"
#include "mem/structures/members.h"

#define LINE_SIZE	64
#define MAX_CALLERS	4
/* Without --all: the members and lines that have this share of the structure's time. */
#define LEAST_SHARE	0.01
#define LEAST_FOR_LINES	0.1
#define TOP_LINES	2

#define INDENT		"    "
#define DEEPER		INDENT "              "

static void count_columns(struct mem_row *row, const struct mem_struct_view *view,
			  const struct mem_counts *counts)
{
	bool is_shown = counts->samples || row->json;

	MEM_COLUMN(row, "time_percent", mem_if(is_shown, mem_real(100 * counts->cost / view->cost)),
		   "Time", 6, .decimals = 1, .unit = "%");
	MEM_COLUMN(row, "samples", mem_uint(counts->samples));
	MEM_COLUMN(row, "loads", mem_if(is_shown, mem_uint(counts->loads)), "Loads", 7);
	MEM_COLUMN(row, "stores", mem_if(is_shown, mem_uint(counts->stores)), "Stores", 7);
	MEM_COLUMN(row, "latency", mem_real(mem_counts__latency(counts)),
		   view->structure->counts.weighted ? "Latency" : NULL, 7);
}

static int find_callers(const struct mem_struct_view *view, const struct mem_usage *usage,
			struct mem_line *callers)
{
	return mem_names__callers(view->structures->names, &usage->heaviest->spot, callers,
				  MAX_CALLERS);
}

static const char *function_of(const struct mem_usage *usage)
{
	return usage->line.function ?: usage->heaviest->spot.code->object->name;
}

static void caller_columns(struct mem_row *row, void *priv __maybe_unused, const void *entry)
{
	const struct mem_line *line = entry;

	MEM_COLUMN(row, "function", mem_text(line->function));
	MEM_COLUMN(row, "srcline", mem_text(line->srcline));
}

static void usage_columns(struct mem_row *row, void *priv, const void *entry)
{
	const struct mem_struct_view *view = priv;
	const struct mem_usage *usage = entry;
	struct mem_line callers[MAX_CALLERS];
	struct mem_table table = { .columns = caller_columns, MEM_ENTRIES(callers, 0) };
	char *source;

	count_columns(row, view, &usage->counts);
	row->note = usage->line.srcline;
	MEM_COLUMN(row, NULL, mem_text(function_of(usage)), "Function");
	if (!row->json)
		return;

	caller_columns(row, NULL, &usage->line);
	source = mem_usage__source(usage, view->structures->reader);
	MEM_COLUMN(row, "source", mem_text(source));
	free(source);
	table.nr_rows = find_callers(view, usage, callers);
	mem_table__json(&table, row->json, "callers");
}

/* The caller frees its entries. */
static struct mem_table usage_table(const struct mem_struct_view *view,
				    const struct mem_field *field)
{
	struct mem_usage *usages = NULL;
	int nr = field ? mem_field__usages(field, view->structures->names, &usages) : 0;

	return (struct mem_table){
		.columns = usage_columns, MEM_ENTRIES(usages, max(nr, 0)), .priv = (void *)view,
	};
}

static void json_usages(const struct mem_struct_view *view, const struct mem_field *field,
			struct mem_json *json)
{
	struct mem_table table = usage_table(view, field);

	mem_table__json(&table, json, "lines");
	free((void *)table.entries);
}

static void leaf_columns(struct mem_row *row, void *priv, const void *entry)
{
	const struct mem_struct_view *view = priv;
	const struct mem_leaf *leaf = entry;

	MEM_COLUMN(row, "name", mem_text(leaf->name));
	MEM_COLUMN(row, "type", mem_nonempty(leaf->type->name));
	MEM_COLUMN(row, "offset", mem_uint(leaf->offset), "Offset", 7);
	MEM_COLUMN(row, "size", mem_uint(leaf->size), "Size", 5);
	MEM_COLUMN(row, "hole_after", mem_uint(leaf->hole));
	count_columns(row, view, &leaf->counts);
	MEM_COLUMN(row, "threads", mem_uint(leaf->field ? leaf->field->nr_threads : 0));
	if (view->sharing)
		MEM_COLUMN(row, "sharing",
			   mem_if(leaf->field, mem_text(view->sharing(view->priv, leaf->field))),
			   "Sharing", -7);
	row->note = leaf->type && *leaf->type->name ? leaf->type->name : NULL;
	MEM_COLUMN(row, NULL, mem_text(leaf->name), "Member");
	if (row->json)
		json_usages(view, leaf->field, row->json);
}

static struct mem_table leaf_table(const struct mem_struct_view *view,
				   const struct mem_leaves *leaves)
{
	return (struct mem_table){
		.columns = leaf_columns, MEM_ENTRIES(leaves->entries, leaves->nr),
		.priv = (void *)view,
	};
}

void mem_struct_view__json(const struct mem_struct_view *view, struct mem_json *json)
{
	struct mem_leaves leaves;
	struct mem_table table;

	if (mem_leaves__list(&leaves, view->structure))
		pr_err("Out of memory: %s lacks its members.\n", view->structure->name);
	table = leaf_table(view, &leaves);
	mem_table__json(&table, json, "members");
	json_usages(view, leaves.rest, json);
	mem_leaves__exit(&leaves);
}

static void print_row(const struct mem_table *table, size_t row, const char *indent, FILE *out)
{
	int room = mem_view__columns();

	fputs(indent, out);
	mem_view__set_columns(room - strlen(indent));
	mem_table__print(table, row, /*open=*/false, /*all=*/false, out);
	mem_view__set_columns(room);
}

static void print_usage(const struct mem_table *table, size_t row, const char *indent, FILE *out)
{
	const struct mem_usage *usage = (const struct mem_usage *)table->entries + row;
	const struct mem_struct_view *view = table->priv;
	char *source = mem_usage__source(usage, view->structures->reader);
	struct mem_line callers[MAX_CALLERS];
	int nr = find_callers(view, usage, callers);

	print_row(table, row, indent, out);
	if (source)
		mem_view__name(out, fprintf(out, "%s%23s| ", indent, ""), source, NULL);
	for (int i = 0; i < nr; i++)
		mem_view__name(out, fprintf(out, "%s%23sfrom ", indent, ""),
			       callers[i].function ?: "?", callers[i].srcline);
	free(source);
}

static void print_usages(const struct mem_struct_view *view, const struct mem_field *field,
			 bool all, const char *indent, FILE *out)
{
	double least = all ? 0 : view->structure->counts.cost * LEAST_FOR_LINES;
	bool is_shown = field && field->counts.cost >= least;
	struct mem_table table = usage_table(view, is_shown ? field : NULL);
	const struct mem_usage *usages = table.entries;

	for (size_t i = 0; i < table.nr_rows; i++) {
		if (all || !i || (i < TOP_LINES && usages[i].counts.cost >= least))
			print_usage(&table, i, indent, out);
	}
	free((void *)usages);
}

static void print_skipped(size_t *nr, FILE *out)
{
	if (*nr)
		fprintf(out, INDENT "%7s %zu member%s with little or no time\n", "...", *nr,
			*nr > 1 ? "s" : "");
	*nr = 0;
}

static void print_leaves(const struct mem_struct_view *view, const struct mem_leaves *leaves,
			 bool all, FILE *out)
{
	struct mem_table table = leaf_table(view, leaves);
	double least = view->structure->counts.cost * LEAST_SHARE;
	size_t skipped = 0;
	u64 line = 0;

	print_row(&table, MEM_HEADER, INDENT, out);
	for (size_t i = 0; i < leaves->nr; i++) {
		const struct mem_leaf *leaf = &leaves->entries[i];

		if (!all && leaf->counts.cost < least) {
			skipped++;
			continue;
		}
		print_skipped(&skipped, out);
		if (leaf->offset / LINE_SIZE > line) {
			line = leaf->offset / LINE_SIZE;
			fprintf(out, INDENT "------- cache line %" PRIu64 ", at %" PRIu64 "\n",
				line, line * LINE_SIZE);
		}
		print_row(&table, i, INDENT, out);
		print_usages(view, leaf->field, all, MEM_VIEW_FOLD DEEPER, out);
		if (leaf->hole)
			fprintf(out, INDENT "%7s %5" PRIu64 " hole\n", "", leaf->hole);
	}
	print_skipped(&skipped, out);
}

void mem_struct_view__print(const struct mem_struct_view *view, bool all, FILE *out)
{
	struct mem_leaves leaves;

	if (mem_leaves__list(&leaves, view->structure))
		fputs(INDENT "Out of memory.\n", out);
	else if (leaves.nr)
		print_leaves(view, &leaves, all, out);

	if (leaves.nr && leaves.rest)
		fputs(INDENT "In no one member:\n", out);
	print_usages(view, leaves.rest, all, leaves.nr ? DEEPER : INDENT, out);
	mem_leaves__exit(&leaves);
}
