// SPDX-License-Identifier: GPL-2.0
/* The lines as JSON and as CSV. */
#include <inttypes.h>
#include <math.h>
#include "mem/output/format.h"
#include "mem/report/share/print.h"

static void json_counts(struct mem_json *json, const struct share_counts *counts)
{
	mem_json__uint(json, "samples", counts->samples);
	mem_json__uint(json, "loads", counts->loads);
	mem_json__uint(json, "stores", counts->stores);
	mem_json__uint(json, "hitm", counts->hitm);
	mem_json__real(json, "latency", share_counts__latency(counts));
}

static void json_address(struct mem_json *json, const char *key, u64 value, bool known)
{
	if (known)
		mem_json__hex(json, key, value);
	else
		mem_json__null(json, key);
}

static void json_ids(struct mem_json *json, const char *key, const u64 *ids, size_t nr)
{
	mem_json__array(json, key);
	for (size_t i = 0; i < nr; i++)
		mem_json__int(json, NULL, ids[i]);
	mem_json__end(json);
}

static void json_cost(struct mem_json *json, const struct share *share, double cost)
{
	mem_json__real(json, "time_percent", share__time_percent(share, cost));
	mem_json__real(json, "cost_percent", share__cost_percent(share, cost));
}

static void json_size(struct mem_json *json, u64 size)
{
	if (size)
		mem_json__uint(json, "size", size);
	else
		mem_json__null(json, "size");
}

static void json_block(struct mem_json *json, const char *key, const struct share_row *row,
		       const struct mem_heap_object *block, s64 offset)
{
	const struct heap_origin *origin = share_row__origin(row, block);

	mem_json__object(json, key);
	mem_json__uint(json, "id", block->id);
	mem_json__hex(json, "start", block->start);
	mem_json__uint(json, "size", block->size);
	mem_json__int(json, "offset", offset);
	mem_json__int(json, "tid", block->tid);
	mem_json__text(json, "site", origin->site->name);
	mem_json__text(json, "function", origin->site->function);
	mem_json__text(json, "srcline", origin->site->srcline);
	mem_json__array(json, "callers");
	for (u32 i = 0; i < origin->nr_callers; i++)
		mem_json__text(json, NULL, origin->callers[i]->name);
	mem_json__end(json);
	mem_json__end(json);
}

static void json_field(struct mem_json *json, const struct share_row *row,
		       const struct share_field *field)
{
	mem_json__object(json, NULL);
	mem_json__uint(json, "offset", field->offset);
	json_size(json, field->size);
	mem_json__text(json, "variable", field->name.text[0] ? field->name.text : NULL);
	mem_json__bool(json, "lock", field->name.is_lock);
	mem_json__uint(json, "writers", field->nr_writers);
	mem_json__uint(json, "readers", field->nr_readers);
	mem_json__bool(json, "victim", field->is_victim);
	json_counts(json, &field->counts);
	json_cost(json, row->share, field->counts.cost);
	mem_json__end(json);
}

static void json_use(struct mem_json *json, const struct share_row *row,
		     const struct share_use *use)
{
	const struct mem_spot *spot = &use->spot;
	struct mem_line line = mem_names__line(row->share->names, spot);
	struct mem_name name;

	share_row__name(row, use, &name);
	mem_json__object(json, NULL);
	mem_json__uint(json, "offset", use->offset);
	mem_json__text(json, "variable", name.text[0] ? name.text : NULL);
	mem_json__int(json, "pid", use->thread->process->pid);
	mem_json__int(json, "tid", use->thread->tid);
	mem_json__text(json, "comm", use->thread->comm);
	json_address(json, "vaddr", spot->vaddr, spot->vaddr);
	json_counts(json, &use->counts);
	mem_json__hex(json, "ip", spot->ip);
	mem_json__text(json, "function", line.function);
	mem_json__text(json, "source", line.srcline);
	json_size(json, mem_names__extent(row->share->names, spot).size);
	mem_json__bool(json, "crosses", use->skipped);
	json_cost(json, row->share, use->counts.cost);
	if (spot->heap)
		json_block(json, "heap", row, spot->heap, spot->vaddr - spot->heap->start);
	else
		mem_json__null(json, "heap");
	mem_json__end(json);
}

static void json_line(struct mem_json *json, struct share_row *row)
{
	const struct share_line *line = row->line;
	char name[SHARE_NAME_SIZE];

	mem_json__object(json, NULL);
	json_address(json, "paddr", line->paddr, row->share->physical);
	mem_json__text(json, "verdict", share_verdict__name(line->verdict));
	if (line->doubt)
		mem_json__text(json, "doubt", share_doubt__name(line->doubt));
	json_counts(json, &row->counts);
	json_ids(json, "pids", row->pids, row->nr_pids);
	json_ids(json, "tids", row->tids, row->nr_tids);

	mem_json__array(json, "paddrs");
	for (size_t i = 0; i < row->nr_paddrs; i++)
		mem_json__hex(json, NULL, row->paddrs[i]);
	mem_json__end(json);

	mem_json__text(json, "object", row->mapping->object->name);
	mem_json__text(json, "kind", mem_object_kind__name(row->mapping->object->kind));
	json_address(json, "offset", row->object_offset, row->has_offset);
	mem_json__text(json, "symbol", share_row__symbol(row, name));

	mem_json__array(json, "accesses");
	for (size_t i = 0; i < row->nr_uses; i++)
		json_use(json, row, &row->uses[i]);
	mem_json__end(json);

	json_cost(json, row->share, line->cost);
	mem_json__bool(json, "few_samples", line->few_samples);
	mem_json__text(json, "label", mem_mapping__label(row->mapping));

	mem_json__array(json, "heap");
	for (size_t i = 0; i < row->nr_blocks; i++)
		json_block(json, NULL, row, row->blocks[i],
			   share_row__block_offset(row, row->blocks[i]));
	mem_json__end(json);

	share_row__load_fields(row);
	mem_json__array(json, "members");
	for (size_t i = 0; i < row->nr_fields; i++)
		json_field(json, row, &row->fields[i]);
	mem_json__end(json);
	mem_json__end(json);
}

static void json_lines(struct mem_json *json, const char *key, struct share_row *row,
		       size_t first, size_t past)
{
	mem_json__array(json, key);
	for (size_t i = first; i < past && !ferror(json->out); i++) {
		share_row__load(row, &row->share->lines[i]);
		json_line(json, row);
	}
	mem_json__end(json);
}

static void json_finding(struct mem_json *json, struct share_row *row,
			 const struct share_finding *finding)
{
	const struct share *share = row->share;
	const struct share_line *line = &share->lines[finding->line];
	const char *advice = NULL;
	char buffer[SHARE_NAME_SIZE];
	double gain = NAN;

	if (share_verdict__has_false(line->verdict)) {
		share_row__sum(row, finding);
		share_row__load_fields(row);
		advice = share_row__advice(row, buffer);
		gain = share_finding__gain(finding, share, &row->parties);
	}

	mem_json__object(json, NULL);
	mem_json__text(json, "verdict", share_verdict__name(line->verdict));
	mem_json__array(json, "lines");
	for (line = share->lines + finding->line; line; line = share__next(share, line))
		mem_json__uint(json, NULL, line - share->lines);
	mem_json__end(json);
	mem_json__uint(json, "samples", finding->samples);
	json_cost(json, share, finding->cost);
	mem_json__bool(json, "few_samples", share_finding__has_few_samples(finding, share));
	mem_json__text(json, "advice", advice);
	mem_json__real(json, "gain_percent", gain);
	mem_json__real(json, "false_percent",
		       share__time_percent(share, share_finding__false_cost(finding, share)));
	mem_json__end(json);
}

static void json_pair(struct mem_json *json, const struct share_pair *pair)
{
	mem_json__object(json, NULL);
	json_ids(json, "pids", (u64[]){ pair->a->pid, pair->b->pid }, 2);
	mem_json__array(json, "comms");
	mem_json__text(json, NULL, pair->a->comm);
	mem_json__text(json, NULL, pair->b->comm);
	mem_json__end(json);
	mem_json__uint(json, "samples", pair->samples);
	mem_json__uint(json, "lines", pair->lines);
	mem_json__uint(json, "written", pair->written);
	mem_json__end(json);
}

void share__json(struct share_row *row, const struct share_comparison *comparison)
{
	const struct share *share = row->share;
	struct mem_json json = { .out = stdout };

	mem_json__object(&json, NULL);
	mem_json__bool(&json, "physical", share->physical);
	mem_json__uint(&json, "line_size", share->line_size);
	json_lines(&json, "lines", row, 0, share->nr_proven);
	json_lines(&json, "unproven", row, share->nr_proven, share->nr_lines);

	mem_json__array(&json, "pairs");
	for (size_t i = 0; i < share->nr_pairs; i++)
		json_pair(&json, &share->pairs[i]);
	mem_json__end(&json);

	mem_totals__json(share->totals, &json);

	mem_json__real(&json, "false_percent", share->false_percent);
	mem_json__array(&json, "findings");
	for (size_t i = 0; i < share__nr_proven_findings(share) && !ferror(json.out); i++)
		json_finding(&json, row, &share->findings[i]);
	mem_json__end(&json);
	if (comparison)
		share_comparison__json(comparison, &json);
	mem_json__end(&json);
}

static void csv_address(struct mem_csv *csv, u64 value, bool known)
{
	if (known)
		mem_csv__hex(csv, value);
	else
		mem_csv__text(csv, NULL);
}

static void csv_line(struct mem_csv *csv, const struct share_row *row)
{
	const struct share_line *line = row->line;
	char name[SHARE_NAME_SIZE];

	csv_address(csv, line->paddr, row->share->physical);
	/* In one list with the others, a verdict would pass for a proven one. */
	mem_csv__text(csv, line->doubt ? "unproven" : share_verdict__name(line->verdict));
	mem_csv__uint(csv, row->counts.samples);
	mem_csv__uint(csv, row->counts.loads);
	mem_csv__uint(csv, row->counts.stores);
	mem_csv__uint(csv, row->counts.hitm);
	mem_csv__real(csv, share_counts__latency(&row->counts));
	mem_csv__uint(csv, row->nr_threads);

	mem_csv__int(csv, row->pids[0]);
	for (size_t i = 1; i < row->nr_pids; i++)
		fprintf(csv->out, " %d", (int)row->pids[i]);

	mem_csv__text(csv, row->mapping->object->name);
	mem_csv__text(csv, mem_object_kind__name(row->mapping->object->kind));
	csv_address(csv, row->object_offset, row->has_offset);
	mem_csv__text(csv, share_row__symbol(row, name));
	mem_csv__text(csv, share_doubt__name(line->doubt));
	mem_csv__real(csv, share__time_percent(row->share, line->cost));
	mem_csv__real(csv, share__cost_percent(row->share, line->cost));
	mem_csv__uint(csv, line->few_samples);
	mem_csv__uint(csv, line->finding);
	mem_csv__text(csv, mem_mapping__label(row->mapping));
	mem_csv__text(csv,
		      row->nr_blocks ? share_row__origin(row, row->blocks[0])->site->name : NULL);
	mem_csv__end(csv);
}

void share__csv(struct share_row *row)
{
	struct mem_csv csv = { .out = stdout };

	mem_csv__header(&csv,
			"paddr,verdict,samples,loads,stores,hitm,latency,threads,pids,object,kind,offset,symbol,doubt,time_percent,cost_percent,few_samples,finding,label,alloc_site");
	for (size_t i = 0; i < row->share->nr_lines && !ferror(csv.out); i++) {
		share_row__load(row, &row->share->lines[i]);
		csv_line(&csv, row);
	}
}
