/* SPDX-License-Identifier: GPL-2.0 */
/* An access as a report keeps it until the read is over, when it can be named; and its cost. */
#ifndef __PERF_MEM_STRUCTURES_SAMPLE_H
#define __PERF_MEM_STRUCTURES_SAMPLE_H

#include "mem/read/reader.h"
#include "mem/resolve/names/names.h"

/* The unit of a cost that is not time. */
#define MEM_UNTIMED	(1.0f / (1ULL << 63))

struct mem_sample {
	u64 vaddr, ip;
	const struct mem_heap_object *heap;
	u32 thread, chain;
	u32 mapping : 30;
	u32 op : 2;
	u32 code : 29;
	u32 exact : 1;
	u32 hitm : 1;
	u32 atomic : 1;
	u32 weight;
};

struct mem_counts {
	u64 samples, loads, stores, hitm;
	u64 weight, weighted;		/* the sum of the latencies, and how many have one */
	double cost;
};

void mem_sample__init(struct mem_sample *sample, const struct mem_access *access,
		      struct mem_reader *reader, struct mem_names *names);

static inline struct mem_spot mem_sample__spot(const struct mem_sample *sample,
					       struct mem_reader *reader)
{
	return (struct mem_spot){
		.code		= mem_reader__mapping(reader, sample->code),
		.ip		= sample->ip,
		.exact		= sample->exact,
		.chain		= sample->chain,
		.mapping	= mem_reader__mapping(reader, sample->mapping),
		.vaddr		= sample->vaddr,
		.heap		= sample->heap,
	};
}

/* Whether the period of @access is CPU time. */
bool mem_access__is_timed(const struct mem_access *access);
/*
 * Nanoseconds if it is timed; else period times latency, in a unit so small that
 * time alone decides in a recording that has both.
 */
float mem_access__cost(const struct mem_access *access);

static inline void mem_counts__add(struct mem_counts *counts, const struct mem_sample *sample,
				   float cost)
{
	counts->samples++;
	counts->loads += sample->op == MEM_OP_LOAD;
	counts->stores += sample->op == MEM_OP_STORE;
	counts->hitm += sample->hitm;
	counts->weight += sample->weight;
	counts->weighted += !!sample->weight;
	counts->cost += cost;
}

void mem_counts__merge(struct mem_counts *counts, const struct mem_counts *more);
/* The mean, or NAN if no sample has one. */
double mem_counts__latency(const struct mem_counts *counts);

#endif /* __PERF_MEM_STRUCTURES_SAMPLE_H */
