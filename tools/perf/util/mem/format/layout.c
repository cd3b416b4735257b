// SPDX-License-Identifier: GPL-2.0
/* Builds a memory layout and answers questions about it. */
#include <errno.h>
#include <stdlib.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/overflow.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include "util/base/array.h"
#include "util/debug.h"
#include "util/env.h"
#include "util/mem/format/layout.h"
#include "util/util.h"

/* Where a claim starts or ends. */
struct edge {
	u64 addr;
	u32 claim;
	bool starts;
};

const char *mem_kind__name(enum mem_kind kind)
{
	static const char *const names[MEM_KIND_MAX] = {
		[MEM_KIND_UNKNOWN]	= "unknown",
		[MEM_KIND_DRAM]		= "dram",
		[MEM_KIND_PMEM]		= "pmem",
		[MEM_KIND_CXL]		= "cxl",
		[MEM_KIND_CPULESS]	= "cpuless",
	};

	return names[kind];
}

void mem_layout__delete(struct mem_layout *layout)
{
	if (!layout)
		return;
	free(layout->ranges);
	free(layout->cpu_nodes);
	free(layout);
}

const struct phys_range *mem_layout__find(const struct mem_layout *layout, u64 paddr)
{
	const struct phys_range *range = layout->ranges;
	u32 nr = layout->nr_ranges;

	if (!paddr || !nr)
		return NULL;

	/* Runs for every sample, so it has no branch that depends on the address. */
	while (nr > 1) {
		u32 half = nr / 2;

		range += range[half].start <= paddr ? half : 0;
		nr -= half;
	}
	return paddr >= range->start && paddr < range->end ? range : NULL;
}

int mem_layout__set_cpu(struct mem_layout *layout, int cpu, int node)
{
	if (cpu < 0 || cpu >= MEM_LAYOUT_MAX_CPUS || node < 0 || node >= MEM_LAYOUT_MAX_NODES)
		return -E2BIG;

	if ((u32)cpu >= layout->nr_cpus) {
		s32 *nodes = reallocarray(layout->cpu_nodes, cpu + 1, sizeof(*nodes));

		if (!nodes)
			return -ENOMEM;
		layout->cpu_nodes = nodes;
		while (layout->nr_cpus < (u32)cpu + 1)
			nodes[layout->nr_cpus++] = MEM_LAYOUT_UNKNOWN;
	}
	if (layout->cpu_nodes[cpu] == MEM_LAYOUT_UNKNOWN || node < layout->cpu_nodes[cpu])
		layout->cpu_nodes[cpu] = node;
	return 0;
}

int mem_claims__add(struct mem_claims *claims, const struct phys_range *range, bool device)
{
	if (range->start >= range->end)
		return 0;
	if (claims->nr == MEM_LAYOUT_MAX_RANGES || range->node >= MEM_LAYOUT_MAX_NODES)
		return -E2BIG;

	if (realloc_array_as_needed(claims->entries, claims->allocated, claims->nr, NULL))
		return -ENOMEM;

	claims->entries[claims->nr++] = (struct mem_claim){ .range = *range, .device = device };
	return 0;
}

/* The claims that cover an address. While there is one, @sum is its index. */
struct cover {
	u32 nr;
	u32 sum;
};

static struct phys_range resolve(const struct mem_claims *claims, const struct cover *nodes,
				 const struct cover *devices)
{
	struct phys_range range = { .node = MEM_LAYOUT_UNKNOWN, .tier = MEM_LAYOUT_UNKNOWN };

	if (nodes->nr == 1)
		range = claims->entries[nodes->sum].range;
	else if (!nodes->nr && devices->nr == 1)
		range = claims->entries[devices->sum].range;

	if (devices->nr == 1)
		range.kind = claims->entries[devices->sum].range.kind;
	return range;
}

static void append_range(struct mem_layout *layout, const struct phys_range *range)
{
	if (layout->nr_ranges) {
		struct phys_range *last = &layout->ranges[layout->nr_ranges - 1];

		if (last->end == range->start && last->node == range->node &&
		    last->tier == range->tier && last->kind == range->kind) {
			last->end = range->end;
			return;
		}
	}
	layout->ranges[layout->nr_ranges++] = *range;
}

/* Turns the claims into the layout's ranges. One node's claims must not overlap. */
int mem_layout__settle(struct mem_layout *layout, const struct mem_claims *claims)
{
	struct cover nodes = {}, devices = {};
	size_t nr_edges = 2 * claims->nr;
	struct edge *edges;

	if (!nr_edges)
		return 0;

	edges = calloc(nr_edges, sizeof(*edges));
	layout->ranges = calloc(nr_edges, sizeof(*layout->ranges));
	if (!edges || !layout->ranges) {
		free(edges);
		return -ENOMEM;
	}

	for (size_t i = 0; i < claims->nr; i++) {
		edges[2 * i] = (struct edge){ claims->entries[i].range.start, i, true };
		edges[2 * i + 1] = (struct edge){ claims->entries[i].range.end, i, false };
	}
	qsort(edges, nr_edges, sizeof(*edges), mem_compare_keys);

	for (const struct edge *edge = edges; edge < &edges[nr_edges - 1]; edge++) {
		struct cover *cover = claims->entries[edge->claim].device ? &devices : &nodes;
		struct phys_range range;

		cover->nr += edge->starts ? 1 : -1;
		cover->sum += edge->starts ? edge->claim : -edge->claim;
		if (edge[1].addr == edge->addr || (!nodes.nr && !devices.nr))
			continue;

		range = resolve(claims, &nodes, &devices);
		range.start = edge->addr;
		range.end = edge[1].addr;
		append_range(layout, &range);
	}
	free(edges);
	return layout->nr_ranges > MEM_LAYOUT_MAX_RANGES ? -E2BIG : 0;
}

/* For each node that has no CPU to itself but lists another's, 1 + that node. */
static void find_twins(const struct mem_layout *layout, const struct perf_env *env, u16 *twins)
{
	for (int i = 0; i < env->nr_numa_nodes; i++) {
		const struct numa_node *node = &env->numa_nodes[i];
		struct perf_cpu cpu;
		s64 index;

		if (node->node >= MEM_LAYOUT_MAX_NODES)
			continue;
		perf_cpu_map__for_each_cpu_skip_any(cpu, index, node->map)
			twins[node->node] = 1 + mem_layout__cpu_node(layout, cpu.cpu);
	}
	for (u32 cpu = 0; cpu < layout->nr_cpus; cpu++) {
		if (layout->cpu_nodes[cpu] != MEM_LAYOUT_UNKNOWN)
			twins[layout->cpu_nodes[cpu]] = 0;
	}
}

void mem_layout__match_cpus(struct mem_layout *layout, const struct perf_env *env)
{
	u16 twins[MEM_LAYOUT_MAX_NODES] = {};
	int placed = 0;

	for (u32 cpu = 0; cpu < layout->nr_cpus; cpu++)
		placed += layout->cpu_nodes[cpu] != MEM_LAYOUT_UNKNOWN;
	layout->has_stray_cpus = env->nr_cpus_online < env->nr_cpus_avail &&
				 placed < env->nr_cpus_avail;
	find_twins(layout, env, twins);

	for (u32 i = 0; i < layout->nr_ranges; i++) {
		struct phys_range *range = &layout->ranges[i];

		/*
		 * Only a node that had CPUs is DRAM. That check matters after perf
		 * inject, which gives a pipe the nodes of the machine that it runs on.
		 */
		if (range->kind == MEM_KIND_DRAM && range->node >= 0 && !range->twin)
			range->twin = twins[range->node];
		if (range->kind == MEM_KIND_CPULESS && layout->has_stray_cpus)
			range->kind = MEM_KIND_UNKNOWN;
	}
}

/* Reads HEADER_NUMA_TOPOLOGY, whose CPUs are all that hints at a node's kind. */
static int read_cpus(struct mem_layout *layout, const struct perf_env *env, u8 *kinds)
{
	for (int i = 0; i < env->nr_numa_nodes; i++) {
		const struct numa_node *node = &env->numa_nodes[i];
		struct perf_cpu cpu;
		s64 index;
		int err;

		if (node->node >= MEM_LAYOUT_MAX_NODES)
			return -E2BIG;

		kinds[node->node] = MEM_KIND_CPULESS;
		perf_cpu_map__for_each_cpu_skip_any(cpu, index, node->map) {
			kinds[node->node] = MEM_KIND_DRAM;
			err = mem_layout__set_cpu(layout, cpu.cpu, node->node);
			if (err)
				return err;
		}
	}
	return 0;
}

static int claim_blocks(struct mem_claims *claims, const struct memory_node *node,
			u64 block_size, const u8 *kinds)
{
	struct phys_range range = { .node = node->node, .tier = MEM_LAYOUT_UNKNOWN };
	unsigned long first, end = 0;
	int err = 0;

	if (node->node >= MEM_LAYOUT_MAX_NODES)
		return -E2BIG;

	range.kind = kinds[node->node];
	while (!err && (first = find_next_bit(node->set, node->size, end)) < node->size) {
		end = find_next_zero_bit(node->set, node->size, first);
		if (check_mul_overflow((u64)end, block_size, &range.end))
			return -EOVERFLOW;
		range.start = first * block_size;
		err = mem_claims__add(claims, &range, false);
	}
	return err;
}

static int fill_from_blocks(struct mem_layout *layout, const struct perf_env *env)
{
	u8 kinds[MEM_LAYOUT_MAX_NODES] = {};
	struct mem_claims claims = {};
	int err = read_cpus(layout, env, kinds);

	for (int i = 0; !err && i < env->nr_memory_nodes; i++)
		err = claim_blocks(&claims, &env->memory_nodes[i], env->memory_bsize, kinds);

	/* A kernel without memory hotplug lists no blocks, but one node leaves no doubt. */
	if (!err && !claims.nr && env->nr_numa_nodes == 1) {
		struct phys_range all = {
			.end = ~0ULL,
			.node = env->numa_nodes[0].node,
			.tier = MEM_LAYOUT_UNKNOWN,
		};

		err = mem_claims__add(&claims, &all, false);
	}

	if (!err)
		err = mem_layout__settle(layout, &claims);
	if (!err)
		mem_layout__match_cpus(layout, env);
	free(claims.entries);
	return err;
}

const struct mem_layout *perf_env__mem_layout(struct perf_env *env)
{
	struct mem_layout *layout = env->mem_layout;
	int err;

	if (layout)
		return layout->refused ? NULL : layout;

	layout = zalloc(sizeof(*layout));
	err = layout ? fill_from_blocks(layout, env) : -ENOMEM;
	if (err == -E2BIG)
		pr_err("The memory layout is past a limit: %d nodes, %d CPUs or %d ranges.\n",
		       MEM_LAYOUT_MAX_NODES, MEM_LAYOUT_MAX_CPUS, MEM_LAYOUT_MAX_RANGES);
	else if (err == -EOVERFLOW)
		pr_err("The memory layout is damaged: a block lies beyond 64 bits.\n");
	else if (err)
		pr_err("Not enough memory for the memory layout.\n");

	if (layout) {
		layout->from_blocks = true;
		layout->refused = err;
	}
	env->mem_layout = layout;
	return err ? NULL : layout;
}

const struct mem_layout *perf_env__require_mem_layout(struct perf_env *env)
{
	const struct mem_layout *layout = perf_env__mem_layout(env);

	if (layout && !layout->nr_ranges) {
		ui__error("The recording has no memory layout, so its addresses have no node.\n");
		return NULL;
	}
	return layout;
}
