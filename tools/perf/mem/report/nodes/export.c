// SPDX-License-Identifier: GPL-2.0
/* perf mem nodes as JSON and CSV. */
#include <linux/kernel.h>
#include "mem/output/format.h"
#include "mem/output/totals.h"
#include "mem/read/reader.h"
#include "mem/report/nodes/nodes.h"
#include "mem/resolve/heap-sites.h"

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
	mem_json__real(json, "latency", mem_tally__latency(&node->all));
	mem_json__real(json, "local_latency", mem_tally__latency(&node->by_locality[MEM_LOCAL]));
	mem_json__real(json, "remote_latency",
		       mem_tally__latency(&node->by_locality[MEM_REMOTE]));

	mem_json__object(json, "kinds");
	for (int kind = 0; kind < MEM_KIND_MAX; kind++) {
		if (node->by_kind[kind])
			mem_json__uint(json, mem_kind__name(kind), node->by_kind[kind]);
	}
	mem_json__end(json);

	mem_json__array(json, "remote_processes");
	for (remote = node->remotes; remote < node->remotes + node->nr_remotes; remote = next) {
		next = mem_node__next_process(node, remote);
		json_process(json, remote, next);
	}
	mem_json__end(json);
	mem_json__end(json);
}

static void json_group(struct mem_json *json, const struct mem_node_group *group)
{
	const struct mem_node_part *sum = &group->sum;

	mem_json__object(json, NULL);
	if (sum->thread) {
		mem_json__int(json, "pid", sum->thread->process->pid);
		mem_json__int(json, "tid", sum->thread->tid);
		mem_json__text(json, "comm", sum->thread->comm);
	} else {
		mem_json__text(json, "alloc_site", sum->site->name);
	}
	mem_json__uint(json, "samples", sum->all.samples);
	mem_json__uint(json, "local", sum->by_locality[MEM_LOCAL]);
	mem_json__uint(json, "remote", sum->by_locality[MEM_REMOTE]);
	mem_json__uint(json, "unknown_cpu", sum->by_locality[MEM_LOCALITY_UNKNOWN]);
	mem_json__real(json, "latency", mem_tally__latency(&sum->all));

	mem_json__array(json, "nodes");
	for (size_t i = 0; i < group->nr_parts; i++) {
		mem_json__object(json, NULL);
		mem_json__uint(json, "node", group->parts[i].node);
		mem_json__uint(json, "samples", group->parts[i].all.samples);
		mem_json__end(json);
	}
	mem_json__end(json);
	mem_json__end(json);
}

void mem_nodes__print_json(const struct mem_nodes *nodes)
{
	struct mem_json json = { .out = stdout };

	mem_json__object(&json, NULL);
	mem_totals__json(&nodes->reader->totals, &json);
	mem_json__array(&json, "nodes");
	for (size_t i = 0; i < nodes->nr; i++)
		json_node(&json, &nodes->nodes[i]);
	mem_json__end(&json);
	mem_json__array(&json, nodes->grouping == MEM_BY_THREAD ? "threads" : "alloc_sites");
	for (size_t i = 0; i < nodes->groups.nr; i++)
		json_group(&json, &nodes->groups.entries[i]);
	mem_json__end(&json);
	mem_comparison__json(&nodes->comparison, &json);
	mem_json__end(&json);
}

#define CSV_HEADER								\
	"node,kind,tier,cpus,samples,loads,stores,pages,local,remote,"		\
	"unknown_cpu,latency,local_latency,remote_latency"

static void csv_nodes(const struct mem_nodes *nodes)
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
		mem_csv__real(&csv, mem_tally__latency(&node->all));
		mem_csv__real(&csv, mem_tally__latency(&node->by_locality[MEM_LOCAL]));
		mem_csv__real(&csv, mem_tally__latency(&node->by_locality[MEM_REMOTE]));
		mem_csv__end(&csv);
	}
}

#define GROUP_COLUMNS	"samples,local,remote,unknown_cpu,latency,top_node,top_node_samples"

static void csv_groups(const struct mem_node_groups *groups, bool threads)
{
	struct mem_csv csv = { .out = stdout };

	mem_csv__header(&csv, threads ? "pid,tid,comm," GROUP_COLUMNS :
					"alloc_site," GROUP_COLUMNS);
	for (size_t i = 0; i < groups->nr; i++) {
		const struct mem_node_part *sum = &groups->entries[i].sum;

		if (threads) {
			mem_csv__int(&csv, sum->thread->process->pid);
			mem_csv__int(&csv, sum->thread->tid);
		}
		mem_csv__text(&csv, threads ? sum->thread->comm : sum->site->name);
		mem_csv__uint(&csv, sum->all.samples);
		for (int locality = 0; locality < MEM_LOCALITY_MAX; locality++)
			mem_csv__uint(&csv, sum->by_locality[locality]);
		mem_csv__real(&csv, mem_tally__latency(&sum->all));
		mem_csv__uint(&csv, sum->node);
		mem_csv__uint(&csv, groups->entries[i].parts->all.samples);
		mem_csv__end(&csv);
	}
}

void mem_nodes__print_csv(const struct mem_nodes *nodes)
{
	if (nodes->comparison.changes)
		mem_comparison__csv(&nodes->comparison, stdout);
	else if (nodes->grouping == MEM_BY_NODE)
		csv_nodes(nodes);
	else
		csv_groups(&nodes->groups, nodes->grouping == MEM_BY_THREAD);
}
