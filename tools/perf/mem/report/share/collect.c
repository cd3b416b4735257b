// SPDX-License-Identifier: GPL-2.0
/* Keeps each access as it is read. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "perf.h"
#include "util/env.h"
#include "util/evsel.h"
#include "util/mem/format/layout.h"
#include "util/session.h"
#include "util/util.h"
#include "mem/report/share/results.h"
#include "mem/report/share/share.h"

#define USUAL_LINE_SIZE	64
/* A breakpoint takes the samples for several ticks, at most so far apart. */
#define ONE_LOOK	(200 * NSEC_PER_USEC)

/* What is needed only during the read. */
struct share_collector {
	const struct mem_layout *layout;
	/* The accesses that were taken while none had a physical address. */
	u64 virtual[MEM_REASON_MAX];
	u64 busy, cpu_busy[MAX_NR_CPUS];	/* see share_sample::busy */
	u64 *thread_times;			/* of the latest sample of each */
	size_t max_threads;
};

static unsigned int recorded_line_size(const struct perf_env *env)
{
	for (int i = 0; env->caches && i < env->caches_cnt; i++) {
		const struct cpu_cache_level *cache = &env->caches[i];

		if (cache->level == 1 && strcmp(cache->type, "Instruction") &&
		    share__is_line_size(cache->line_size))
			return cache->line_size;
	}
	return USUAL_LINE_SIZE;
}

/* A pipe tells of its machine only as it is read. */
static void learn_machine(struct share *share)
{
	struct perf_env *env = &share->reader->session->header.env;

	share->line_size = share->line_size ?: recorded_line_size(env);
	share->one_cpu_online = env->nr_cpus_online == 1;
}

int share__finish(struct share *share)
{
	const struct tick_totals *ticks = &share->totals->ticks;

	/* Time that went to no access is the program's too, unless a filter leaves that open. */
	share->ticks_per_sample = 1;
	if (ticks->sampled && !share->totals->excluded[MEM_REASON_FILTERED])
		share->ticks_per_sample += 1.0 * ticks->no_access / (ticks->sampled + ticks->lost);
	share->cost *= share->ticks_per_sample;

	learn_machine(share);
	share__stop_collecting(share);
	return mem_stays__flush(&share->stays);
}

static int set_times(struct share_collector *collector, struct share_sample *sample,
		     const struct mem_access *access)
{
	u64 *busy = &collector->cpu_busy[sample->cpu % MAX_NR_CPUS];
	size_t thread = access->thread->id;

	*busy = max(*busy + (access->period ?: 1), collector->busy);
	collector->busy = *busy;
	sample->busy = *busy;
	sample->time = access->clock;
	if (access->source != MEM_SOURCE_TICKS)
		return 0;

	if (realloc_array_as_needed(collector->thread_times, collector->max_threads, thread, NULL))
		return -ENOMEM;
	/* Without the recorder's flag, only the short gap tells of a breakpoint. */
	sample->is_late = tick_sample__by_breakpoint(access->sample);
	if (sample->is_late || !tick_attr__has_flags(&access->evsel->core.attr))
		sample->is_repeat = access->time - collector->thread_times[thread] <
				    min_t(u64, ONE_LOOK, access->period / 2);
	collector->thread_times[thread] = access->time;
	return 0;
}

static int keep(struct share *share, const struct mem_access *access, float cost)
{
	struct share_sample *sample = mem_set__extend(&share->samples);
	const struct mem_thread *thread = access->thread;
	int job = mem_jobs__find(&share->jobs, access);

	if (IS_ERR(sample))
		return PTR_ERR(sample);

	*sample = (struct share_sample){
		.cost	= cost,
		.cpu	= access->cpu >= 0 ? (u32)access->cpu : thread->task,
	};
	mem_sample__init(&sample->access, access, share->reader, share->names);
	sample->access.vaddr = round_down(access->vaddr, MEM_SMALL_PAGE) +
			       (access->paddr ?: access->vaddr) % MEM_SMALL_PAGE;
	if (job < 0 || set_times(share->collector, sample, access))
		return job < 0 ? job : -ENOMEM;
	sample->worker = job;

	share->has_loads |= access->op == MEM_OP_LOAD;
	share->has_writes |= access->op == MEM_OP_STORE;
	share->has_hitm |= sample->access.hitm;
	share->has_weights |= !!access->weight;
	if (share->samples.nr > 1 && sample->access.thread != sample[-1].access.thread) {
		share->thread_changes++;
		share->cpu_changes += sample->cpu != sample[-1].cpu;
	}
	return mem_stays__add(&share->stays, access);
}

/*
 * Ticks look a frame up after the access, and give up if the mapping has changed
 * since. The page is known all the same, as it is for a user who gets no frames.
 */
static bool needs_frame(const struct mem_access *access)
{
	return access->source != MEM_SOURCE_TICKS;
}

static void set_stay(void *share, u32 number, u32 stay, bool own)
{
	share__sample(share, number)->stay = stay;
	share__sample(share, number)->own = own;
}

/* There are physical addresses after all, so the samples that need one are left out. */
static void go_physical(struct share *share)
{
	struct share_collector *collector = share->collector;
	u64 dropped = 0;

	share->physical = true;
	collector->layout = perf_env__mem_layout(&share->reader->session->header.env);
	for (int i = 0; i < MEM_REASON_MAX; i++)
		dropped += collector->virtual[i];
	if (!dropped)
		return;

	for (int i = 0; i < MEM_REASON_MAX; i++)
		share->totals->excluded[i] += collector->virtual[i];
	share->totals->excluded[MEM_REASON_PADDR_UNKNOWN] += share->samples.nr - dropped;
	mem_set__exit(&share->samples);
	mem_stays__exit(&share->stays);
	mem_stays__init(&share->stays, share->reader, set_stay, share);
}

int share__add(const struct mem_access *access, void *priv)
{
	struct share *share = priv;
	struct share_collector *collector = share->collector;
	float cost = mem_access__cost(access);

	if (!share->samples.nr)
		learn_machine(share);
	if (access->paddr && !share->physical)
		go_physical(share);
	share->is_timed = share->is_timed || mem_access__is_timed(access);
	share->cost += cost;

	if (!access->paddr && needs_frame(access)) {
		if (share->physical) {
			share->totals->excluded[access->no_paddr]++;
			return 0;
		}
		collector->virtual[access->no_paddr]++;
	} else if (access->paddr && collector->layout &&
		   mem_layout__is_zero_page(collector->layout, access->paddr)) {
		share->totals->excluded[MEM_REASON_ZERO_PAGE]++;
		return 0;
	}
	return keep(share, access, cost);
}

int share__start_collecting(struct share *share)
{
	mem_stays__init(&share->stays, share->reader, set_stay, share);
	share->collector = zalloc(sizeof(*share->collector));
	return share->collector ? 0 : -ENOMEM;
}

void share__stop_collecting(struct share *share)
{
	if (share->collector)
		free(share->collector->thread_times);
	zfree(&share->collector);
}
