// SPDX-License-Identifier: GPL-2.0
/* perf mem pages as tables, JSON and CSV. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/event.h"
#include "mem/output/format.h"
#include "mem/report/pages/pages.h"
#include "mem/output/view.h"

#define TOP_MAPPINGS		20
#define TOP_CANDIDATES		10
/* Any further sizes show when a row is opened. */
#define MAX_SIZE_COLUMNS	5
#define MAX_PIDS_SHOWN		8

#define PLACE_HEADER		"    PID Command    Start        Mapping"
#define PLACE_WIDTH		((int)(sizeof(PLACE_HEADER) - sizeof("Mapping")))

struct printer {
	const struct mem_pages *pages;
	const struct mem_totals *totals;
	u64 samples, by_size[MEM_PAGES_MAX_SIZES];
	/* The indexes of the sizes that have samples: ascending, and "unknown" last. */
	u32 order[MEM_PAGES_MAX_SIZES];
	u32 nr_sizes;
};

static void sum_sizes(struct printer *printer)
{
	const struct mem_pages *pages = printer->pages;

	for (size_t i = 0; i < pages->areas.nr; i++) {
		printer->samples += pages->rows[i].samples;
		for (u32 size = 0; size < pages->nr_sizes; size++)
			printer->by_size[size] += pages->rows[i].by_size[size];
	}

	for (u32 size = 1; size < pages->nr_sizes; size++) {
		u32 at = printer->nr_sizes++;

		for (; at && pages->sizes[printer->order[at - 1]] > pages->sizes[size]; at--)
			printer->order[at] = printer->order[at - 1];
		printer->order[at] = size;
	}
	if (printer->by_size[0])
		printer->order[printer->nr_sizes++] = 0;
}

/* Rounds so that 0% means none, and 100% all. */
static int print_percent(FILE *out, double part, double whole)
{
	double percent = 100 * part / whole;

	if (part > 0 && part < whole && (percent < 1 || percent > 99))
		return fprintf(out, " %4s", percent < 1 ? "<1%" : ">99%");
	return fprintf(out, " %3.0f%%", percent);
}

/* Ends a row of which @used columns are taken. */
static void print_place(FILE *out, const struct mem_area *area, int used)
{
	const struct mem_mapping *mapping = area->mapping;

	if (area->nr_pids > 1)
		fprintf(out, "%6ux ", area->nr_pids);
	else
		fprintf(out, "%7d ", mapping->process->pid);
	mem_view__text(out, area->nr_pids > 1 && !mapping->end ? "-" : mapping->process->comm, 10);

	if (mapping->end)
		fprintf(out, " %-12" PRIx64 " ", mapping->start);
	else
		fprintf(out, " %-12s ", "-");
	mem_view__text(out, mapping->object->name, used + PLACE_WIDTH - MEM_VIEW_COLUMNS);
	fputc('\n', out);
}

static void print_mapping(void *priv, size_t index, FILE *out)
{
	const struct printer *printer = priv;
	const struct mem_pages_row *row = &printer->pages->rows[index];
	int used = fprintf(out, "%8" PRIu64, row->samples);

	for (u32 i = 0; i < min_t(u32, printer->nr_sizes, MAX_SIZE_COLUMNS); i++)
		used += print_percent(out, row->by_size[printer->order[i]], row->samples);

	if (row->tlb_known)
		used += fprintf(out, " %7.1f%%", 100.0 * row->tlb_misses / row->tlb_known);
	else
		used += fprintf(out, " %8s", "-");
	used += fprintf(out, " %7" PRIu64 " %7" PRIu64 " ", row->pages, row->regions);
	print_place(out, row->area, used);
}

static void print_details(const struct mem_pages_row *row, const struct printer *printer,
			  FILE *out)
{
	const struct mem_mapping *mapping = row->area->mapping;
	char name[PAGE_SIZE_NAME_LEN];

	fputs("         ", out);
	mem_view__text(out, mapping->object->name, 9 - MEM_VIEW_COLUMNS);
	if (mapping->end) {
		fprintf(out, "\n         %" PRIx64 "-%" PRIx64 ", %" PRIu64 " KiB, %s",
			mapping->start, mapping->end, (mapping->end - mapping->start) / SZ_1K,
			mapping->shared ? "shared" : "private");
	}
	if (row->area->nr_pids > 1) {
		fputs("\n         pids", out);
		for (u32 i = 0; i < min_t(u32, row->area->nr_pids, MAX_PIDS_SHOWN); i++)
			fprintf(out, " %d", row->area->pids[i]);
		if (row->area->nr_pids > MAX_PIDS_SHOWN)
			fprintf(out, " and %u more", row->area->nr_pids - MAX_PIDS_SHOWN);
	}
	fputc('\n', out);

	for (u32 i = 0; i < printer->nr_sizes; i++) {
		u32 size = printer->order[i];

		if (row->by_size[size])
			fprintf(out, "         page size %s: %" PRIu64 " samples\n",
				page_size__name(printer->pages->sizes[size], name),
				row->by_size[size]);
	}
}

static void print_mapping_details(void *priv, size_t index, bool all, FILE *out)
{
	const struct printer *printer = priv;

	if (all)
		print_details(&printer->pages->rows[index], printer, out);
}

static void print_candidate(void *priv, size_t index, FILE *out)
{
	const struct mem_pages *pages = ((struct printer *)priv)->pages;
	const struct mem_pages_row *row = pages->candidates[index];
	const struct mem_candidate *huge = &row->huge;
	u64 whole = pages->by_tlb_misses ? pages->tlb_misses : pages->accesses;
	int used = fprintf(out, "%4u %5.1f%%", huge->rank, 100 * huge->gain / whole);

	used += print_percent(out, huge->used, 1);
	used += fprintf(out, " %9.1f %9.1f %7" PRIu64 " ", (double)huge->extra_bytes / SZ_1M,
			(double)huge->max_extra_bytes / SZ_1M, huge->regions);
	print_place(out, row->area, used);
}

static void print_head(void *priv, FILE *out)
{
	const struct printer *printer = priv;
	char name[PAGE_SIZE_NAME_LEN];

	fprintf(out, "# %" PRIu64 " samples in %zu mappings", printer->samples,
		printer->pages->areas.nr);
	for (u32 i = 0; i < min_t(u32, printer->nr_sizes, MAX_SIZE_COLUMNS); i++) {
		u32 size = printer->order[i];

		fprintf(out, "%s %s %.1f%%", i ? "," : ":",
			page_size__name(printer->pages->sizes[size], name),
			100.0 * printer->by_size[size] / printer->samples);
	}
	fputc('\n', out);
	mem_totals__print_notes(printer->totals, out);
}

static void print_unknown_sizes(const struct mem_pages *pages, FILE *out)
{
	for (int why = 0; why < MEM_UNKNOWN_MAX; why++) {
		if (!pages->unknown_sizes[why])
			continue;
		fprintf(out, "# ?: page size unknown in %" PRIu64 " samples: %s%s.\n",
			pages->unknown_sizes[why], mem_unknown__reason(why),
			why == MEM_UNKNOWN_NOT_RECORDED ? " (record with --data-page-size)" : "");
	}
	if (pages->unjudged)
		fprintf(out, "# %" PRIu64 " of them count for no candidate: %s.\n", pages->unjudged,
			"their pages may be huge already");
}

static void print_foot(void *priv, FILE *out)
{
	const struct printer *printer = priv;
	const struct mem_pages *pages = printer->pages;

	if (pages->nr_candidates) {
		fprintf(out, "# Gain: the share of all %s that huge pages would relieve.\n",
			pages->by_tlb_misses ? "TLB misses" : "accesses");
		fputs("# Used, Extra: estimates. At most: if only the sampled pages are in use.\n",
		      out);
	} else if (pages->accesses && !pages->unjudged) {
		fputs("# The samples show no mapping that would gain from huge pages.\n", out);
	} else if (!pages->accesses && printer->samples) {
		fputs("# Candidates for huge pages are not ranked from first touches.\n", out);
	}
	print_unknown_sizes(pages, out);
	mem_totals__print_excluded(printer->totals, out);
}

static int print_tables(struct printer *printer, const struct mem_view_opts *opts)
{
	const struct mem_pages *pages = printer->pages;
	char header[256], name[PAGE_SIZE_NAME_LEN];
	const struct mem_table tables[] = {
		{
			.title	 = "Mappings, by samples",
			.header	 = header,
			.nr_rows = pages->areas.nr,
			.top	 = TOP_MAPPINGS,
			.row	 = print_mapping,
			.details = print_mapping_details,
			.priv	 = printer,
		}, {
			.title	 = "Candidates for huge pages, best first",
			.header	 = "Rank   Gain Used Extra MiB   At most Regions " PLACE_HEADER,
			.nr_rows = pages->nr_candidates,
			.top	 = TOP_CANDIDATES,
			.row	 = print_candidate,
			.priv	 = printer,
		},
	};
	const struct mem_view view = {
		.title	   = "Page sizes",
		.tables	   = tables,
		.nr_tables = ARRAY_SIZE(tables),
		.totals	   = printer->totals,
		.head	   = print_head,
		.foot	   = print_foot,
		.priv	   = printer,
	};
	int len = scnprintf(header, sizeof(header), " Samples");

	for (u32 i = 0; i < min_t(u32, printer->nr_sizes, MAX_SIZE_COLUMNS); i++) {
		u64 size = pages->sizes[printer->order[i]];

		len += scnprintf(header + len, sizeof(header) - len, " %4s",
				 size ? page_size__name(size, name) : "?");
	}
	scnprintf(header + len, sizeof(header) - len, " TLB miss   Pages Regions " PLACE_HEADER);
	return mem_view__show(&view, opts);
}

static void json_sizes(struct mem_json *json, const struct printer *printer, const u64 *by_size)
{
	mem_json__object(json, "page_sizes");
	for (u32 i = 0; i < printer->nr_sizes; i++) {
		u32 size = printer->order[i];
		char key[24];

		snprintf(key, sizeof(key), "%" PRIu64, printer->pages->sizes[size]);
		if (by_size[size])
			mem_json__uint(json, size ? key : "unknown", by_size[size]);
	}
	mem_json__end(json);
}

static void json_candidate(struct mem_json *json, const struct mem_candidate *huge)
{
	if (!huge->rank) {
		mem_json__null(json, "candidate");
		return;
	}
	mem_json__object(json, "candidate");
	mem_json__uint(json, "rank", huge->rank);
	mem_json__real(json, "gain", huge->gain);
	mem_json__uint(json, "regions", huge->regions);
	mem_json__uint(json, "extra_bytes", huge->extra_bytes);
	mem_json__uint(json, "max_extra_bytes", huge->max_extra_bytes);
	mem_json__end(json);
}

static void json_row(struct mem_json *json, const struct printer *printer,
		     const struct mem_pages_row *row)
{
	const struct mem_mapping *mapping = row->area->mapping;

	mem_json__object(json, NULL);
	mem_json__hex(json, "start", mapping->start);
	mem_json__hex(json, "end", mapping->end);
	mem_json__text(json, "name", mapping->object->name);
	mem_json__text(json, "kind", mem_object_kind__name(mapping->object->kind));
	mem_json__text(json, "comm", mapping->process->comm);
	mem_json__array(json, "pids");
	for (u32 i = 0; i < row->area->nr_pids; i++)
		mem_json__int(json, NULL, row->area->pids[i]);
	mem_json__end(json);
	mem_json__uint(json, "samples", row->samples);
	json_sizes(json, printer, row->by_size);
	mem_json__uint(json, "tlb_samples", row->tlb_known);
	if (row->tlb_known)
		mem_json__uint(json, "tlb_misses", row->tlb_misses);
	else
		mem_json__null(json, "tlb_misses");
	mem_json__uint(json, "pages", row->pages);
	mem_json__uint(json, "regions", row->regions);
	json_candidate(json, &row->huge);
	mem_json__end(json);
}

static void print_json(const struct printer *printer)
{
	const struct mem_pages *pages = printer->pages;
	struct mem_json json = { .out = stdout };

	mem_json__object(&json, NULL);
	mem_totals__json(printer->totals, &json);
	json_sizes(&json, printer, printer->by_size);
	mem_json__object(&json, "unknown_page_sizes");
	for (int why = 0; why < MEM_UNKNOWN_MAX; why++) {
		if (pages->unknown_sizes[why])
			mem_json__uint(&json, mem_unknown__name(why), pages->unknown_sizes[why]);
	}
	mem_json__end(&json);
	mem_json__text(&json, "gain_unit", pages->by_tlb_misses ? "tlb_misses" : "samples");
	mem_json__array(&json, "mappings");
	for (size_t i = 0; i < pages->areas.nr; i++)
		json_row(&json, printer, &pages->rows[i]);
	mem_json__end(&json);
	mem_json__end(&json);
}

/* The columns are the same for every recording, so that files can be joined. */
static const u64 csv_sizes[] = { SZ_4K, SZ_16K, SZ_64K, SZ_2M, SZ_32M, SZ_512M, SZ_1G };

#define CSV_HEADER									\
	"start,end,name,kind,comm,pid,processes,samples,samples_4k,samples_16k,"	\
	"samples_64k,samples_2m,samples_32m,samples_512m,samples_1g,samples_other,"	\
	"samples_unknown,tlb_samples,tlb_misses,pages,regions,rank,gain,"		\
	"candidate_regions,extra_bytes,max_extra_bytes"

static void csv_size_counts(struct mem_csv *csv, const struct mem_pages *pages,
			    const struct mem_pages_row *row)
{
	u64 other = row->samples - row->by_size[0];

	for (size_t i = 0; i < ARRAY_SIZE(csv_sizes); i++) {
		u64 samples = 0;

		for (u32 size = 0; size < pages->nr_sizes; size++)
			samples += pages->sizes[size] == csv_sizes[i] ? row->by_size[size] : 0;
		mem_csv__uint(csv, samples);
		other -= samples;
	}
	mem_csv__uint(csv, other);
	mem_csv__uint(csv, row->by_size[0]);
}

static void csv_uint_if(struct mem_csv *csv, bool known, u64 value)
{
	if (known)
		mem_csv__uint(csv, value);
	else
		mem_csv__text(csv, NULL);
}

static void print_csv(const struct mem_pages *pages)
{
	struct mem_csv csv = { .out = stdout };

	mem_csv__header(&csv, CSV_HEADER);
	for (size_t i = 0; i < pages->areas.nr; i++) {
		const struct mem_pages_row *row = &pages->rows[i];
		const struct mem_mapping *mapping = row->area->mapping;
		const struct mem_candidate *huge = &row->huge;

		mem_csv__hex(&csv, mapping->start);
		mem_csv__hex(&csv, mapping->end);
		mem_csv__text(&csv, mapping->object->name);
		mem_csv__text(&csv, mem_object_kind__name(mapping->object->kind));
		mem_csv__text(&csv, mapping->process->comm);
		mem_csv__int(&csv, mapping->process->pid);
		mem_csv__uint(&csv, row->area->nr_pids);
		mem_csv__uint(&csv, row->samples);
		csv_size_counts(&csv, pages, row);
		mem_csv__uint(&csv, row->tlb_known);
		csv_uint_if(&csv, row->tlb_known, row->tlb_misses);
		mem_csv__uint(&csv, row->pages);
		mem_csv__uint(&csv, row->regions);
		csv_uint_if(&csv, huge->rank, huge->rank);
		mem_csv__real(&csv, huge->rank ? huge->gain : NAN);
		csv_uint_if(&csv, huge->rank, huge->regions);
		csv_uint_if(&csv, huge->rank, huge->extra_bytes);
		csv_uint_if(&csv, huge->rank, huge->max_extra_bytes);
		mem_csv__end(&csv);
	}
}

int mem_pages__print(const struct mem_pages *pages, const struct mem_totals *totals,
		     const struct mem_view_opts *opts)
{
	struct printer printer = { .pages = pages, .totals = totals };

	sum_sizes(&printer);
	if (opts->json)
		print_json(&printer);
	else if (opts->csv)
		print_csv(pages);
	else
		return print_tables(&printer, opts);
	return 0;
}
