// SPDX-License-Identifier: GPL-2.0
/* perf mem nodes as tables. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/cells.h"
#include "mem/output/view.h"
#include "mem/read/reader.h"
#include "mem/report/nodes/nodes.h"
#include "mem/resolve/heap-sites.h"

#define TOP_NODES	64
#define TOP_GROUPS	20
#define TOP_PROCESSES	3
#define TOP_MAPPINGS	3

#define HEADER	"Node Kind    Tier CPUs   Samples  Share  4K pages     Local    Remote" \
		" Latency (local) (remote)"
#define GROUP_HEADER	"  Samples     Local    Remote    % Latency  Most on node "
#define INDENT	"       "

static u64 sum_samples(const struct mem_nodes *nodes)
{
	return mem_nodes__samples(nodes, MEM_LOCAL) + mem_nodes__samples(nodes, MEM_REMOTE) +
	       mem_nodes__samples(nodes, MEM_LOCALITY_UNKNOWN);
}

static void print_latency(FILE *out, const struct mem_tally *tally, int width)
{
	if (tally->weighed)
		fprintf(out, " %*.0f", width, mem_tally__latency(tally));
	else
		fprintf(out, " %*s", width, "-");
}

static void print_node(void *priv, size_t index, FILE *out)
{
	const struct mem_nodes *nodes = priv;
	const struct mem_node *node = &nodes->nodes[index];

	fprintf(out, "%4u %-7s ", node->id, mem_kind__name(node->kind));
	if (node->tier == MEM_LAYOUT_UNKNOWN)
		fprintf(out, "%4s", "-");
	else
		fprintf(out, "%4d", node->tier);

	fprintf(out, " %4u %9" PRIu64 " %5.1f%% %9" PRIu64 " %9" PRIu64 " %9" PRIu64,
		node->nr_cpus, node->all.samples,
		100.0 * node->all.samples / (sum_samples(nodes) ?: 1), node->pages,
		node->by_locality[MEM_LOCAL].samples, node->by_locality[MEM_REMOTE].samples);
	print_latency(out, &node->all, 7);
	print_latency(out, &node->by_locality[MEM_LOCAL], 7);
	print_latency(out, &node->by_locality[MEM_REMOTE], 8);
	fputc('\n', out);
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

static void print_group(void *priv, size_t index, FILE *out)
{
	const struct mem_node_group *group = &((struct mem_nodes *)priv)->groups.entries[index];
	const struct mem_node_part *sum = &group->sum;
	u64 local = sum->by_locality[MEM_LOCAL], remote = sum->by_locality[MEM_REMOTE];

	fprintf(out, "%9" PRIu64 " %9" PRIu64 " %9" PRIu64, sum->all.samples, local, remote);
	mem_view__percent(out, remote, local + remote);
	print_latency(out, &sum->all, 7);
	fputc(' ', out);
	mem_view__percent(out, group->parts->all.samples, sum->all.samples);
	fprintf(out, " on %-4u ", sum->node);

	if (sum->thread)
		fprintf(out, "%7d %7d ", sum->thread->process->pid, sum->thread->tid);
	mem_view__name(out, strlen(GROUP_HEADER) + (sum->thread ? 16 : 0),
		       sum->thread ? sum->thread->comm : sum->site->name, NULL);
}

static void print_head(void *priv, FILE *out)
{
	const struct mem_nodes *nodes = priv;

	fprintf(out, "# %" PRIu64 " samples: %" PRIu64 " local, %" PRIu64 " remote\n",
		sum_samples(nodes), mem_nodes__samples(nodes, MEM_LOCAL),
		mem_nodes__samples(nodes, MEM_REMOTE));
	mem_totals__print_notes(&nodes->reader->totals, out);
}

void mem_nodes__note_unknown_locality(const struct mem_nodes *nodes, FILE *out)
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
	mem_nodes__note_unknown_locality(nodes, out);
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

static double node_samples(void *priv, size_t index)
{
	return ((struct mem_nodes *)priv)->nodes[index].all.samples;
}

static double node_remote(void *priv, size_t index)
{
	return ((struct mem_nodes *)priv)->nodes[index].by_locality[MEM_REMOTE].samples;
}

static double group_samples(void *priv, size_t index)
{
	return ((struct mem_nodes *)priv)->groups.entries[index].sum.all.samples;
}

static const struct mem_order node_orders[] = {
	{ "samples", node_samples }, { "remote", node_remote }, {}
};

static const struct mem_order group_orders[] = { { "samples", group_samples }, {} };

int mem_nodes__show(struct mem_nodes *nodes, const struct mem_view_opts *opts)
{
	bool threads = nodes->grouping == MEM_BY_THREAD;
	const struct mem_table tables[] = {
		{
			.title	 = "Nodes, and who reaches them remotely",
			.header	 = HEADER,
			.nr_rows = nodes->nr,
			.top	 = TOP_NODES,
			.row	 = print_node,
			.details = print_details,
			.orders	 = node_orders,
			.priv	 = nodes,
		}, {
			.title	 = threads ? "Threads, by remote samples" :
					     "Allocation sites, by remote samples",
			.header	 = threads ? GROUP_HEADER "    PID     TID Thread" :
					     GROUP_HEADER "Site",
			.nr_rows = nodes->groups.nr,
			.top	 = TOP_GROUPS,
			.row	 = print_group,
			.orders	 = group_orders,
			.priv	 = nodes,
		},
		mem_comparison__table(&nodes->comparison),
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

	return mem_view__show(&view, opts);
}
