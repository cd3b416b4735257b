// SPDX-License-Identifier: GPL-2.0
/* Counts samples by the node that holds their physical address. */
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "util/session.h"
#include "mem/read/reader.h"
#include "mem/report/nodes/nodes.h"
#include "mem/resolve/heap-sites.h"

#define FRAME_SHIFT	12
#define GROUP_FRAMES	4096

struct frame_group {
	u64 number;
	u64 sampled[GROUP_FRAMES / 64];
};

void mem_nodes__init(struct mem_nodes *nodes, struct mem_reader *reader, enum mem_grouping grouping,
		     bool compared)
{
	*nodes = (struct mem_nodes){
		.env			= &reader->session->header.env,
		.reader			= reader,
		.grouping		= grouping,
		.compared		= compared,
		.comparison.mark	= "remote",
	};
	mem_set__init(&nodes->groups.parts, sizeof(struct mem_node_part),
		      offsetof(struct mem_node_part, thread));
	mem_attribution__init(&nodes->attribution, reader);
	mem_set__init(&nodes->frames, sizeof(struct frame_group), sizeof(u64));
	mem_set__init(&nodes->remotes, sizeof(struct mem_remote),
		      offsetof(struct mem_remote, mapping));
}

void mem_nodes__exit(struct mem_nodes *nodes)
{
	mem_set__exit(&nodes->groups.parts);
	free(nodes->groups.entries);
	mem_attribution__exit(&nodes->attribution);
	mem_set__exit(&nodes->frames);
	mem_set__exit(&nodes->remotes);
	free(nodes->nodes);
}

static void count_cpus(struct mem_nodes *nodes, const struct mem_layout *layout)
{
	u32 nodes_with_cpus = 0;

	for (u32 cpu = 0; cpu < layout->nr_cpus; cpu++) {
		int id = mem_layout__cpu_node(layout, cpu);

		if (id != MEM_LAYOUT_UNKNOWN && !nodes->nodes[id].nr_cpus++) {
			nodes->only_cpu_node = id;
			nodes_with_cpus++;
		}
	}
	if (nodes_with_cpus != 1 || layout->has_stray_cpus)
		nodes->only_cpu_node = MEM_LAYOUT_UNKNOWN;
}

/* Not part of mem_nodes__init(), as a pipe has yet to tell its layout then. */
static int learn_layout(struct mem_nodes *nodes)
{
	const struct mem_layout *layout = perf_env__require_mem_layout(nodes->env);

	if (!layout)
		return -ENODATA;

	nodes->nodes = calloc(MEM_LAYOUT_MAX_NODES, sizeof(*nodes->nodes));
	if (!nodes->nodes)
		return -ENOMEM;

	count_cpus(nodes, layout);
	for (u32 i = 0; i < layout->nr_ranges; i++) {
		const struct phys_range *range = &layout->ranges[i];
		struct mem_node *node;

		if (range->node == MEM_LAYOUT_UNKNOWN)
			continue;

		node = &nodes->nodes[range->node];
		if (!node->has_memory) {
			node->has_memory = true;
			node->tier = range->tier;
			node->kind = range->kind;
			node->nr_cpus = nodes->nodes[phys_range__cpu_node(range)].nr_cpus;
		}
	}
	return 0;
}

static enum mem_locality locality_of(const struct mem_nodes *nodes,
				     const struct mem_layout *layout,
				     const struct phys_range *range, s32 cpu)
{
	int from = cpu < 0 ? nodes->only_cpu_node : mem_layout__cpu_node(layout, cpu);

	if (from != MEM_LAYOUT_UNKNOWN)
		return from == phys_range__cpu_node(range) ? MEM_LOCAL : MEM_REMOTE;
	/* Whichever CPU it was, it was not in a node that has none. */
	if (cpu < 0 && layout->nr_cpus && !layout->has_stray_cpus &&
	    !nodes->nodes[range->node].nr_cpus)
		return MEM_REMOTE;
	return MEM_LOCALITY_UNKNOWN;
}

static int count_frames(struct mem_nodes *nodes)
{
	while (nodes->nr_batched) {
		const struct mem_frame *frame = &nodes->batch[--nodes->nr_batched];
		u64 number = frame->number / GROUP_FRAMES, bit = 1ULL << frame->number % 64;
		struct frame_group *group = mem_set__findnew(&nodes->frames, &number);
		u64 *word;

		if (IS_ERR(group))
			return PTR_ERR(group);

		word = &group->sampled[frame->number % GROUP_FRAMES / 64];
		frame->node->pages += !(*word & bit);
		*word |= bit;
	}
	return 0;
}

static int count_remote(struct mem_nodes *nodes, u32 id, const struct mem_access *access)
{
	struct mem_remote key = { .node = id, .mapping_id = access->mapping->id };
	struct mem_remote *remote = mem_set__findnew(&nodes->remotes, &key);

	if (IS_ERR(remote))
		return PTR_ERR(remote);

	remote->mapping = access->mapping;
	mem_tally__add(&remote->tally, access);
	return 0;
}

static int count_group(struct mem_nodes *nodes, const struct mem_access *access, u32 id,
		       enum mem_locality locality)
{
	const struct heap_origin *origin;

	if (nodes->grouping == MEM_BY_THREAD)
		return mem_node_groups__add(&nodes->groups, access, NULL, id, locality);
	if (!access->heap)
		return 0;

	origin = mem_heap__origin(&nodes->reader->symbols, access->heap);
	if (!origin)
		return -ENOMEM;
	return mem_node_groups__add(&nodes->groups, access, origin->site, id, locality);
}

int mem_nodes__add(const struct mem_access *access, void *priv)
{
	struct mem_nodes *nodes = priv;
	int err = nodes->nodes ? 0 : learn_layout(nodes);
	const struct mem_layout *layout;
	const struct phys_range *range;
	enum mem_locality locality;
	struct mem_node *node;

	if (err)
		return err;

	layout = perf_env__mem_layout(nodes->env);
	if (!layout)
		return -ENODATA;

	range = mem_layout__find(layout, access->paddr);
	if (!range || range->node == MEM_LAYOUT_UNKNOWN) {
		nodes->reader->totals.excluded[access->no_paddr ?: MEM_REASON_NO_NODE]++;
		return 0;
	}

	node = &nodes->nodes[range->node];
	locality = locality_of(nodes, layout, range, access->cpu);
	node->loads += access->op == MEM_OP_LOAD;
	node->stores += access->op == MEM_OP_STORE;
	node->by_kind[range->kind]++;
	mem_tally__add(&node->all, access);
	mem_tally__add(&node->by_locality[locality], access);

	if (locality == MEM_REMOTE)
		err = count_remote(nodes, range->node, access);
	err = err ?: count_group(nodes, access, range->node, locality);
	if (!err && nodes->compared)
		err = mem_attribution__add(&nodes->attribution, access,
					   locality != MEM_LOCALITY_UNKNOWN,
					   locality == MEM_REMOTE);
	if (err < 0)
		return err;

	nodes->batch[nodes->nr_batched++] = (struct mem_frame){
		access->paddr >> FRAME_SHIFT, node
	};
	return nodes->nr_batched == MEM_NODES_BATCH ? count_frames(nodes) : 0;
}

static int compare_process(const void *a, const void *b)
{
	const struct mem_remote *left = a, *right = b;

	return mem_compare(left->node, right->node) ?:
	       mem_compare(left->mapping->process->id, right->mapping->process->id);
}

static int compare_samples(const void *a, const void *b)
{
	const struct mem_remote *left = a, *right = b;

	return mem_compare(left->node, right->node) ?:
	       mem_compare(right->process_samples, left->process_samples) ?:
	       compare_process(a, b) ?:
	       mem_compare(right->tally.samples, left->tally.samples) ?:
	       mem_compare(left->mapping_id, right->mapping_id);
}

static void sort_remotes(struct mem_nodes *nodes)
{
	struct mem_remote *remotes = nodes->remotes.entries;
	u32 nr = nodes->remotes.nr;

	if (!nr)
		return;

	mem_set__seal(&nodes->remotes);
	qsort(remotes, nr, sizeof(*remotes), compare_process);
	for (u32 first = 0, past = 0; first < nr; ) {
		u64 samples = 0;

		while (past < nr && !compare_process(&remotes[first], &remotes[past]))
			samples += remotes[past++].tally.samples;
		while (first < past)
			remotes[first++].process_samples = samples;
	}
	qsort(remotes, nr, sizeof(*remotes), compare_samples);

	for (u32 i = 0; i < nr; i++) {
		struct mem_node *node = &nodes->nodes[remotes[i].node];

		if (!node->nr_remotes++)
			node->remotes = &remotes[i];
	}
}

int mem_nodes__finish(struct mem_nodes *nodes)
{
	int err = nodes->nodes ? count_frames(nodes) : learn_layout(nodes);

	if (err)
		return err;

	sort_remotes(nodes);
	for (u32 id = 0; id < MEM_LAYOUT_MAX_NODES; id++) {
		struct mem_node *node = &nodes->nodes[id];

		if (!node->has_memory && !node->all.samples)
			continue;

		for (int kind = 0; kind < MEM_KIND_MAX; kind++) {
			if (node->by_kind[kind] > node->by_kind[node->kind])
				node->kind = kind;
		}
		node->id = id;
		nodes->nodes[nodes->nr++] = *node;
	}
	mem_attribution__finish(&nodes->attribution);
	return mem_node_groups__finish(&nodes->groups);
}

u64 mem_nodes__samples(const struct mem_nodes *nodes, enum mem_locality locality)
{
	u64 samples = 0;

	for (size_t i = 0; i < nodes->nr; i++)
		samples += nodes->nodes[i].by_locality[locality].samples;
	return samples;
}

const struct mem_remote *mem_node__next_process(const struct mem_node *node,
						const struct mem_remote *remote)
{
	const struct mem_process *process = remote->mapping->process;

	while (remote < node->remotes + node->nr_remotes && remote->mapping->process == process)
		remote++;
	return remote;
}
