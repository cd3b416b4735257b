// SPDX-License-Identifier: GPL-2.0
/* perf mem pages as tables, JSON and CSV. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/event.h"
#include "mem/output/columns.h"
#include "mem/output/view.h"
#include "mem/read/reader.h"
#include "mem/report/pages/pages.h"
#include "mem/resolve/heap-sites.h"

#define TOP_MAPPINGS		20
#define TOP_SITES		10
#define TOP_CANDIDATES		10
/* Any further sizes show when a row is opened. */
#define MAX_SIZE_COLUMNS	5
#define MAX_PIDS_SHOWN		8

#define INDENT			"         "

static double mib(u64 bytes)
{
	return (double)bytes / SZ_1M;
}

static u32 nr_size_columns(const struct mem_pages *pages)
{
	return min_t(u32, pages->nr_ordered, MAX_SIZE_COLUMNS);
}

static const struct residency *residency_of(const struct mem_pages *pages)
{
	return &pages->attribution.reader->residency;
}

static const struct mem_user *user_of(const struct mem_pages *pages,
				      const struct mem_pages_row *row)
{
	return mem_attribution__user(&pages->attribution, row->index);
}

/* The last columns of a table, which say whose memory it is. */
static void place_columns(struct mem_row *out, const struct mem_pages *pages,
			  const struct mem_pages_row *row)
{
	const struct mem_area *area = out->is_header ? NULL : row->area;
	const struct mem_mapping *mapping = area ? area->mapping : NULL;

	if (area && out->format == MEM_ROW_TABLE) {
		const struct mem_user *user = user_of(pages, row);

		/* "libx.so (libx.so)" would say nothing. */
		if (user->function || !user->binary ||
		    !strstr(mem_mapping__label(mapping), user->binary))
			out->note = mem_user__name(user);
	}
	MEM_COLUMN(out, NULL, area->nr_pids > 1 ? mem_row__printf(out, "%ux", area->nr_pids) :
						  mem_int(mapping->process->pid), "PID", 7);
	MEM_COLUMN(out, NULL,
		   mem_if(area->nr_pids <= 1 || mapping->end, mem_text(mapping->process->comm)),
		   "Command", -10);
	MEM_COLUMN(out, NULL, mem_if(mapping->end, mem_hex(mapping->start)), "Start", -12);
	MEM_COLUMN(out, NULL, mem_text(mem_mapping__label(mapping)), "Mapping (function)");
}

static void json_sizes(struct mem_json *json, const struct mem_pages *pages, const u64 *by_size)
{
	mem_json__object(json, "page_sizes");
	for (u32 i = 0; i < pages->nr_ordered; i++) {
		u32 size = pages->order[i];
		char key[24];

		snprintf(key, sizeof(key), "%" PRIu64, pages->sizes[size]);
		if (by_size[size])
			mem_json__uint(json, size ? key : "unknown", by_size[size]);
	}
	mem_json__end(json);
}

static u64 samples_of_size(const struct mem_pages *pages, const struct mem_pages_row *row,
			   u64 bytes)
{
	for (u32 size = 0; size < pages->nr_sizes; size++) {
		if (pages->sizes[size] == bytes)
			return row->by_size[size];
	}
	return 0;
}

static void size_columns(struct mem_row *out, const struct mem_pages *pages,
			 const struct mem_pages_row *row)
{
	/* CSV has the same columns for every recording, so that files can be joined. */
	static const struct {
		u64 bytes;
		const char *key;
	} sizes[] = {
		{ SZ_4K, "samples_4k" }, { SZ_16K, "samples_16k" }, { SZ_64K, "samples_64k" },
		{ SZ_2M, "samples_2m" }, { SZ_32M, "samples_32m" }, { SZ_512M, "samples_512m" },
		{ SZ_1G, "samples_1g" },
	};
	u64 other = row->samples - row->by_size[0];
	char name[PAGE_SIZE_NAME_LEN];

	if (out->json)
		json_sizes(out->json, pages, row->by_size);

	for (u32 i = 0; i < nr_size_columns(pages); i++) {
		u32 size = pages->order[i];

		MEM_COLUMN(out, NULL, mem_percent(row->by_size[size], row->samples),
			   size ? page_size__name(pages->sizes[size], name) : "?", 4);
	}

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		u64 samples = samples_of_size(pages, row, sizes[i].bytes);

		MEM_COLUMN(out, NULL, mem_uint(samples), .csv_key = sizes[i].key);
		other -= samples;
	}
	MEM_COLUMN(out, NULL, mem_uint(other), .csv_key = "samples_other");
	MEM_COLUMN(out, NULL, mem_uint(row->by_size[0]), .csv_key = "samples_unknown");
}

static void advice_columns(struct mem_row *out, const struct mem_pages_row *row)
{
	const struct mem_candidate *huge = &row->huge;
	const struct mem_advice *advice = &huge->advice;

	mem_row__open(out, "candidate", NULL, huge->rank);
	MEM_COLUMN(out, "rank", mem_uint(huge->rank));
	MEM_COLUMN(out, "gain", mem_real(huge->gain));
	MEM_COLUMN(out, "regions", mem_uint(huge->regions), .csv_key = "candidate_regions");
	MEM_COLUMN(out, "extra_bytes", mem_uint(huge->extra_bytes));
	MEM_COLUMN(out, "max_extra_bytes", mem_uint(huge->max_extra_bytes));
	MEM_COLUMN(out, "min_extra_bytes", mem_uint(huge->min_extra_bytes));
	MEM_COLUMN(out, "estimated", mem_bool(!huge->measured));
	MEM_COLUMN(out, "action", mem_text(advice->action));
	MEM_COLUMN(out, out->json ? "advice" : NULL, mem_text(advice->text));
	MEM_COLUMN(out, out->json ? "setting" : NULL, mem_text(advice->setting));
	MEM_COLUMN(out, "alloc_site", mem_text(advice->alloc_site));
	MEM_COLUMN(out, out->json ? "variable" : NULL, mem_text(advice->variable));
	MEM_COLUMN(out, out->json ? "environment" : NULL, mem_text(advice->environment));
	mem_row__close(out);
}

static void mapping_columns(struct mem_row *out, void *priv, const void *entry)
{
	const struct mem_pages *pages = priv;
	const struct mem_pages_row *row = entry;
	const struct mem_mapping *mapping = row->area ? row->area->mapping : NULL;
	const struct mem_resident *resident = &row->resident;
	bool has_rss = residency_of(pages)->recorded;

	MEM_COLUMN(out, "start", mem_hex(mapping->start));
	MEM_COLUMN(out, "end", mem_hex(mapping->end));
	MEM_COLUMN(out, "name", mem_text(mapping->object->name));
	MEM_COLUMN(out, "kind", mem_text(mem_object_kind__name(mapping->object->kind)));
	MEM_COLUMN(out, "comm", mem_text(mapping->process->comm));
	MEM_COLUMN(out, NULL, mem_int(mapping->process->pid), .csv_key = "pid");
	MEM_COLUMN(out, NULL, mem_uint(row->area->nr_pids), .csv_key = "processes");
	if (out->json) {
		mem_json__array(out->json, "pids");
		for (u32 i = 0; i < row->area->nr_pids; i++)
			mem_json__int(out->json, NULL, row->area->pids[i]);
		mem_json__end(out->json);
	}
	MEM_COLUMN(out, "samples", mem_uint(row->samples), "Samples", 8);
	size_columns(out, pages, row);
	MEM_COLUMN(out, "tlb_samples", mem_uint(row->tlb_known));
	MEM_COLUMN(out, "tlb_misses", mem_if(row->tlb_known, mem_uint(row->tlb_misses)));
	MEM_COLUMN(out, NULL,
		   mem_if(row->tlb_known, mem_real(100.0 * row->tlb_misses / row->tlb_known)),
		   pages->tlb_known ? "TLB miss" : NULL, 8, .decimals = 1, .unit = "%");
	MEM_COLUMN(out, "pages", mem_uint(row->pages), "Pages", 7, .order = "pages");
	MEM_COLUMN(out, "regions", mem_uint(row->regions), has_rss ? NULL : "Regions", 7);
	advice_columns(out, row);
	MEM_COLUMN(out, "label", mem_text(mem_mapping__label(mapping)));
	MEM_COLUMN(out, "verdict", mem_text(mem_pages_verdict__name(row->verdict)));
	MEM_COLUMN(out, "resident_bytes", mem_if(resident->known, mem_uint(resident->bytes)),
		   .order = "resident");
	MEM_COLUMN(out, "huge_bytes", mem_if(resident->known, mem_uint(resident->huge_bytes)));
	MEM_COLUMN(out, "resident_outdated", mem_bool(resident->outdated));
	MEM_COLUMN(out, NULL,
		   mem_if(resident->known,
			  mem_row__printf(out, "%s%.1f", resident->outdated ? ">" : "",
					  mib(resident->bytes))), has_rss ? "RSS MiB" : NULL, 8);
	MEM_COLUMN(out, NULL, mem_uint(row->tlb_misses), .order = "TLB misses");
	MEM_COLUMN(out, "top_function", mem_text(user_of(pages, row)->function));
	MEM_COLUMN(out, "top_binary", mem_text(user_of(pages, row)->binary));
	place_columns(out, pages, row);
}

static void print_detail(FILE *out, const char *title, const char *name)
{
	if (name)
		mem_view__name(out, fprintf(out, INDENT "%s", title), name, NULL);
}

static void print_extent(FILE *out, const struct mem_pages_row *row)
{
	const struct mem_mapping *mapping = row->area->mapping;
	const struct mem_resident *resident = &row->resident;

	if (mapping->end)
		fprintf(out, INDENT "%" PRIx64 "-%" PRIx64 ", %" PRIu64 " KiB, %s\n",
			mapping->start, mapping->end, (mapping->end - mapping->start) / SZ_1K,
			mapping->shared ? "shared" : "private");
	if (resident->known)
		fprintf(out, INDENT "%" PRIu64 " KiB resident, %" PRIu64 " KiB of it huge%s\n",
			resident->bytes / SZ_1K, resident->huge_bytes / SZ_1K,
			resident->outdated ? ", while it was filling" : "");
	fprintf(out, INDENT "sampled in %" PRIu64 " regions of 2M\n", row->regions);
}

static void print_mapping_details(void *priv, size_t index, bool all, FILE *out)
{
	const struct mem_pages *pages = priv;
	const struct mem_pages_row *row = &pages->rows[index];
	const struct mem_area *area = row->area;
	char name[PAGE_SIZE_NAME_LEN];

	if (!all)
		return;

	print_detail(out, "", mem_mapping__label(area->mapping));
	print_extent(out, row);
	if (area->nr_pids > 1) {
		fputs(INDENT "pids", out);
		for (u32 i = 0; i < min_t(u32, area->nr_pids, MAX_PIDS_SHOWN); i++)
			fprintf(out, " %d", area->pids[i]);
		if (area->nr_pids > MAX_PIDS_SHOWN)
			fprintf(out, " and %u more", area->nr_pids - MAX_PIDS_SHOWN);
		fputc('\n', out);
	}

	for (u32 i = 0; i < pages->nr_ordered; i++) {
		u32 size = pages->order[i];

		if (row->by_size[size])
			fprintf(out, INDENT "page size %s: %" PRIu64 " samples\n",
				page_size__name(pages->sizes[size], name), row->by_size[size]);
	}
	print_detail(out, "most used by ", mem_user__name(user_of(pages, row)));
	print_detail(out, "verdict: ", mem_pages_verdict__text(row->verdict));
}

static void site_columns(struct mem_row *out, void *priv __maybe_unused, const void *entry)
{
	const struct mem_pages_site *site = entry;

	MEM_COLUMN(out, "alloc_site", mem_text(site->site->name));
	MEM_COLUMN(out, "samples", mem_uint(site->marks.samples), "Samples", 8);
	MEM_COLUMN(out, "known", mem_uint(site->marks.known));
	MEM_COLUMN(out, "huge", mem_uint(site->marks.marked));
	MEM_COLUMN(out, NULL, mem_percent(site->marks.marked, site->marks.known), "Huge", 4);
	MEM_COLUMN(out, "blocks", mem_uint(site->blocks), "Blocks", 7);
	MEM_COLUMN(out, "bytes", mem_uint(site->bytes), .order = "size");
	MEM_COLUMN(out, NULL, mem_real(mib(site->bytes)), "MiB", 8, .decimals = 1);
	MEM_COLUMN(out, "rank", mem_if(site->rank, mem_uint(site->rank)), "Candidate", 9);
	MEM_COLUMN(out, NULL, mem_text(site->site->name), "Site");
}

static struct mem_cell used_cell(struct mem_row *out, const struct mem_candidate *huge)
{
	double least = 100 - 100.0 * huge->extra_bytes / huge->span_bytes;
	double most = 100 - 100.0 * huge->min_extra_bytes / huge->span_bytes;

	if (huge->min_extra_bytes == huge->extra_bytes)
		return mem_row__printf(out, "%s%.0f%%", huge->measured ? "" : "~", most);
	return mem_row__printf(out, "~%.0f-%.0f%%", floor(least), ceil(most));
}

static struct mem_cell extra_cell(struct mem_row *out, const struct mem_candidate *huge)
{
	double least = mib(huge->min_extra_bytes), most = mib(huge->extra_bytes);

	if (huge->min_extra_bytes == huge->extra_bytes)
		return mem_row__printf(out, "%s%.1f", huge->measured ? "" : "~", most);
	return mem_row__printf(out, "~%.0f-%.1f", floor(least), most);
}

static void candidate_columns(struct mem_row *out, void *priv, const void *entry)
{
	const struct mem_pages *pages = priv;
	const struct mem_pages_row *row = *(struct mem_pages_row * const *)entry;
	u64 whole = pages->by_tlb_misses ? pages->tlb_misses : pages->accesses;

	MEM_COLUMN(out, NULL, mem_uint(row->huge.rank), "Rank", 4);
	MEM_COLUMN(out, NULL, mem_real(100 * row->huge.gain / whole), "Gain", 6, .decimals = 1,
		   .unit = "%", .order = "gain");
	MEM_COLUMN(out, NULL, used_cell(out, &row->huge), "Used", 8);
	MEM_COLUMN(out, NULL, extra_cell(out, &row->huge), "Extra MiB", 10);
	MEM_COLUMN(out, NULL, mem_uint(row->huge.extra_bytes), .order = "extra memory");
	place_columns(out, pages, row);
}

static void print_advice(void *priv, size_t index, bool all __maybe_unused, FILE *out)
{
	const struct mem_pages *pages = priv;
	const struct mem_pages_row *row = pages->candidates[index];
	const struct mem_advice *advice = &row->huge.advice;
	const char *link, *name = mem_pages__where(pages, row, &link);

	mem_view__name(out, fprintf(out, INDENT "%.1f MiB%s", mib(row->huge.size), link), name,
		       NULL);
	if (advice->setting)
		fprintf(out, INDENT "As root: %s\n", advice->setting);
	mem_view__wrap(out, INDENT, advice->text);
}

static void print_head(void *priv, FILE *out)
{
	const struct mem_pages *pages = priv;
	const char *mode = thp_mode__name(residency_of(pages)->modes.anon);
	char name[PAGE_SIZE_NAME_LEN];

	fprintf(out, "# %" PRIu64 " samples in %zu mappings", pages->samples, pages->nr_rows);
	for (u32 i = 0; i < nr_size_columns(pages); i++) {
		u32 size = pages->order[i];

		fprintf(out, "%s %s %.1f%%", i ? "," : ":",
			page_size__name(pages->sizes[size], name),
			100.0 * pages->by_size[size] / pages->samples);
	}
	if (mode)
		fprintf(out, "; THP mode %s", mode);
	fputc('\n', out);
	mem_totals__print_notes(&pages->attribution.reader->totals, out);
}

static void print_unknown_sizes(const struct mem_pages *pages, FILE *out)
{
	for (int why = 0; why < MEM_UNKNOWN_MAX; why++) {
		if (!pages->unknown_sizes[why])
			continue;
		fprintf(out, "# ?: page size unknown in %" PRIu64 " samples: %s%s.\n",
			pages->unknown_sizes[why], mem_unknown__reason(why),
			why == MEM_UNKNOWN_NOT_RECORDED ? " (record with --page-size)" : "");
	}
	if (pages->unjudged)
		fprintf(out, "# %" PRIu64 " of them count for no candidate: %s.\n", pages->unjudged,
			"their pages may be huge already");
}

static void explain_candidates(const struct mem_pages *pages, FILE *out)
{
	bool estimated = false;

	for (size_t i = 0; i < pages->nr_candidates; i++)
		estimated |= !pages->candidates[i]->huge.measured;

	fprintf(out, "# Gain: the share of all %s, not of the time, that huge pages relieve.\n",
		pages->by_tlb_misses ? "TLB misses" : "accesses");
	if (estimated)
		fputs("# ~: an estimate, as what was resident is not fully recorded.\n", out);
	if (!residency_of(pages)->modes.anon)
		fputs("# The THP mode is not recorded. It must be madvise or always.\n",
		      out);
}

static void explain_no_candidates(const struct mem_pages *pages, FILE *out)
{
	const u64 *accesses = pages->by_verdict;

	if (mem_pages__needs_samples(pages)) {
		fputs("# Too few samples to tell what would gain. Record for longer.\n", out);
		return;
	}

	fputs("# Nothing here would gain from huge pages. The accesses are:\n", out);
	for (int verdict = 0; verdict < MEM_PAGES_VERDICTS; verdict++) {
		if (!accesses[verdict])
			continue;
		fprintf(out, "#  %4s %s\n",
			mem_percent__text(accesses[verdict], pages->accesses).text,
			mem_pages_verdict__text(verdict));
	}
}

static void print_foot(void *priv, FILE *out)
{
	const struct mem_pages *pages = priv;

	mem_comparison__print_summary(&pages->comparison, out);
	if (pages->nr_candidates)
		explain_candidates(pages, out);
	else if (pages->accesses && pages->unjudged <= pages->accesses / 4)
		explain_no_candidates(pages, out);
	else if (!pages->accesses && pages->samples)
		fputs("# Candidates for huge pages are not ranked from first touches.\n", out);
	print_unknown_sizes(pages, out);
	mem_totals__print_excluded(&pages->attribution.reader->totals, out);
}

static void print_legend(void *priv __maybe_unused, FILE *out)
{
	fputs("4K, 2M     The shares of a mapping's samples by page size.\n"
	      "TLB miss   The share that missed, among the samples that tell.\n"
	      "Pages      The distinct pages that were sampled.\n"
	      "Regions    The aligned 2M stretches that were sampled.\n"
	      "RSS MiB    What the kernel had resident. With >, it was still filling.\n"
	      "Gain       The share of all TLB misses, or failing those of all accesses,\n"
	      "           that huge pages would relieve. It is no forecast of run time.\n"
	      "Used       How much of the huge pages the program would use.\n"
	      "Extra MiB  The rest: the memory that they would cost. ~ marks an estimate.\n"
	      "Candidate  The rank of the best candidate whose pages are largely the site's.\n",
	      out);
}

enum { MAPPINGS, SITES, CANDIDATES, CHANGES };

static void print_json(const struct mem_pages *pages, const struct mem_table *tables)
{
	const struct mem_reader *reader = pages->attribution.reader;
	struct mem_json json = { .out = stdout };

	mem_json__object(&json, NULL);
	mem_totals__json(&reader->totals, &json);
	json_sizes(&json, pages, pages->by_size);
	mem_json__counts(&json, "unknown_page_sizes", pages->unknown_sizes, MEM_UNKNOWN_MAX,
			 mem_unknown__name);
	mem_json__text(&json, "gain_unit", pages->by_tlb_misses ? "tlb_misses" : "samples");
	mem_table__json(&tables[MAPPINGS], &json, "mappings");
	mem_json__text(&json, "thp_mode", thp_mode__name(reader->residency.modes.anon));
	mem_json__text(&json, "shmem_thp_mode", thp_mode__name(reader->residency.modes.shmem));
	mem_table__json(&tables[SITES], &json, "alloc_sites");
	if (pages->comparison.changes)
		mem_table__json(&tables[CHANGES], &json, "changes");
	mem_json__end(&json);
}

int mem_pages__print(struct mem_pages *pages, const struct mem_view_opts *opts, bool by_site)
{
	const struct mem_table tables[] = {
		[MAPPINGS] = {
			.title	 = "Mappings, by samples",
			.columns = mapping_columns,
			MEM_ENTRIES(pages->rows, pages->nr_rows),
			.top	 = TOP_MAPPINGS,
			.details = print_mapping_details,
			.priv	 = pages,
		},
		[SITES] = {
			.title	 = "Allocation sites, by samples",
			.columns = site_columns,
			MEM_ENTRIES(pages->sites, pages->nr_sites),
			.top	 = TOP_SITES,
		},
		[CANDIDATES] = {
			.title	 = "Candidates for huge pages, best first",
			.columns = candidate_columns,
			MEM_ENTRIES(pages->candidates, pages->nr_candidates),
			.top	 = TOP_CANDIDATES,
			.details = print_advice,
			.priv	 = pages,
		},
		[CHANGES] = mem_comparison__table(&pages->comparison, opts->json || opts->csv),
	};
	const struct mem_view view = {
		.title	   = "Page sizes",
		.tables	   = tables,
		.nr_tables = ARRAY_SIZE(tables),
		.totals	   = &pages->attribution.reader->totals,
		.head	   = print_head,
		.foot	   = print_foot,
		.legend	   = print_legend,
		.priv	   = pages,
	};

	if (opts->json)
		print_json(pages, tables);
	else if (opts->csv && pages->comparison.changes)
		mem_table__csv(&tables[CHANGES], stdout);
	else if (opts->csv)
		mem_table__csv(&tables[by_site ? SITES : MAPPINGS], stdout);
	else
		return mem_view__show(&view, opts);
	return 0;
}
