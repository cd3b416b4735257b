// SPDX-License-Identifier: GPL-2.0
/* perf mem nodes as a table, JSON and CSV. */
#include <inttypes.h>
#include <math.h>
#include <linux/kernel.h>
#include "mem/output/format.h"
#include "mem/report/nodes/nodes.h"
#include "mem/output/view.h"

#define TOP_NODES	64
#define TOP_PROCESSES	3
#define TOP_MAPPINGS	3

#define HEADER	"Node Kind    Tier CPUs   Samples  Share  4K pages     Local    Remote" \
		" Latency (local) (remote)"
#define INDENT	"       "

static double mean_latency(const struct mem_tally *tally)
{
	return tally->weighed ? (double)tally->weight / tally->weighed : NAN;
}

static const struct mem_remote *remotes_end(const struct mem_node *node)
{
	return node->remotes + node->nr_remotes;
}

/* The first entry past those of @remote's process. */
static const struct mem_remote *next_process(const struct mem_node *node,
					     const struct mem_remote *remote)
{
	const struct mem_process *process = remote->mapping->process;

	while (remote < remotes_end(node) && remote->mapping->process == process)
		remote++;
	return remote;
}

static u64 sum_locality(const struct mem_nodes *nodes, enum mem_locality locality)
{
	u64 samples = 0;

	for (size_t i = 0; i < nodes->nr; i++)
		samples += nodes->nodes[i].by_locality[locality].samples;
	return samples;
}

static u64 sum_samples(const struct mem_nodes *nodes)
{
	return sum_locality(nodes, MEM_LOCAL) + sum_locality(nodes, MEM_REMOTE) +
	       sum_locality(nodes, MEM_LOCALITY_UNKNOWN);
}

static void print_latency(FILE *out, const struct mem_tally *tally, int width)
{
	if (tally->weighed)
		fprintf(out, " %*.0f", width, mean_latency(tally));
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
		mem_view__text(out, mapping->object->name, used - MEM_VIEW_COLUMNS);
		fputc('\n', out);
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

	for (remote = node->remotes; remote < remotes_end(node); remote = next) {
		next = next_process(node, remote);
		if (nr++ < TOP_PROCESSES || all)
			print_process(out, remote, next - remote, all);
	}
	if (nr > TOP_PROCESSES && !all)
		fprintf(out, INDENT "%10sand from %zu more processes\n", "", nr - TOP_PROCESSES);
}

static void print_head(void *priv, FILE *out)
{
	const struct mem_nodes *nodes = priv;

	fprintf(out, "# %" PRIu64 " samples: %" PRIu64 " local, %" PRIu64 " remote\n",
		sum_samples(nodes), sum_locality(nodes, MEM_LOCAL),
		sum_locality(nodes, MEM_REMOTE));
	mem_totals__print_notes(nodes->totals, out);
}

static void note_unknown_locality(const struct mem_nodes *nodes, FILE *out)
{
	u64 samples = sum_locality(nodes, MEM_LOCALITY_UNKNOWN);

	if (samples)
		fprintf(out, "# %" PRIu64 " samples are neither local nor remote: %s\n", samples,
			"no known CPU. Record with --sample-cpu.");
}

static void print_foot(void *priv, FILE *out)
{
	const struct mem_nodes *nodes = priv;

	note_unknown_locality(nodes, out);
	mem_totals__print_excluded(nodes->totals, out);
}

static int print_table(const struct mem_nodes *nodes, const struct mem_view_opts *opts)
{
	const struct mem_table table = {
		.title	 = "Nodes, and who reaches them remotely",
		.header	 = HEADER,
		.nr_rows = nodes->nr,
		.top	 = TOP_NODES,
		.row	 = print_node,
		.details = print_details,
		.priv	 = (void *)nodes,
	};
	const struct mem_view view = {
		.title	   = "Memory nodes",
		.tables	   = &table,
		.nr_tables = 1,
		.totals	   = nodes->totals,
		.head	   = print_head,
		.foot	   = print_foot,
		.priv	   = (void *)nodes,
	};

	return mem_view__show(&view, opts);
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
		mem_json__real(json, "latency", mean_latency(&remote->tally));
		mem_json__end(json);
	}
	mem_json__end(json);
	mem_json__end(json);
}

static void json_node(struct mem_json *json, const struct mem_node *node)
{
	const struct mem_remote *remote, *next;

	mem_json__object(json, NULL);
	mem_json__uint(json, "node", node->id);
	mem_json__text(json, "kind", mem_kind__name(node->kind));
	if (node->tier == MEM_LAYOUT_UNKNOWN)
		mem_json__null(json, "tier");
	else
		mem_json__int(json, "tier", node->tier);
	mem_json__uint(json, "cpus", node->nr_cpus);
	mem_json__uint(json, "samples", node->all.samples);
	mem_json__uint(json, "loads", node->loads);
	mem_json__uint(json, "stores", node->stores);
	mem_json__uint(json, "pages", node->pages);
	mem_json__uint(json, "local", node->by_locality[MEM_LOCAL].samples);
	mem_json__uint(json, "remote", node->by_locality[MEM_REMOTE].samples);
	mem_json__uint(json, "unknown_cpu", node->by_locality[MEM_LOCALITY_UNKNOWN].samples);
	mem_json__real(json, "latency", mean_latency(&node->all));
	mem_json__real(json, "local_latency", mean_latency(&node->by_locality[MEM_LOCAL]));
	mem_json__real(json, "remote_latency", mean_latency(&node->by_locality[MEM_REMOTE]));

	mem_json__object(json, "kinds");
	for (int kind = 0; kind < MEM_KIND_MAX; kind++) {
		if (node->by_kind[kind])
			mem_json__uint(json, mem_kind__name(kind), node->by_kind[kind]);
	}
	mem_json__end(json);

	mem_json__array(json, "remote_processes");
	for (remote = node->remotes; remote < remotes_end(node); remote = next) {
		next = next_process(node, remote);
		json_process(json, remote, next);
	}
	mem_json__end(json);
	mem_json__end(json);
}

static void print_json(const struct mem_nodes *nodes)
{
	struct mem_json json = { .out = stdout };

	mem_json__object(&json, NULL);
	mem_totals__json(nodes->totals, &json);
	mem_json__array(&json, "nodes");
	for (size_t i = 0; i < nodes->nr; i++)
		json_node(&json, &nodes->nodes[i]);
	mem_json__end(&json);
	mem_json__end(&json);
}

#define CSV_HEADER								\
	"node,kind,tier,cpus,samples,loads,stores,pages,local,remote,"		\
	"unknown_cpu,latency,local_latency,remote_latency"

static void print_csv(const struct mem_nodes *nodes)
{
	struct mem_csv csv = { .out = stdout };

	mem_csv__header(&csv, CSV_HEADER);
	for (size_t i = 0; i < nodes->nr; i++) {
		const struct mem_node *node = &nodes->nodes[i];

		mem_csv__uint(&csv, node->id);
		mem_csv__text(&csv, mem_kind__name(node->kind));
		if (node->tier == MEM_LAYOUT_UNKNOWN)
			mem_csv__text(&csv, NULL);
		else
			mem_csv__int(&csv, node->tier);
		mem_csv__uint(&csv, node->nr_cpus);
		mem_csv__uint(&csv, node->all.samples);
		mem_csv__uint(&csv, node->loads);
		mem_csv__uint(&csv, node->stores);
		mem_csv__uint(&csv, node->pages);
		for (int locality = 0; locality < MEM_LOCALITY_MAX; locality++)
			mem_csv__uint(&csv, node->by_locality[locality].samples);
		mem_csv__real(&csv, mean_latency(&node->all));
		mem_csv__real(&csv, mean_latency(&node->by_locality[MEM_LOCAL]));
		mem_csv__real(&csv, mean_latency(&node->by_locality[MEM_REMOTE]));
		mem_csv__end(&csv);
	}
}

int mem_nodes__print(const struct mem_nodes *nodes, const struct mem_view_opts *opts)
{
	if (opts->json)
		print_json(nodes);
	else if (opts->csv)
		print_csv(nodes);
	else
		return print_table(nodes, opts);

	note_unknown_locality(nodes, stderr);
	return 0;
}
