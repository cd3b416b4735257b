/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem nodes: which memory node holds the data, and who reaches it from afar. */
#ifndef __PERF_MEM_NODES_H
#define __PERF_MEM_NODES_H

#include <math.h>
#include "util/mem/format/layout.h"
#include "mem/output/changes.h"
#include "mem/structures/attribution.h"

struct mem_view_opts;

/* Where the CPU is, seen from the memory. */
enum mem_locality {
	MEM_LOCAL,
	MEM_REMOTE,
	MEM_LOCALITY_UNKNOWN,
	MEM_LOCALITY_MAX,
};

struct mem_tally {
	u64 samples;
	u64 weighed, weight;	/* the samples that have a latency, and its sum */
};

/* The remote accesses of one mapping, and so of one process, to one node. */
struct mem_remote {
	u32 node, mapping_id;
	const struct mem_mapping *mapping;
	struct mem_tally tally;
	u64 process_samples;	/* of all its process's mappings on this node */
};

struct mem_node {
	u32 id;
	s32 tier;
	enum mem_kind kind;		/* of most of its samples, if it has several */
	u32 nr_cpus;
	bool has_memory;
	u64 loads, stores;
	u64 pages;			/* frames of 4K */
	u64 by_kind[MEM_KIND_MAX];
	struct mem_tally all, by_locality[MEM_LOCALITY_MAX];
	/* The busiest process first, and within each its busiest mapping. */
	const struct mem_remote *remotes;
	size_t nr_remotes;
};

enum mem_grouping {
	MEM_BY_NODE,
	MEM_BY_THREAD,
	MEM_BY_SITE,
};

/* The accesses of one thread, or to the blocks of one allocation site, on one node. */
struct mem_node_part {
	u32 id, node;
	const struct mem_thread *thread;	/* one of these two */
	const struct heap_site *site;
	struct mem_tally all;
	u64 by_locality[MEM_LOCALITY_MAX];
};

struct mem_node_group {
	struct mem_node_part sum;		/* its node is the one with most samples */
	const struct mem_node_part *parts;	/* the busiest first */
	size_t nr_parts;
};

struct mem_node_groups {
	struct mem_set parts;
	struct mem_node_group *entries;		/* those with most remote samples first */
	size_t nr;
};

/* Frames are counted in batches, so that their cache misses overlap. */
#define MEM_NODES_BATCH	256

struct mem_nodes {
	struct perf_env *env;
	struct mem_reader *reader;
	/* By node, sites are still grouped if there are any. */
	enum mem_grouping grouping;
	struct mem_node_groups groups;
	/* Only if compared. A marked sample is remote. */
	bool compared;
	struct mem_attribution attribution;
	struct mem_comparison comparison;
	/* Indexed by id, until mem_nodes__finish() packs those that have memory. */
	struct mem_node *nodes;
	size_t nr;
	s32 only_cpu_node;		/* if all the CPUs are in one */
	struct mem_set frames, remotes;
	struct mem_frame {
		u64 number;
		struct mem_node *node;
	} batch[MEM_NODES_BATCH];
	u32 nr_batched;
};

void mem_nodes__init(struct mem_nodes *nodes, struct mem_reader *reader, enum mem_grouping grouping,
		     bool compared);
void mem_nodes__exit(struct mem_nodes *nodes);
/* A mem_access_fn. */
int mem_nodes__add(const struct mem_access *access, void *priv);
int mem_nodes__finish(struct mem_nodes *nodes);

u64 mem_nodes__samples(const struct mem_nodes *nodes, enum mem_locality locality);
/* The first entry past those of @remote's process. */
const struct mem_remote *mem_node__next_process(const struct mem_node *node,
						const struct mem_remote *remote);

static inline void mem_tally__add(struct mem_tally *tally, const struct mem_access *access)
{
	tally->samples++;
	tally->weighed += !!access->weight;
	tally->weight += access->weight;
}

static inline double mem_tally__latency(const struct mem_tally *tally)
{
	return tally->weighed ? (double)tally->weight / tally->weighed : NAN;
}

/* groups.c. Counts @access for @site, or if that is NULL for its thread. */
int mem_node_groups__add(struct mem_node_groups *groups, const struct mem_access *access,
			 const struct heap_site *site, u32 node, enum mem_locality locality);
int mem_node_groups__finish(struct mem_node_groups *groups);

/* text.c. With a baseline, the CSV has the changes. */
int mem_nodes__print(struct mem_nodes *nodes, const struct mem_view_opts *opts);

#endif /* __PERF_MEM_NODES_H */
