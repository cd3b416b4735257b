// SPDX-License-Identifier: GPL-2.0
/* The lines as JSON and as CSV. */
#include <inttypes.h>
#include "mem/output/format.h"
#include "mem/report/share/row.h"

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

static void json_use(struct mem_json *json, const struct share_row *row,
		     const struct share_use *use)
{
	struct mem_reader *reader = row->share->reader;
	char name[SHARE_NAME_SIZE];

	mem_json__object(json, NULL);
	mem_json__uint(json, "offset", use->offset);
	mem_json__text(json, "variable", share_row__variable(row, use, name));
	mem_json__int(json, "pid", use->thread->process->pid);
	mem_json__int(json, "tid", use->thread->tid);
	mem_json__text(json, "comm", use->thread->comm);
	json_address(json, "vaddr", use->vaddr, use->vaddr);
	json_counts(json, &use->counts);
	mem_json__hex(json, "ip", use->ip);
	mem_json__text(json, "function", mem_symbols__function(&reader->symbols, use->code,
							       use->ip));
	mem_json__text(json, "source", mem_symbols__srcline(&reader->symbols, use->code, use->ip));
	mem_json__end(json);
}

static void json_line(struct mem_json *json, const struct share_row *row)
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

	mem_json__text(json, "object", row->object->name);
	mem_json__text(json, "kind", mem_object_kind__name(row->object->kind));
	json_address(json, "offset", row->object_offset, row->has_offset);
	mem_json__text(json, "symbol", share_row__symbol(row, name));

	mem_json__array(json, "accesses");
	for (size_t i = 0; i < row->nr_uses; i++)
		json_use(json, row, &row->uses[i]);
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

void share__json(struct share_row *row)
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

	mem_csv__text(csv, row->object->name);
	mem_csv__text(csv, mem_object_kind__name(row->object->kind));
	csv_address(csv, row->object_offset, row->has_offset);
	mem_csv__text(csv, share_row__symbol(row, name));
	mem_csv__text(csv, share_doubt__name(line->doubt));
	mem_csv__end(csv);
}

void share__csv(struct share_row *row)
{
	struct mem_csv csv = { .out = stdout };

	mem_csv__header(&csv,
			"paddr,verdict,samples,loads,stores,hitm,latency,threads,pids,object,kind,offset,symbol,doubt");
	for (size_t i = 0; i < row->share->nr_lines && !ferror(csv.out); i++) {
		share_row__load(row, &row->share->lines[i]);
		csv_line(&csv, row);
	}
}
