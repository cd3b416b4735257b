// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <math.h>
#include <linux/kernel.h>
#include "util/evsel.h"
#include "mem/structures/sample.h"

/* In cycles, for a sample without a latency: most likely it hit the first-level cache. */
#define LEAST_LATENCY	4

static struct mem_mapping *code_at(void *reader, const struct mem_access *access, u64 ip)
{
	struct mem_access caller = *access;

	caller.ip = ip;
	return mem_reader__code(reader, &caller);
}

void mem_sample__init(struct mem_sample *sample, const struct mem_access *access,
		      struct mem_reader *reader, struct mem_names *names)
{
	*sample = (struct mem_sample){
		.vaddr		= access->vaddr,
		.ip		= access->ip,
		.heap		= access->heap,
		.thread		= access->thread->id,
		.chain		= mem_names__chain(names, access, code_at, reader),
		.mapping	= access->mapping->id,
		.op		= access->op,
		.code		= mem_reader__code(reader, access)->id,
		.exact		= mem_access__has_exact_ip(access),
		/* Arm has no HITM, and tells of a hit in a peer's cache instead. */
		.hitm		= (access->data_src.mem_snoop & PERF_MEM_SNOOP_HITM) ||
				  (access->data_src.mem_snoopx & PERF_MEM_SNOOPX_PEER),
		.atomic		= !!(access->data_src.mem_lock & PERF_MEM_LOCK_LOCKED),
		.weight		= min_t(u64, access->weight, UINT_MAX),
	};
}

bool mem_access__is_timed(const struct mem_access *access)
{
	if (access->source == MEM_SOURCE_MEMSAMPLE || access->source == MEM_SOURCE_TICKS)
		return true;
	return access->evsel->core.attr.type == PERF_TYPE_SOFTWARE &&
	       evsel__is_clock(access->evsel);
}

float mem_access__cost(const struct mem_access *access)
{
	float period = access->period ?: 1;

	if (mem_access__is_timed(access))
		return period;
	return period * (max_t(u64, access->weight, LEAST_LATENCY) * MEM_UNTIMED);
}

void mem_counts__merge(struct mem_counts *counts, const struct mem_counts *more)
{
	counts->samples += more->samples;
	counts->loads += more->loads;
	counts->stores += more->stores;
	counts->hitm += more->hitm;
	counts->weight += more->weight;
	counts->weighted += more->weighted;
	counts->cost += more->cost;
}

double mem_counts__latency(const struct mem_counts *counts)
{
	return counts->weighted ? (double)counts->weight / counts->weighted : NAN;
}
