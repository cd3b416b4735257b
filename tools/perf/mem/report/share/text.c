// SPDX-License-Identifier: GPL-2.0
/* The findings as tables, for the terminal and the browser. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/columns.h"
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

static int name_blocks(const struct share_row *row, char *text, int size)
{
	const struct heap_site *site = share_row__origin(row, row->blocks[0])->site;
	const char *name = site->srcline ?: site->name;
	bool one_site = true;

	for (size_t i = 1; i < row->nr_blocks; i++)
		one_site &= share_row__origin(row, row->blocks[i])->site == site;

	if (row->nr_blocks == 1)
		return scnprintf(text, size, "block from %s", name);
	return scnprintf(text, size, "%zu blocks%s from %s", row->nr_blocks,
			 one_site ? "" : ", one", name);
}

/* The best that is known: the allocation, the variable, the type, or the place in a mapping. */
static const char *name_object(struct share_table *table, const struct share_finding *finding)
{
	const struct share_row *row = table->row;
	const struct share *share = row->share;
	int len = 0, size = sizeof(table->object);
	char symbol[SHARE_NAME_SIZE], *text = table->object;
	const struct mem_structure *structure = share_finding__structure(finding, share);
	bool is_typed = structure && structure->kind == MEM_STRUCTURE_TYPE && *structure->name;

	if (finding->nr_lines > 1)
		len = scnprintf(text, size, "%u %ss: ", finding->nr_lines, share__unit(share));
	if (row->nr_blocks)
		name_blocks(row, text + len, size - len);
	else if (share_row__symbol(row, symbol) || is_typed)
		scnprintf(text + len, size - len, "%s",
			  share_row__symbol(row, symbol) ?: structure->name);
	else
		scnprintf(text + len, size - len, row->has_offset ? "%s+0x%" PRIx64 : "%s",
			  mem_mapping__label(row->mapping), row->object_offset);
	return text;
}

static void finding_columns(struct mem_row *out, void *priv, const void *entry)
{
	const struct share_finding *finding = entry;
	struct share_table *table = priv;
	struct share_row *row = table->row;
	const struct share *share = row->share;

	if (!out->is_header)
		share_row__sum(row, finding);

	if (share->physical)
		MEM_COLUMN(out, NULL, mem_if(row->line->paddr,
					     mem_row__printf(out, "%#" PRIx64, row->line->paddr)),
			   "Physical", -14);
	MEM_COLUMN(out, NULL, mem_text(share_verdict__name(finding->verdict)), "Verdict", -9);
	if (table->is_unproven)
		MEM_COLUMN(out, NULL, mem_text(mem_doubt__name(row->line->doubt)), "Doubt", -8);
	MEM_COLUMN(out, NULL, mem_real(finding->cost), .order = "Time, or latency");
	MEM_COLUMN(out, NULL, mem_uint(row->sum.samples), "Samples", 7, .order = "Samples");
	MEM_COLUMN(out, NULL, mem_uint(row->sum.loads), "Loads", 7);
	MEM_COLUMN(out, NULL, mem_uint(row->sum.stores), "Stores", 7, .order = "Stores");
	if (share->is_timed && !table->is_unproven)
		MEM_COLUMN(out, NULL, mem_real(share__time_percent(share, finding->cost)),
			   "Time", 6, .decimals = 1, .unit = "%");
	if (share->has_hitm && !table->is_unproven)
		MEM_COLUMN(out, NULL, mem_uint(row->sum.hitm), "HITM", 6);
	if (share->has_weights && !table->is_unproven)
		MEM_COLUMN(out, NULL, mem_real(mem_counts__latency(&row->sum)), "Lat", 5);
	MEM_COLUMN(out, NULL, mem_uint(row->sum_threads), "Thr", 4, .order = "Threads");
	MEM_COLUMN(out, NULL, mem_row__printf(out, "%zu ", row->sum_processes), "Proc ", 5);
	MEM_COLUMN(out, NULL, mem_uint(finding->nr_lines), .order = "Lines");
	MEM_COLUMN(out, NULL, mem_text(name_object(table, finding)), "Object");
}

static void json_pair(struct mem_json *json, const struct share_pair *pair)
{
	mem_json__array(json, "pids");
	mem_json__int(json, NULL, pair->a->pid);
	mem_json__int(json, NULL, pair->b->pid);
	mem_json__end(json);
	mem_json__array(json, "comms");
	mem_json__text(json, NULL, pair->a->comm);
	mem_json__text(json, NULL, pair->b->comm);
	mem_json__end(json);
}

static void pair_columns(struct mem_row *row, void *priv __maybe_unused, const void *entry)
{
	const struct share_pair *pair = entry;

	if (row->json)
		json_pair(row->json, pair);
	MEM_COLUMN(row, NULL, mem_text(pair->a->comm), "Process", -COMM_WIDTH);
	MEM_COLUMN(row, NULL, mem_row__printf(row, "%d ", pair->a->pid), "Pid ", 8);
	MEM_COLUMN(row, NULL, mem_text(pair->b->comm), "Process", -COMM_WIDTH);
	MEM_COLUMN(row, NULL, mem_int(pair->b->pid), "Pid", 7);
	MEM_COLUMN(row, "samples", mem_uint(pair->samples), "Samples", 10);
	MEM_COLUMN(row, "lines", mem_uint(pair->lines), "Shared", 10);
	MEM_COLUMN(row, "written", mem_uint(pair->written), "Written", 10);
}

struct mem_table share__pairs_table(const struct share *share)
{
	return (struct mem_table){
		.title		= share->line_size == MEM_SMALL_PAGE ?
				  "Pages by pair of processes" : "Lines by pair of processes",
		.columns	= pair_columns,
		MEM_ENTRIES(share->pairs, share->nr_pairs),
		.top		= TOP_OTHERS,
	};
}

void share__print_notes(const struct share *share, FILE *out)
{
	if (!share->physical && share->stays.all.nr)
		fprintf(out,
			"# No physical addresses: matched by object and offset instead, which can't show private pages\n"
			"# that processes have in common. To see those, record with --phys-data as root.\n");
	if (share->has_loads && !share->has_writes)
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
	else if (share->is_timed && share->false_cost)
		fprintf(out, "# False sharing takes %.1f%% of the recorded CPU time.\n",
			share__time_percent(share, share->false_cost));
	share__print_notes(share, out);
	mem_totals__print_notes(share->totals, out);
}

static void print_foot(void *priv, FILE *out)
{
	const struct share *share = ((const struct report *)priv)->share;
	u64 samples[MEM_DOUBT_MAX] = {}, sum = 0;

	for (size_t i = share->nr_proven; i < share->nr_lines; i++) {
		samples[share->lines[i].doubt] += share->lines[i].samples;
		sum += share->lines[i].samples;
	}

	if (sum)
		fprintf(out, "# Unproven: %" PRIu64 " samples\n", sum);
	for (int i = 0; i < MEM_DOUBT_MAX; i++) {
		if (samples[i])
			fprintf(out, "# %10" PRIu64 "  %-8s  %s\n", samples[i],
				mem_doubt__name(i), mem_doubt__text(i));
	}
	mem_totals__print_excluded(share->totals, out);
}

static void print_legend(void *priv __maybe_unused, FILE *out)
{
	fprintf(out, "Verdicts\n");
	for (size_t i = 0; i < ARRAY_SIZE(verdict_order); i++)
		fprintf(out, "%-10s %s\n", share_verdict__name(verdict_order[i]),
			share_verdicts[verdict_order[i]].text);

	fprintf(out, "\nDoubts: why memory may not be the same\n");
	for (int i = MEM_PROVEN + 1; i < MEM_DOUBT_MAX; i++)
		fprintf(out, "%-8s %s\n", mem_doubt__name(i), mem_doubt__text(i));
}

int share__show(struct share_row *row, const struct share_comparison *comparison,
		const struct mem_view_opts *opts)
{
	const struct share *share = row->share;
	bool pages = share->line_size == MEM_SMALL_PAGE;
	struct share_table proven = {
		.row		= row,
		.findings	= share->findings,
		.nr_findings	= share__nr_proven_findings(share),
	};
	struct share_table unproven = {
		.row		= row,
		.is_unproven	= true,
		.findings	= share->findings + proven.nr_findings,
		.nr_findings	= share->nr_findings - proven.nr_findings,
	};
	const struct mem_table tables[] = {
		comparison ? share_comparison__table(comparison) : (struct mem_table){},
		{
			.title		= pages ? "Shared pages" : "Shared cache lines",
			.columns	= finding_columns,
			MEM_ENTRIES(proven.findings, proven.nr_findings),
			.top		= TOP_FINDINGS,
			.details_header	= proven.use_header,
			.details	= share_table__print_evidence,
			.priv		= &proven,
		},
		share__pairs_table(share),
		{
			.title		= "Unproven: this may not be the same memory",
			.columns	= finding_columns,
			MEM_ENTRIES(unproven.findings, unproven.nr_findings),
			.top		= TOP_OTHERS,
			.details	= share_table__print_evidence,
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

	share_table__fit_evidence(&proven, SHARE_IN_PROVEN);
	share_table__fit_evidence(&unproven, SHARE_IN_UNPROVEN);
	return mem_view__show(&view, opts);
}
