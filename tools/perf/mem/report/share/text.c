// SPDX-License-Identifier: GPL-2.0
/* The findings as tables, for the terminal and the browser. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/report/share/print.h"

#define TOP_FINDINGS	20
#define TOP_OTHERS	10
#define COMM_WIDTH	15

struct report {
	const struct share *share;
	const struct share_comparison *comparison;
};

static const enum share_verdict verdict_order[] = {
	SHARE_FALSE, SHARE_MIXED, SHARE_TRUE, SHARE_READ_ONLY, SHARE_UNKNOWN, SHARE_HANDOFF
};

static void make_headers(struct share_table *table, bool unproven)
{
	const struct share *share = table->row->share;

	share_table__fit_evidence(table, unproven ? SHARE_IN_UNPROVEN : SHARE_IN_PROVEN);
	snprintf(table->header, sizeof(table->header), "%-*s%-9s%s %7s %7s %7s%s%s%s %4s %4s  %s",
		 share->physical ? 15 : 0, share->physical ? "Physical" : "", "Verdict",
		 unproven ? " Doubt   " : "", "Samples", "Loads", "Stores",
		 share->is_timed && !unproven ? "   Time" : "",
		 share->has_hitm && !unproven ? "   HITM" : "",
		 share->has_weights && !unproven ? "   Lat" : "", "Thr", "Proc", "Object");
}

static void print_blocks(const struct share_row *row, int room, FILE *out)
{
	const struct heap_site *site = share_row__origin(row, row->blocks[0])->site;
	bool one_site = true;

	for (size_t i = 1; i < row->nr_blocks; i++)
		one_site &= share_row__origin(row, row->blocks[i])->site == site;

	if (row->nr_blocks == 1)
		room -= fprintf(out, "block from ");
	else
		room -= fprintf(out, one_site ? "%zu blocks from " : "%zu blocks, one from ",
				row->nr_blocks);
	mem_view__text_end(out, site->srcline ?: site->name, -max(room, 1));
}

static void print_object(const struct share_row *row, int room, FILE *out)
{
	const char *name = mem_mapping__label(row->mapping), *slash = strrchr(name, '/'), *symbol;
	char buffer[SHARE_NAME_SIZE];
	int len = 0;

	symbol = share_row__symbol(row, buffer);
	if (symbol) {
		room -= mem_view__text(out, symbol, -room) + strlen(" in ");
		name = slash ? slash + 1 : name;
	}

	if (row->has_offset)
		len = snprintf(buffer, sizeof(buffer), "+0x%" PRIx64, row->object_offset);
	/* Where .bss begins tells nothing. */
	if (symbol && (row->mapping->object->kind == MEM_OBJECT_ANON ||
		       room < len + mem_view__width(name)))
		return;

	fputs(symbol ? " in " : "", out);
	mem_view__text(out, name, -max(room - len, 1));
	fprintf(out, "%.*s", len, buffer);
}

static void print_finding(void *priv, size_t index, FILE *out)
{
	const struct share_table *table = priv;
	const struct share_finding *finding = &table->findings[index];
	struct share_row *row = table->row;
	const struct share *share = row->share;
	const struct share_line *line = &share->lines[finding->line];
	int column = 0;

	share_row__sum(row, finding);
	if (share->physical)
		column += fprintf(out, "0x%-12" PRIx64 " ", line->paddr);
	column += fprintf(out, "%-9s", share_verdict__name(line->verdict));
	if (line->doubt)
		column += fprintf(out, " %-8s", share_doubt__name(line->doubt));
	column += fprintf(out, " %7" PRIu64 " %7" PRIu64 " %7" PRIu64, row->sum.samples,
			  row->sum.loads, row->sum.stores);
	if (share->is_timed && !line->doubt)
		column += fprintf(out, " %5.1f%%", share__time_percent(share, finding->cost));
	if (share->has_hitm && !line->doubt)
		column += fprintf(out, " %6" PRIu64, row->sum.hitm);
	if (share->has_weights && !line->doubt && row->sum.weighted)
		column += fprintf(out, " %5.0f", share_counts__latency(&row->sum));
	else if (share->has_weights && !line->doubt)
		column += fprintf(out, " %5s", "-");
	column += fprintf(out, " %4u %4zu  ", row->parties.nr, row->sum_processes);

	if (finding->nr_lines > 1)
		column += fprintf(out, "%u %ss: ", finding->nr_lines, share__unit(share));
	if (row->nr_blocks)
		print_blocks(row, mem_view__columns() - column, out);
	else
		print_object(row, max(mem_view__columns() - column, 1), out);
	fputc('\n', out);
}

static double finding_cost(void *priv, size_t index)
{
	return ((const struct share_table *)priv)->findings[index].cost;
}

static double finding_samples(void *priv, size_t index)
{
	return ((const struct share_table *)priv)->findings[index].samples;
}

static double finding_lines(void *priv, size_t index)
{
	return ((const struct share_table *)priv)->findings[index].nr_lines;
}

static double finding_stores(void *priv, size_t index)
{
	const struct share_table *table = priv;

	share_row__sum(table->row, &table->findings[index]);
	return table->row->sum.stores;
}

static double finding_threads(void *priv, size_t index)
{
	const struct share_table *table = priv;

	share_row__sum(table->row, &table->findings[index]);
	return table->row->parties.nr;
}

static const struct mem_order finding_orders[] = {
	{ "Time, or latency", finding_cost },
	{ "Samples", finding_samples },
	{ "Stores", finding_stores },
	{ "Threads", finding_threads },
	{ "Lines", finding_lines },
	{}
};

#define PAIR_HEADER \
	"Process             Pid  Process             Pid    Samples     Shared    Written"

static void print_pair(void *priv, size_t index, FILE *out)
{
	const struct share *share = priv;
	const struct share_pair *pair = &share->pairs[index];

	mem_view__text(out, pair->a->comm, COMM_WIDTH);
	fprintf(out, " %7d  ", pair->a->pid);
	mem_view__text(out, pair->b->comm, COMM_WIDTH);
	fprintf(out, " %7d %10" PRIu64 " %10u %10u\n", pair->b->pid, pair->samples, pair->lines,
		pair->written);
}

void share__print_notes(const struct share *share, FILE *out)
{
	if (!share->physical && share->stays.nr)
		fprintf(out,
			"# No physical addresses: matched by object and offset instead, which can't show private pages\n"
			"# that processes have in common. To see those, record with --phys-data as root.\n");
	if (share->has_loads && !share->has_stores)
		fprintf(out, "# No store was sampled, so a written %s would look read-only.\n",
			share__unit(share));
	if (share->nr_unpaired)
		fprintf(out, "# Pairs are of the %d processes that share most, without %zu more.\n",
			SHARE_MAX_PAIRED, share->nr_unpaired);
}

static void print_head(void *priv, FILE *out)
{
	const struct report *report = priv;
	const struct share *share = report->share;
	size_t lines[SHARE_VERDICT_MAX] = {};
	char separator = ':';
	u64 samples = 0;
	int column;

	for (size_t i = 0; i < share->nr_proven; i++) {
		lines[share->lines[i].verdict]++;
		samples += share->lines[i].samples;
	}

	column = fprintf(out, "# %" PRIu64 " of %" PRIu64 " samples are in %zu shared %s%s",
			 samples, share->totals->samples, share->nr_proven, share__unit(share),
			 share->nr_proven == 1 ? "" : "s");
	for (size_t i = 0; i < ARRAY_SIZE(verdict_order); i++) {
		enum share_verdict verdict = verdict_order[i];
		char count[32];
		int len = scnprintf(count, sizeof(count), "%zu %s", lines[verdict],
				    share_verdict__name(verdict));

		if (!lines[verdict])
			continue;
		column += fprintf(out, "%c", separator);
		if (column + len >= MEM_VIEW_COLUMNS)
			column = fprintf(out, "\n#");
		column += fprintf(out, " %s", count);
		separator = ',';
	}
	fputc('\n', out);

	if (report->comparison)
		share_comparison__print_head(report->comparison, out);
	else if (share->false_percent > 0)
		fprintf(out, "# False sharing takes %.1f%% of the recorded CPU time.\n",
			share->false_percent);
	share__print_notes(share, out);
	mem_totals__print_notes(share->totals, out);
}

static void print_foot(void *priv, FILE *out)
{
	const struct share *share = ((const struct report *)priv)->share;
	u64 samples[SHARE_DOUBT_MAX] = {}, sum = 0;

	for (size_t i = share->nr_proven; i < share->nr_lines; i++) {
		samples[share->lines[i].doubt] += share->lines[i].samples;
		sum += share->lines[i].samples;
	}

	if (sum)
		fprintf(out, "# Unproven: %" PRIu64 " samples\n", sum);
	for (int i = 0; i < SHARE_DOUBT_MAX; i++) {
		if (samples[i])
			fprintf(out, "# %10" PRIu64 "  %-8s  %s\n", samples[i],
				share_doubt__name(i), share_doubt__text(i));
	}
	mem_totals__print_excluded(share->totals, out);
}

static void print_legend(void *priv __maybe_unused, FILE *out)
{
	fprintf(out, "Verdicts\n");
	for (size_t i = 0; i < ARRAY_SIZE(verdict_order); i++)
		fprintf(out, "%-10s %s\n", share_verdict__name(verdict_order[i]),
			share_verdict__text(verdict_order[i]));

	fprintf(out, "\nDoubts: why memory may not be the same\n");
	for (int i = SHARE_PROVEN + 1; i < SHARE_DOUBT_MAX; i++)
		fprintf(out, "%-8s %s\n", share_doubt__name(i), share_doubt__text(i));
}

int share__show(struct share_row *row, const struct share_comparison *comparison,
		const struct mem_view_opts *opts)
{
	const struct share *share = row->share;
	bool pages = share->line_size == SHARE_PAGE_SIZE;
	struct share_table proven = {
		.row		= row,
		.findings	= share->findings,
		.nr_findings	= share__nr_proven_findings(share),
	};
	struct share_table unproven = {
		.row		= row,
		.findings	= share->findings + proven.nr_findings,
		.nr_findings	= share->nr_findings - proven.nr_findings,
	};
	const struct mem_table tables[] = {
		comparison ? share_comparison__table(comparison) : (struct mem_table){},
		{
			.title		= pages ? "Shared pages" : "Shared cache lines",
			.header		= proven.header,
			.details_header	= proven.use_header,
			.nr_rows	= proven.nr_findings,
			.top		= TOP_FINDINGS,
			.row		= print_finding,
			.details	= share_table__print_evidence,
			.orders		= finding_orders,
			.priv		= &proven,
		}, {
			.title		= pages ? "Pages by pair of processes" :
						  "Lines by pair of processes",
			.header		= PAIR_HEADER,
			.nr_rows	= share->nr_pairs,
			.top		= TOP_OTHERS,
			.row		= print_pair,
			.priv		= (void *)share,
		}, {
			.title		= "Unproven: this may not be the same memory",
			.header		= unproven.header,
			.nr_rows	= unproven.nr_findings,
			.top		= TOP_OTHERS,
			.row		= print_finding,
			.details	= share_table__print_evidence,
			.orders		= finding_orders,
			.priv		= &unproven,
		},
	};
	const struct mem_view view = {
		.title		= "perf mem share",
		.tables		= tables + !comparison,
		.nr_tables	= ARRAY_SIZE(tables) - !comparison,
		.totals		= share->totals,
		.head		= print_head,
		.foot		= print_foot,
		.legend		= print_legend,
		.priv		= &(struct report){ share, comparison },
	};

	make_headers(&proven, false);
	make_headers(&unproven, true);
	return mem_view__show(&view, opts);
}
