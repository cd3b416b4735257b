// SPDX-License-Identifier: GPL-2.0
/* perf mem pages as tables. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/event.h"
#include "mem/output/cells.h"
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
/* With fewer, a large table can't be told from a few pages. */
#define FEW_ACCESSES		50

#define PLACE_HEADER		"    PID Command    Start        Mapping (function)"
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

/* Ends a row of which @used columns are taken. */
static void print_place(FILE *out, const struct mem_pages *pages, const struct mem_pages_row *row,
			int used)
{
	const struct mem_area *area = row->area;
	const struct mem_mapping *mapping = area->mapping;
	const struct mem_user *user = mem_attribution__user(&pages->attribution, row->index);
	const char *label = mem_mapping__label(mapping);

	if (area->nr_pids > 1)
		used += fprintf(out, "%6ux ", area->nr_pids);
	else
		used += fprintf(out, "%7d ", mapping->process->pid);
	used += mem_view__text(out, area->nr_pids > 1 && !mapping->end ? "-" :
				    mapping->process->comm, 10);

	if (mapping->end)
		used += fprintf(out, " %-12" PRIx64 " ", mapping->start);
	else
		used += fprintf(out, " %-12s ", "-");
	/* "libx.so (libx.so)" would say nothing. */
	if (!user->function && user->binary && strstr(label, user->binary))
		mem_view__name(out, used, label, NULL);
	else
		mem_view__name(out, used, label, mem_user__name(user));
}

static int print_resident(FILE *out, const struct mem_resident *resident)
{
	char text[32] = "-";

	if (resident->known)
		scnprintf(text, sizeof(text), "%s%.1f", resident->outdated ? ">" : "",
			  mib(resident->bytes));
	return fprintf(out, " %8s", text);
}

static void print_mapping(void *priv, size_t index, FILE *out)
{
	const struct mem_pages *pages = priv;
	const struct mem_pages_row *row = &pages->rows[index];
	int used = fprintf(out, "%8" PRIu64, row->samples);

	for (u32 i = 0; i < nr_size_columns(pages); i++)
		used += mem_view__percent(out, row->by_size[pages->order[i]], row->samples);

	if (pages->tlb_known && row->tlb_known)
		used += fprintf(out, " %7.1f%%", 100.0 * row->tlb_misses / row->tlb_known);
	else if (pages->tlb_known)
		used += fprintf(out, " %8s", "-");
	used += fprintf(out, " %7" PRIu64, row->pages);
	if (residency_of(pages)->recorded)
		used += print_resident(out, &row->resident);
	else
		used += fprintf(out, " %7" PRIu64, row->regions);
	print_place(out, pages, row, used + fprintf(out, " "));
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
	print_detail(out, "most used by ",
		     mem_user__name(mem_attribution__user(&pages->attribution, row->index)));
	print_detail(out, "verdict: ", mem_pages_verdict__text(row->verdict));
}

static void print_site(void *priv, size_t index, FILE *out)
{
	const struct mem_pages *pages = priv;
	const struct mem_pages_site *site = &pages->sites[index];
	int used = fprintf(out, "%8" PRIu64, site->marks.samples);

	used += mem_view__percent(out, site->marks.marked, site->marks.known);
	used += fprintf(out, " %7" PRIu64 " %8.1f", site->blocks, mib(site->bytes));
	if (site->rank)
		used += fprintf(out, " %9u ", site->rank);
	else
		used += fprintf(out, " %9s ", "-");
	mem_view__name(out, used, site->site->name, NULL);
}

static void print_candidate(void *priv, size_t index, FILE *out)
{
	const struct mem_pages *pages = priv;
	const struct mem_pages_row *row = pages->candidates[index];
	const struct mem_candidate *huge = &row->huge;
	u64 whole = pages->by_tlb_misses ? pages->tlb_misses : pages->accesses;
	double least = 100 - 100.0 * huge->extra_bytes / huge->span_bytes;
	double most = 100 - 100.0 * huge->min_extra_bytes / huge->span_bytes;
	const char *mark = huge->measured ? "" : "~";
	char used[32], extra[64];

	if (huge->min_extra_bytes == huge->extra_bytes) {
		scnprintf(used, sizeof(used), "%s%.0f%%", mark, most);
		scnprintf(extra, sizeof(extra), "%s%.1f", mark, mib(huge->extra_bytes));
	} else {
		scnprintf(used, sizeof(used), "~%.0f-%.0f%%", floor(least), ceil(most));
		scnprintf(extra, sizeof(extra), "~%.0f-%.1f", floor(mib(huge->min_extra_bytes)),
			  mib(huge->extra_bytes));
	}
	print_place(out, pages, row, fprintf(out, "%4u %5.1f%% %8s %10s ", huge->rank,
					     100 * huge->gain / whole, used, extra));
}

/* For our own words, which are ASCII. */
static void print_wrapped(FILE *out, const char *text)
{
	int room = min(mem_view__columns(), MEM_VIEW_COLUMNS) - strlen(INDENT);

	while (*text) {
		int len = strlen(text);
		const char *blank = len > room ? memrchr(text, ' ', room + 1) : NULL;

		len = blank ? blank - text : len;
		fprintf(out, INDENT "%.*s\n", len, text);
		text += len + !!blank;
	}
}

static void print_where(FILE *out, const char *size, const char *link, const char *name)
{
	mem_view__name(out, fprintf(out, INDENT "%s%s", size, name ? link : ""), name ?: "", NULL);
}

static void print_advice(void *priv, size_t index, bool all __maybe_unused, FILE *out)
{
	const struct mem_pages *pages = priv;
	const struct mem_pages_row *row = pages->candidates[index];
	const struct mem_mapping *mapping = row->area->mapping;
	const struct mem_user *user = mem_attribution__user(&pages->attribution, row->index);
	struct mem_advice advice = mem_pages__advise(pages, row);
	char size[32];

	scnprintf(size, sizeof(size), "%.1f MiB", mib(mapping->end - mapping->start));
	if (advice.alloc_site)
		print_where(out, size, ", allocated in ", advice.alloc_site);
	else if (advice.variable)
		print_where(out, size, ", with the variable ", advice.variable);
	else
		print_where(out, size, ", most used by ", mem_user__name(user));
	print_detail(out, "As root: ", advice.setting);
	print_wrapped(out, advice.text);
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
	u64 accesses[MEM_PAGES_VERDICTS] = {};

	if (pages->accesses < FEW_ACCESSES) {
		fputs("# Too few samples to tell what would gain. Record for longer.\n",
		      out);
		return;
	}

	for (size_t i = 0; i < pages->nr_rows; i++)
		accesses[pages->rows[i].verdict] += pages->rows[i].accesses;

	fputs("# Nothing here would gain from huge pages. The accesses are:\n", out);
	for (int verdict = 0; verdict < MEM_PAGES_VERDICTS; verdict++) {
		if (!accesses[verdict])
			continue;
		fputs("# ", out);
		mem_view__percent(out, accesses[verdict], pages->accesses);
		fprintf(out, " %s\n", mem_pages_verdict__text(verdict));
	}
}

static void print_foot(void *priv, FILE *out)
{
	const struct mem_pages *pages = priv;

	mem_comparison__print_summary(&pages->comparison, out);
	if (pages->nr_candidates)
		explain_candidates(pages, out);
	else if (pages->accesses && pages->unjudged <= pages->accesses / 20)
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
	      "Candidate  The rank of the best candidate that a site has samples in.\n", out);
}

static double row_pages(void *priv, size_t index)
{
	return ((const struct mem_pages *)priv)->rows[index].pages;
}

static double row_tlb_misses(void *priv, size_t index)
{
	return ((const struct mem_pages *)priv)->rows[index].tlb_misses;
}

static double row_resident(void *priv, size_t index)
{
	const struct mem_pages *pages = priv;
	const struct mem_resident *resident = &pages->rows[index].resident;

	return resident->known ? resident->bytes : 0;
}

static double site_bytes(void *priv, size_t index)
{
	return ((const struct mem_pages *)priv)->sites[index].bytes;
}

static double candidate_gain(void *priv, size_t index)
{
	return ((const struct mem_pages *)priv)->candidates[index]->huge.gain;
}

static double candidate_extra(void *priv, size_t index)
{
	return ((const struct mem_pages *)priv)->candidates[index]->huge.extra_bytes;
}

static const struct mem_order row_orders[] = {
	{ "pages", row_pages }, { "resident", row_resident }, { "TLB misses", row_tlb_misses }, {}
};

static const struct mem_order site_orders[] = { { "size", site_bytes }, {} };

static const struct mem_order candidate_orders[] = {
	{ "gain", candidate_gain }, { "extra memory", candidate_extra }, {}
};

static void make_header(const struct mem_pages *pages, char *header, size_t size)
{
	int len = scnprintf(header, size, " Samples");
	char name[PAGE_SIZE_NAME_LEN];

	for (u32 i = 0; i < nr_size_columns(pages); i++) {
		u64 bytes = pages->sizes[pages->order[i]];

		len += scnprintf(header + len, size - len, " %4s",
				 bytes ? page_size__name(bytes, name) : "?");
	}
	scnprintf(header + len, size - len, "%s   Pages %s " PLACE_HEADER,
		  pages->tlb_known ? " TLB miss" : "",
		  residency_of(pages)->recorded ? " RSS MiB" : "Regions");
}

int mem_pages__show(struct mem_pages *pages, const struct mem_view_opts *opts)
{
	char header[256];
	const struct mem_table tables[] = {
		{
			.title	 = "Mappings, by samples",
			.header	 = header,
			.nr_rows = pages->nr_rows,
			.top	 = TOP_MAPPINGS,
			.row	 = print_mapping,
			.details = print_mapping_details,
			.orders	 = row_orders,
			.priv	 = pages,
		}, {
			.title	 = "Allocation sites, by samples",
			.header	 = " Samples Huge  Blocks      MiB Candidate Site",
			.nr_rows = pages->nr_sites,
			.top	 = TOP_SITES,
			.row	 = print_site,
			.orders	 = site_orders,
			.priv	 = pages,
		}, {
			.title	 = "Candidates for huge pages, best first",
			.header	 = "Rank   Gain     Used  Extra MiB " PLACE_HEADER,
			.nr_rows = pages->nr_candidates,
			.top	 = TOP_CANDIDATES,
			.row	 = print_candidate,
			.details = print_advice,
			.orders	 = candidate_orders,
			.priv	 = pages,
		},
		mem_comparison__table(&pages->comparison),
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

	make_header(pages, header, sizeof(header));
	return mem_view__show(&view, opts);
}
