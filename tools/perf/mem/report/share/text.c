// SPDX-License-Identifier: GPL-2.0
/* The lines as tables, for the terminal and the browser. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/view.h"
#include "mem/report/share/row.h"

#define TOP_LINES	20
#define TOP_OTHERS	10
#define TOP_USES	8
#define COMM_WIDTH	15
#define ID_SIZE		sizeof("-2147483648/-2147483648")

struct line_table {
	struct share_row *row;
	const struct share_line *lines;
	size_t nr_lines;
	int comm_width, id_width;
	char header[MEM_VIEW_COLUMNS + 1], use_header[2 * MEM_VIEW_COLUMNS];
};

static const char *unit(const struct share *share)
{
	return share->line_size == SHARE_PAGE_SIZE ? "page" : "line";
}

static bool knows_ops(const struct share *share)
{
	return share->has_loads || share->has_stores;
}

static int format_id(const struct mem_thread *thread, char id[ID_SIZE])
{
	if (thread->tid == thread->process->pid)
		return snprintf(id, ID_SIZE, "%d", thread->tid);
	return snprintf(id, ID_SIZE, "%d/%d", thread->process->pid, thread->tid);
}

/* What the threads' names and numbers don't need is left for the functions. */
static void fit_columns(struct line_table *table, u8 in_lines)
{
	const struct share *share = table->row->share;
	struct mem_thread highest = { .process = &(struct mem_process){} };
	char id[ID_SIZE];

	table->comm_width = strlen("Command");
	for (u32 i = 0; i < share->reader->tasks.threads.nr; i++) {
		const struct mem_thread *thread = mem_reader__thread(share->reader, i);

		if (!(share->in_lines[i] & in_lines))
			continue;
		table->comm_width = max_t(int, table->comm_width, strlen(thread->comm));
		if (thread->tid != thread->process->pid && thread->tid > highest.tid)
			highest = *thread;
	}
	table->id_width = max_t(int, strlen("Pid/tid"), format_id(&highest, id));
}

static void make_headers(struct line_table *table, bool unproven)
{
	const struct share *share = table->row->share;

	fit_columns(table, unproven ? SHARE_IN_UNPROVEN : SHARE_IN_PROVEN);
	snprintf(table->use_header, sizeof(table->use_header),
		 "  Offset %-*s %*s  Virtual        %13s  Function and source",
		 table->comm_width, "Command", table->id_width, "Pid/tid",
		 knows_ops(share) ? "Loads Stores" : "Samples");
	snprintf(table->header, sizeof(table->header), "%-*s%-9s%s %7s %7s %7s%s%s %4s %4s  %s",
		 share->physical ? 15 : 0, share->physical ? "Physical" : "", "Verdict",
		 unproven ? " Doubt   " : "", "Samples", "Loads", "Stores",
		 share->has_hitm && !unproven ? "   HITM" : "",
		 share->has_weights && !unproven ? "   Lat" : "", "Thr", "Proc", "Object");
}

static const char *short_name(const struct mem_object *object)
{
	const char *slash = strrchr(object->name, '/');

	return slash ? slash + 1 : object->name;
}

static void print_object(const struct share_row *row, int room, FILE *out)
{
	const char *name = row->object->name, *symbol;
	char buffer[SHARE_NAME_SIZE];
	int len = 0;

	symbol = share_row__symbol(row, buffer);
	if (symbol) {
		mem_view__text(out, symbol, -room);
		room -= strlen(symbol) + strlen(" in ");
		name = short_name(row->object);
	}

	if (row->has_offset)
		len = snprintf(buffer, sizeof(buffer), "+0x%" PRIx64, row->object_offset);
	/* Where .bss begins tells nothing. */
	if (symbol && (row->object->kind == MEM_OBJECT_ANON || room < len + (int)strlen(name)))
		return;

	fputs(symbol ? " in " : "", out);
	mem_view__text(out, name, -max(room - len, 1));
	fprintf(out, "%.*s", len, buffer);
}

static void print_line(void *priv, size_t index, FILE *out)
{
	const struct line_table *table = priv;
	const struct share_line *line = &table->lines[index];
	struct share_row *row = table->row;
	const struct share *share = row->share;
	int column = 0;

	share_row__load(row, line);
	if (share->physical)
		column += fprintf(out, "0x%-12" PRIx64 " ", line->paddr);
	column += fprintf(out, "%-9s", share_verdict__name(line->verdict));
	if (line->doubt)
		column += fprintf(out, " %-8s", share_doubt__name(line->doubt));
	column += fprintf(out, " %7" PRIu64 " %7" PRIu64 " %7" PRIu64, row->counts.samples,
			  row->counts.loads, row->counts.stores);
	if (share->has_hitm && !line->doubt)
		column += fprintf(out, " %6" PRIu64, row->counts.hitm);
	if (share->has_weights && !line->doubt && row->counts.weighted)
		column += fprintf(out, " %5.0f", share_counts__latency(&row->counts));
	else if (share->has_weights && !line->doubt)
		column += fprintf(out, " %5s", "-");
	column += fprintf(out, " %4zu %4zu  ", row->nr_threads, row->nr_processes);

	print_object(row, max(MEM_VIEW_COLUMNS - column, 1), out);
	fputc('\n', out);
}

static void print_code(const struct share_row *row, const struct share_use *use, int room,
		       FILE *out)
{
	const char *function = mem_symbols__function(&row->share->reader->symbols, use->code,
						     use->ip);
	const char *source = mem_symbols__srcline(&row->share->reader->symbols, use->code, use->ip);
	char address[SHARE_NAME_SIZE];
	int len = source ? strlen(source) : 0;

	if (use->code->object->kind == MEM_OBJECT_FILE)
		snprintf(address, sizeof(address), "%s+0x%" PRIx64, short_name(use->code->object),
			 mem_mapping__offset(use->code, use->ip));
	else
		snprintf(address, sizeof(address), "0x%" PRIx64, use->ip);
	function = function ?: address;
	len = min(len, max(room - 1 - (int)strlen(function), room / 2));

	mem_view__text(out, function, -max(room - len - !!len, 1));
	if (len > 0) {
		/* Its end has the line number. */
		fputc(' ', out);
		mem_view__text(out, source + strlen(source) - len, -len);
	}
}

static void print_use(const struct line_table *table, const struct share_use *use, FILE *out)
{
	int column = fprintf(out, "  +0x%-3x ", use->offset) + table->comm_width;
	char id[ID_SIZE];

	format_id(use->thread, id);
	mem_view__text(out, use->thread->comm, table->comm_width);
	column += fprintf(out, " %*s  ", table->id_width, id);
	if (use->vaddr)
		column += fprintf(out, "0x%-12" PRIx64, use->vaddr);
	else
		column += fprintf(out, "%-14s", "-");
	if (knows_ops(table->row->share))
		column += fprintf(out, " %6" PRIu64 " %6" PRIu64 "  ", use->counts.loads,
				  use->counts.stores);
	else
		column += fprintf(out, " %13" PRIu64 "  ", use->counts.samples);
	print_code(table->row, use, MEM_VIEW_COLUMNS - column, out);
	fputc('\n', out);
}

/* The verdict rests on the stores, so those are kept first. */
static u64 merit(const struct share_use *use)
{
	return (u64)!!use->counts.stores << 63 | use->counts.samples;
}

/* Marks the uses that a short list has, and keeps a second thread among them. */
static void choose_uses(const struct share_row *row, const struct share_use *chosen[TOP_USES])
{
	bool two_threads = false;

	for (int n = 0; n < TOP_USES; n++) {
		chosen[n] = NULL;
		for (struct share_use *use = row->uses; use < row->uses + row->nr_uses; use++) {
			bool taken = n == TOP_USES - 1 && !two_threads &&
				     use->thread->task == chosen[0]->thread->task;

			for (int i = 0; i < n; i++)
				taken |= chosen[i] == use;
			if (!taken && (!chosen[n] || merit(use) > merit(chosen[n])))
				chosen[n] = use;
		}
		two_threads |= chosen[n]->thread->task != chosen[0]->thread->task;
	}
}

static bool is_chosen(const struct share_use *use, const struct share_use *chosen[TOP_USES])
{
	for (int i = 0; i < TOP_USES; i++) {
		if (chosen[i] == use)
			return true;
	}
	return false;
}

static void print_uses(void *priv, size_t index, bool all, FILE *out)
{
	const struct line_table *table = priv;
	const struct share_use *chosen[TOP_USES];
	struct share_row *row = table->row;
	char name[SHARE_NAME_SIZE], named[SHARE_NAME_SIZE] = "";

	if (table->lines[index].doubt && !all)
		return;

	share_row__load(row, &table->lines[index]);
	all |= row->nr_uses <= TOP_USES;
	if (!all)
		choose_uses(row, chosen);

	for (const struct share_use *use = row->uses; use < row->uses + row->nr_uses; use++) {
		const char *variable;

		if (!all && !is_chosen(use, chosen))
			continue;

		variable = share_row__variable(row, use, name);
		if (variable && strncmp(variable, named, sizeof(named) - 1)) {
			int column = fprintf(out, "  +0x%-3x = ", use->offset);

			mem_view__text(out, variable, column - MEM_VIEW_COLUMNS);
			fputc('\n', out);
			snprintf(named, sizeof(named), "%s", variable);
		}
		print_use(table, use, out);
	}

	if (!all)
		fprintf(out, "  and %zu more\n", row->nr_uses - TOP_USES);
	if (row->nr_paddrs > 1)
		fprintf(out, "  The %s moved: it was seen at %zu physical addresses.\n",
			unit(row->share), row->nr_paddrs);
}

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
			"# No physical addresses: matched by object and offset instead. Record with --phys-data.\n");
	if (share->has_loads && !share->has_stores)
		fprintf(out, "# No store was sampled, so a written %s would look read-only.\n",
			unit(share));
	if (share->nr_unpaired)
		fprintf(out, "# Pairs are of the %d processes that share most, without %zu more.\n",
			SHARE_MAX_PAIRED, share->nr_unpaired);
}

static void print_head(void *priv, FILE *out)
{
	static const enum share_verdict order[] = {
		SHARE_FALSE, SHARE_MIXED, SHARE_TRUE, SHARE_READ_ONLY, SHARE_UNKNOWN
	};
	const struct share *share = priv;
	size_t lines[SHARE_VERDICT_MAX] = {};
	const char *separator = ": ";
	u64 samples = 0;

	for (size_t i = 0; i < share->nr_proven; i++) {
		lines[share->lines[i].verdict]++;
		samples += share->lines[i].samples;
	}

	fprintf(out, "# %" PRIu64 " of %" PRIu64 " samples are in %zu shared %s%s", samples,
		share->totals->samples, share->nr_proven, unit(share),
		share->nr_proven == 1 ? "" : "s");
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		if (lines[order[i]]) {
			fprintf(out, "%s%zu %s", separator, lines[order[i]],
				share_verdict__name(order[i]));
			separator = ", ";
		}
	}
	fputc('\n', out);
	share__print_notes(share, out);
	mem_totals__print_notes(share->totals, out);
}

static void print_foot(void *priv, FILE *out)
{
	const struct share *share = priv;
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

int share__show(struct share_row *row, const struct mem_view_opts *opts)
{
	const struct share *share = row->share;
	bool pages = share->line_size == SHARE_PAGE_SIZE;
	struct line_table proven = {
		.row		= row,
		.lines		= share->lines,
		.nr_lines	= share->nr_proven,
	};
	struct line_table unproven = {
		.row		= row,
		.lines		= share->lines + share->nr_proven,
		.nr_lines	= share->nr_lines - share->nr_proven,
	};
	const struct mem_table tables[] = {
		{
			.title		= pages ? "Shared pages" : "Shared cache lines",
			.header		= proven.header,
			.details_header	= proven.use_header,
			.nr_rows	= proven.nr_lines,
			.top		= TOP_LINES,
			.row		= print_line,
			.details	= print_uses,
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
			.nr_rows	= unproven.nr_lines,
			.top		= TOP_OTHERS,
			.row		= print_line,
			.details	= print_uses,
			.priv		= &unproven,
		},
	};
	const struct mem_view view = {
		.title		= "perf mem share",
		.tables		= tables,
		.nr_tables	= ARRAY_SIZE(tables),
		.totals		= share->totals,
		.head		= print_head,
		.foot		= print_foot,
		.priv		= (void *)share,
	};

	make_headers(&proven, false);
	make_headers(&unproven, true);
	return mem_view__show(&view, opts);
}
