/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem nodes: which memory node holds the data, and who reaches it from afar. */
#ifndef __PERF_MEM_NODES_H
#define __PERF_MEM_NODES_H

#include "util/mem/layout.h"
#include "mem/model/access.h"
#include "util/base/set.h"

struct mem_view_opts;
struct mem_totals;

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

/* Frames are counted in batches, so that their cache misses overlap. */
#define MEM_NODES_BATCH	256

struct mem_nodes {
	struct perf_env *env;
	struct mem_totals *totals;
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

void mem_nodes__init(struct mem_nodes *nodes, struct perf_env *env, struct mem_totals *totals);
void mem_nodes__exit(struct mem_nodes *nodes);
/* A mem_access_fn. */
int mem_nodes__add(const struct mem_access *access, void *priv);
int mem_nodes__finish(struct mem_nodes *nodes);

int mem_nodes__print(const struct mem_nodes *nodes, const struct mem_view_opts *opts);

#endif /* __PERF_MEM_NODES_H */
