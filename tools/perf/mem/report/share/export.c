// SPDX-License-Identifier: GPL-2.0
/* The lines and the findings as JSON and as CSV. */
#include <linux/kernel.h>
#include "mem/output/columns.h"
#include "mem/report/share/advice.h"
#include "mem/report/share/print.h"

#define json_list(json, key, function, array, nr, row) \
	mem_table__json(&(struct mem_table){ .columns = function, MEM_ENTRIES(array, nr), \
					     .priv = row }, json, key)

static void count_columns(struct mem_row *out, const struct mem_counts *counts)
{
	MEM_COLUMN(out, "samples", mem_uint(counts->samples));
	MEM_COLUMN(out, "loads", mem_uint(counts->loads));
	MEM_COLUMN(out, "stores", mem_uint(counts->stores));
	MEM_COLUMN(out, "hitm", mem_uint(counts->hitm));
	MEM_COLUMN(out, "latency", mem_real(mem_counts__latency(counts)));
}

static void cost_columns(struct mem_row *out, const struct share *share, double cost)
{
	MEM_COLUMN(out, "time_percent", mem_real(share__time_percent(share, cost)));
	MEM_COLUMN(out, "cost_percent", mem_real(share__cost_percent(share, cost)));
}

static void json_numbers(struct mem_json *json, const char *key, const u64 *numbers, size_t nr,
			 bool in_hex)
{
	mem_json__array(json, key);
	for (size_t i = 0; i < nr; i++) {
		if (in_hex)
			mem_json__hex(json, NULL, numbers[i]);
		else
			mem_json__int(json, NULL, numbers[i]);
	}
	mem_json__end(json);
}

static void block_columns(struct mem_row *out, const struct share_row *row,
			  const struct mem_heap_object *block, s64 offset)
{
	const struct heap_origin *origin = share_row__origin(row, block);

	MEM_COLUMN(out, "id", mem_uint(block->id));
	MEM_COLUMN(out, "start", mem_hex(block->start));
	MEM_COLUMN(out, "size", mem_uint(block->size));
	MEM_COLUMN(out, "offset", mem_int(offset));
	MEM_COLUMN(out, "tid", mem_int(block->tid));
	MEM_COLUMN(out, "site", mem_text(origin->site->name));
	MEM_COLUMN(out, "function", mem_text(origin->site->function));
	MEM_COLUMN(out, "srcline", mem_text(origin->site->srcline));
	mem_json__array(out->json, "callers");
	for (u32 i = 0; i < origin->nr_callers; i++)
		mem_json__text(out->json, NULL, origin->callers[i]->name);
	mem_json__end(out->json);
}

static void line_block_columns(struct mem_row *out, void *row, const void *entry)
{
	const struct mem_heap_object *block = *(const void * const *)entry;

	block_columns(out, row, block, share_row__block_offset(row, block));
}

static void field_columns(struct mem_row *out, void *priv, const void *entry)
{
	const struct share_field *field = entry;
	const struct share_row *row = priv;

	MEM_COLUMN(out, "offset", mem_uint(field->offset));
	MEM_COLUMN(out, "size", mem_if(field->size, mem_uint(field->size)));
	MEM_COLUMN(out, "variable", mem_nonempty(field->name.text));
	MEM_COLUMN(out, "lock", mem_bool(field->name.is_lock));
	MEM_COLUMN(out, "writers", mem_uint(field->nr_writers));
	MEM_COLUMN(out, "readers", mem_uint(field->nr_readers));
	MEM_COLUMN(out, "victim", mem_bool(field->is_victim));
	count_columns(out, &field->counts);
	cost_columns(out, row->share, field->counts.cost);
}

static void use_columns(struct mem_row *out, void *priv, const void *entry)
{
	const struct share_row *row = priv;
	const struct share_use *use = entry;
	const struct mem_spot *spot = &use->spot;
	struct mem_line line = mem_names__line(row->share->names, spot);
	u32 size = mem_names__extent(row->share->names, spot).size;
	struct mem_name name;

	share_row__name(row, use, &name);
	MEM_COLUMN(out, "offset", mem_uint(use->offset));
	MEM_COLUMN(out, "variable", mem_nonempty(name.text));
	MEM_COLUMN(out, "pid", mem_int(use->thread->process->pid));
	MEM_COLUMN(out, "tid", mem_int(use->thread->tid));
	MEM_COLUMN(out, "comm", mem_text(use->thread->comm));
	MEM_COLUMN(out, "vaddr", mem_if(spot->vaddr, mem_hex(spot->vaddr)));
	count_columns(out, &use->counts);
	MEM_COLUMN(out, "ip", mem_hex(spot->ip));
	MEM_COLUMN(out, "function", mem_text(line.function));
	MEM_COLUMN(out, "source", mem_text(line.srcline));
	MEM_COLUMN(out, "size", mem_if(size, mem_uint(size)));
	MEM_COLUMN(out, "crosses", mem_bool(use->skipped));
	cost_columns(out, row->share, use->counts.cost);

	mem_row__open(out, "heap", NULL, spot->heap);
	if (spot->heap)
		block_columns(out, row, spot->heap, spot->vaddr - spot->heap->start);
	mem_row__close(out);
}

/* CSV has no lists, so the pids are one field with spaces. */
static void csv_pids(struct mem_row *out, const struct share_row *row)
{
	MEM_COLUMN(out, "pids", mem_int(row->pids[0]));
	mem_csv__flush(&out->csv);
	for (size_t i = 1; !out->is_header && i < row->nr_pids; i++)
		fprintf(stdout, " %d", (int)row->pids[i]);
}

static void line_columns(struct mem_row *out, void *priv, const void *entry)
{
	const struct share_line *line = entry;
	struct share_row *row = priv;
	const struct share *share = row->share;
	struct mem_json *json = out->json;
	char name[SHARE_NAME_SIZE];

	if (!out->is_header)
		share_row__load(row, line);

	MEM_COLUMN(out, "paddr", mem_if(line->paddr, mem_hex(line->paddr)));
	/* In one list with the others, a verdict would pass for a proven one. */
	MEM_COLUMN(out, "verdict", mem_text(line->doubt && !json ? "unproven" :
					    share_verdict__name(line->verdict)));
	count_columns(out, &row->counts);
	if (json) {
		json_numbers(json, "pids", row->pids, row->nr_pids, /*in_hex=*/false);
		json_numbers(json, "tids", row->tids, row->nr_tids, /*in_hex=*/false);
		json_numbers(json, "paddrs", row->paddrs, row->nr_paddrs, /*in_hex=*/true);
	} else {
		MEM_COLUMN(out, "threads", mem_uint(row->nr_threads));
		csv_pids(out, row);
	}
	MEM_COLUMN(out, "object", mem_text(row->mapping->object->name));
	MEM_COLUMN(out, "kind", mem_text(mem_object_kind__name(row->mapping->object->kind)));
	MEM_COLUMN(out, "offset", mem_if(row->has_offset, mem_hex(row->object_offset)));
	MEM_COLUMN(out, "symbol", mem_text(share_row__symbol(row, name)));
	if (line->doubt || !json)
		MEM_COLUMN(out, "doubt", mem_text(mem_doubt__name(line->doubt)));
	cost_columns(out, share, line->cost);
	MEM_COLUMN(out, "few_samples",
		   mem_bool(share_finding__has_few_samples(&share->findings[line->finding])));
	MEM_COLUMN(out, "finding", mem_uint(line->finding));
	MEM_COLUMN(out, "label", mem_text(mem_mapping__label(row->mapping)));
	if (!json) {
		MEM_COLUMN(out, "alloc_site",
			   mem_if(row->nr_blocks,
				  mem_text(share_row__origin(row, row->blocks[0])->site->name)));
		return;
	}

	MEM_COLUMN(out, "folded", mem_bool(line->is_folded));
	share_row__load_fields(row);
	json_list(json, "accesses", use_columns, row->uses, row->nr_uses, row);
	json_list(json, "heap", line_block_columns, row->blocks, row->nr_blocks, row);
	json_list(json, "members", field_columns, row->fields, row->nr_fields, row);
}

static void user_columns(struct mem_row *out, void *priv, const void *entry)
{
	const struct share_user *user = entry;

	MEM_COLUMN(out, "code", mem_text(user->text));
	cost_columns(out, ((struct share_row *)priv)->share, user->cost);
}

static void finding_columns(struct mem_row *out, void *row, const void *entry)
{
	const struct share *share = ((struct share_row *)row)->share;
	const struct share_finding *finding = entry;
	double false_percent = share__time_percent(share, finding->false_cost);
	struct share_advice advice;

	share_finding__advise(finding, share, &advice);
	MEM_COLUMN(out, "verdict", mem_text(share_verdict__name(finding->verdict)));
	mem_json__array(out->json, "lines");
	share_finding__for_each_line(finding, share, line)
		mem_json__uint(out->json, NULL, line - share->lines);
	mem_json__end(out->json);
	MEM_COLUMN(out, "samples", mem_uint(finding->samples));
	cost_columns(out, share, finding->cost);
	MEM_COLUMN(out, "few_samples", mem_bool(share_finding__has_few_samples(finding)));
	MEM_COLUMN(out, "advice", mem_nonempty(*advice.fix ? advice.fix : advice.cure));
	MEM_COLUMN(out, "gain_percent",
		   mem_if(share_verdict__has_false(finding->verdict), mem_real(false_percent)));
	MEM_COLUMN(out, "false_percent", mem_real(false_percent));

	MEM_COLUMN(out, "name", mem_nonempty(advice.name));
	MEM_COLUMN(out, "confidence_percent", mem_real(100 * (1 - exp2(-finding->support))));
	MEM_COLUMN(out, "one_cpu", mem_bool(finding->on_one_cpu));
	MEM_COLUMN(out, "fix", mem_nonempty(advice.fix));
	MEM_COLUMN(out, "may_cost", mem_bool(advice.may_cost));
	MEM_COLUMN(out, "shared_kind", mem_text(advice.kind));
	MEM_COLUMN(out, "cure", mem_nonempty(advice.cure));
	json_list(out->json, "users", user_columns, advice.users, advice.nr_users, row);
}

void share__json(struct share_row *row, const struct share_comparison *comparison)
{
	const struct share *share = row->share;
	struct mem_table pairs = share__pairs_table(share);
	struct mem_json json = { .out = stdout };

	mem_json__object(&json, NULL);
	mem_json__bool(&json, "physical", share->physical);
	mem_json__uint(&json, "line_size", share->line_size);
	json_list(&json, "lines", line_columns, share->lines, share->nr_proven, row);
	json_list(&json, "unproven", line_columns, share->lines + share->nr_proven,
		  share->nr_lines - share->nr_proven, row);
	mem_table__json(&pairs, &json, "pairs");
	mem_totals__json(share->totals, &json);

	mem_json__real(&json, "false_percent", share__time_percent(share, share->false_cost));
	json_list(&json, "findings", finding_columns, share->findings,
		  share__nr_proven_findings(share), row);
	if (comparison)
		share_comparison__json(comparison, &json);
	mem_json__end(&json);
}

void share__csv(struct share_row *row, const struct share_comparison *comparison)
{
	struct mem_table table = {
		.columns = line_columns,
		MEM_ENTRIES(row->share->lines, row->share->nr_lines),
		.priv = row,
	};

	if (comparison)
		table = share_comparison__table(comparison);
	mem_table__csv(&table, stdout);
}
