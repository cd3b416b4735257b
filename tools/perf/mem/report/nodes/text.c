// SPDX-License-Identifier: GPL-2.0
/* perf mem nodes as tables, JSON and CSV. */
#include <inttypes.h>
#include <linux/kernel.h>
#include "mem/output/columns.h"
#include "mem/output/view.h"
#include "mem/read/reader.h"
#include "mem/report/nodes/nodes.h"
#include "mem/resolve/heap-sites.h"

#define TOP_NODES	64
#define TOP_GROUPS	20
#define TOP_PROCESSES	3
#define TOP_MAPPINGS	3

#define INDENT	"       "

static u64 sum_samples(const struct mem_nodes *nodes)
{
	return mem_nodes__samples(nodes, MEM_LOCAL) + mem_nodes__samples(nodes, MEM_REMOTE) +
	       mem_nodes__samples(nodes, MEM_LOCALITY_UNKNOWN);
}

static void json_process(struct mem_json *json, const struct mem_remote *first,
			 const struct mem_remote *past)
{
	mem_json__object(json, NULL);
	mem_json__int(json, "pid", first->mapping->process->pid);
	mem_json__text(json, "comm", first->mapping->process->comm);
	mem_json__uint(json, "samples", first->process_samples);
	mem_json__array(json, "mappings");
	for (const struct mem_remote *remote = first; remote < past; remote++) {
		mem_json__object(json, NULL);
		mem_json__hex(json, "start", remote->mapping->start);
		mem_json__hex(json, "end", remote->mapping->end);
		mem_json__text(json, "name", remote->mapping->object->name);
		mem_json__uint(json, "samples", remote->tally.samples);
		mem_json__real(json, "latency", mem_tally__latency(&remote->tally));
		mem_json__text(json, "label", mem_mapping__label(remote->mapping));
		mem_json__end(json);
	}
	mem_json__end(json);
	mem_json__end(json);
}

static void json_details(struct mem_json *json, const struct mem_node *node)
{
	const struct mem_remote *remote, *next;

	mem_json__counts(json, "kinds", node->by_kind, MEM_KIND_MAX, mem_kind__name);

	mem_json__array(json, "remote_processes");
	for (remote = node->remotes; remote < node->remotes + node->nr_remotes; remote = next) {
		next = mem_node__next_process(node, remote);
		json_process(json, remote, next);
	}
	mem_json__end(json);
}

static void node_columns(struct mem_row *row, void *nodes, const void *entry)
{
	const struct mem_node *node = entry;
	const struct mem_tally *local = &node->by_locality[MEM_LOCAL];
	const struct mem_tally *remote = &node->by_locality[MEM_REMOTE];

	MEM_COLUMN(row, "node", mem_uint(node->id), "Node", 4);
	MEM_COLUMN(row, "kind", mem_text(mem_kind__name(node->kind)), "Kind", -7);
	MEM_COLUMN(row, "tier", mem_if(node->tier != MEM_LAYOUT_UNKNOWN, mem_int(node->tier)),
		   "Tier", 4);
	MEM_COLUMN(row, "cpus", mem_uint(node->nr_cpus), "CPUs", 4);
	MEM_COLUMN(row, "samples", mem_uint(node->all.samples), "Samples", 9, .order = "samples");
	MEM_COLUMN(row, NULL, mem_real(100.0 * node->all.samples / (sum_samples(nodes) ?: 1)),
		   "Share", 6, .decimals = 1, .unit = "%");
	MEM_COLUMN(row, "loads", mem_uint(node->loads));
	MEM_COLUMN(row, "stores", mem_uint(node->stores));
	MEM_COLUMN(row, "pages", mem_uint(node->pages), "4K pages", 9);
	MEM_COLUMN(row, "local", mem_uint(local->samples), "Local", 9);
	MEM_COLUMN(row, "remote", mem_uint(remote->samples), "Remote", 9, .order = "remote");
	MEM_COLUMN(row, "unknown_cpu", mem_uint(node->by_locality[MEM_LOCALITY_UNKNOWN].samples));
	MEM_COLUMN(row, "latency", mem_real(mem_tally__latency(&node->all)), "Latency", 7);
	MEM_COLUMN(row, "local_latency", mem_real(mem_tally__latency(local)), "(local)", 7);
	MEM_COLUMN(row, "remote_latency", mem_real(mem_tally__latency(remote)), "(remote)", 8);
	if (row->json)
		json_details(row->json, node);
}

static void print_process(FILE *out, const struct mem_remote *first, size_t nr, bool all)
{
	const struct mem_process *process = first->mapping->process;
	size_t shown = all ? nr : min_t(size_t, nr, TOP_MAPPINGS);

	fprintf(out, INDENT "%9" PRIu64 " remote from ", first->process_samples);
	mem_view__text(out, process->comm, -MEM_COMM_LEN);
	fprintf(out, " (%d)\n", process->pid);

	for (size_t i = 0; i < shown; i++) {
		const struct mem_mapping *mapping = first[i].mapping;
		int used = fprintf(out, INDENT "    %9" PRIu64 " in ", first[i].tally.samples);

		if (mapping->end)
			used += fprintf(out, "%" PRIx64 "-%" PRIx64 " ", mapping->start,
					mapping->end);
		mem_view__name(out, used, mem_mapping__label(mapping), NULL);
	}
	if (shown < nr)
		fprintf(out, INDENT "%14sand in %zu more mappings\n", "", nr - shown);
}

static void print_details(void *priv, size_t index, bool all, FILE *out)
{
	const struct mem_node *node = &((struct mem_nodes *)priv)->nodes[index];
	const struct mem_remote *remote, *next;
	size_t nr = 0;

	for (int kind = 0; kind < MEM_KIND_MAX; kind++) {
		if (node->by_kind[kind] && node->by_kind[kind] < node->all.samples)
			fprintf(out, INDENT "%9" PRIu64 " in %s\n", node->by_kind[kind],
				mem_kind__name(kind));
	}

	for (remote = node->remotes; remote < node->remotes + node->nr_remotes; remote = next) {
		next = mem_node__next_process(node, remote);
		if (nr++ < TOP_PROCESSES || all)
			print_process(out, remote, next - remote, all);
	}
	if (nr > TOP_PROCESSES && !all)
		fprintf(out, INDENT "%10sand from %zu more processes\n", "", nr - TOP_PROCESSES);
}

static void owner_columns(struct mem_row *row, const struct mem_nodes *nodes,
			  const struct mem_node_part *sum)
{
	if (nodes->grouping != MEM_BY_THREAD) {
		MEM_COLUMN(row, "alloc_site", mem_text(sum->site->name), "Site");
		return;
	}
	MEM_COLUMN(row, "pid", mem_int(sum->thread->process->pid), "PID", 7);
	MEM_COLUMN(row, "tid", mem_int(sum->thread->tid), "TID", 7);
	MEM_COLUMN(row, "comm", mem_text(sum->thread->comm), "Thread");
}

static void group_columns(struct mem_row *row, void *nodes, const void *entry)
{
	const struct mem_node_group *group = entry;
	const struct mem_node_part *sum = &group->sum;
	u64 local = sum->by_locality[MEM_LOCAL], remote = sum->by_locality[MEM_REMOTE];

	/* A table has the name last, where it may take the rest of the line. */
	if (row->format != MEM_ROW_TABLE)
		owner_columns(row, nodes, sum);
	MEM_COLUMN(row, "samples", mem_uint(sum->all.samples), "Samples", 9, .order = "samples");
	MEM_COLUMN(row, "local", mem_uint(local), "Local", 9);
	MEM_COLUMN(row, "remote", mem_uint(remote), "Remote", 9);
	MEM_COLUMN(row, NULL, mem_percent(remote, local + remote), "%", 4);
	MEM_COLUMN(row, "unknown_cpu", mem_uint(sum->by_locality[MEM_LOCALITY_UNKNOWN]));
	MEM_COLUMN(row, "latency", mem_real(mem_tally__latency(&sum->all)), "Latency", 7);
	MEM_COLUMN(row, NULL,
		   mem_row__printf(row, "%s on %-4u",
				   mem_percent__text(group->parts->all.samples,
						     sum->all.samples).text, sum->node),
		   "Most on node", 13);
	MEM_COLUMN(row, NULL, mem_uint(sum->node), .csv_key = "top_node");
	MEM_COLUMN(row, NULL, mem_uint(group->parts->all.samples), .csv_key = "top_node_samples");
	if (row->format == MEM_ROW_TABLE)
		owner_columns(row, nodes, sum);
	if (!row->json)
		return;

	mem_json__array(row->json, "nodes");
	for (size_t i = 0; i < group->nr_parts; i++) {
		mem_json__object(row->json, NULL);
		mem_json__uint(row->json, "node", group->parts[i].node);
		mem_json__uint(row->json, "samples", group->parts[i].all.samples);
		mem_json__end(row->json);
	}
	mem_json__end(row->json);
}

static void print_head(void *priv, FILE *out)
{
	const struct mem_nodes *nodes = priv;

	fprintf(out, "# %" PRIu64 " samples: %" PRIu64 " local, %" PRIu64 " remote\n",
		sum_samples(nodes), mem_nodes__samples(nodes, MEM_LOCAL),
		mem_nodes__samples(nodes, MEM_REMOTE));
	mem_totals__print_notes(&nodes->reader->totals, out);
}

static void note_unknown_locality(const struct mem_nodes *nodes, FILE *out)
{
	u64 samples = mem_nodes__samples(nodes, MEM_LOCALITY_UNKNOWN);

	if (samples)
		fprintf(out, "# %" PRIu64 " samples are neither local nor remote: %s\n", samples,
			"no known CPU. Record with --sample-cpu.");
}

static void print_foot(void *priv, FILE *out)
{
	const struct mem_nodes *nodes = priv;

	mem_comparison__print_summary(&nodes->comparison, out);
	note_unknown_locality(nodes, out);
	mem_totals__print_excluded(&nodes->reader->totals, out);
}

static void print_legend(void *priv __maybe_unused, FILE *out)
{
	fputs("Kind          dram, pmem, cxl, or cpuless for other memory without CPUs.\n"
	      "Tier          The kernel's memory tier. Lower is faster.\n"
	      "4K pages      The distinct frames that were sampled.\n"
	      "Local         The samples whose CPU is in the node that holds the data.\n"
	      "Remote        Those whose CPU is not. The access may still hit a cache.\n"
	      "Latency       The mean weight of the samples that have one.\n"
	      "Most on node  Where the data of most of the samples is. Run the thread\n"
	      "              there, or let it be the first to touch its data.\n", out);
}

int mem_nodes__print(struct mem_nodes *nodes, const struct mem_view_opts *opts)
{
	bool threads = nodes->grouping == MEM_BY_THREAD;
	const struct mem_table tables[] = {
		{
			.title	 = "Nodes, and who reaches them remotely",
			.columns = node_columns,
			MEM_ENTRIES(nodes->nodes, nodes->nr),
			.top	 = TOP_NODES,
			.details = print_details,
			.priv	 = nodes,
		}, {
			.title	 = threads ? "Threads, by remote samples" :
					     "Allocation sites, by remote samples",
			.columns = group_columns,
			MEM_ENTRIES(nodes->groups.entries, nodes->groups.nr),
			.top	 = TOP_GROUPS,
			.priv	 = nodes,
		},
		mem_comparison__table(&nodes->comparison, opts->json || opts->csv),
	};
	const struct mem_view view = {
		.title	   = "Memory nodes",
		.tables	   = tables,
		.nr_tables = ARRAY_SIZE(tables),
		.totals	   = &nodes->reader->totals,
		.head	   = print_head,
		.foot	   = print_foot,
		.legend	   = print_legend,
		.priv	   = nodes,
	};
	const struct mem_table *by_node = tables, *groups = tables + 1, *changes = tables + 2;
	struct mem_json json = { .out = stdout };

	if (opts->json) {
		mem_json__object(&json, NULL);
		mem_totals__json(view.totals, &json);
		mem_table__json(by_node, &json, "nodes");
		mem_table__json(groups, &json, threads ? "threads" : "alloc_sites");
		if (nodes->compared)
			mem_table__json(changes, &json, "changes");
		mem_json__end(&json);
	} else if (opts->csv) {
		mem_table__csv(nodes->compared ? changes :
			       nodes->grouping == MEM_BY_NODE ? by_node : groups, stdout);
	} else {
		return mem_view__show(&view, opts);
	}
	note_unknown_locality(nodes, stderr);
	return 0;
}
