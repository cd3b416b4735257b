// SPDX-License-Identifier: GPL-2.0
/* Keeps each access as it is read, and notes which page was in which frame. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "perf.h"
#include "util/env.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/format/layout.h"
#include "util/session.h"
#include "util/util.h"
#include "mem/report/share/share.h"

/*
 * The look-up of a stay misses the cache twice, in the index and in the entry. An
 * access waits for this many later ones while each is fetched.
 */
#define DELAY		16
#define BACKLOG		(2 * DELAY)

#define USUAL_LINE_SIZE	64
/* A breakpoint takes the samples for several ticks, at most so far apart. */
#define ONE_LOOK	(200 * NSEC_PER_USEC)

struct pending {
	struct share_stay_key stay;
	u64 clock;
	u32 hash;		/* of the key */
	u32 task, process, nr_forks;
	bool makes_own, in_doubt;
};

/* What is needed only during the read. */
struct share_collector {
	struct pending pending[BACKLOG];	/* for the latest samples */
	u32 placed;				/* the samples that have their stay */
	const struct mem_layout *layout;
	/* The accesses that were taken while none had a physical address. */
	u64 virtual[MEM_REASON_MAX];
	u64 busy, cpu_busy[MAX_NR_CPUS];	/* see share_sample::busy */
	u64 *thread_times;			/* of the latest sample of each */
	size_t max_threads;
};

static bool is_objects_own(const struct mem_mapping *mapping)
{
	enum mem_object_kind kind = mapping->object->kind;

	/* A private mapping has the file's pages until it can be written. */
	return mapping->shared ||
	       (kind != MEM_OBJECT_ANON && kind != MEM_OBJECT_UNKNOWN && !mapping->was_writable);
}

static void set_stay_key(struct share_stay_key *key, const struct mem_access *access)
{
	const struct mem_mapping *mapping = access->mapping;

	*key = (struct share_stay_key){
		.frame		= access->paddr >> SHARE_PAGE_SHIFT,
		.index		= access->vaddr >> SHARE_PAGE_SHIFT,
		.space		= SHARE_SPACE_PRIVATE,
		.process	= access->thread->process->id,
	};

	if (!access->vaddr) {
		key->space = SHARE_SPACE_PHYSICAL;
		key->index = key->frame;
	} else if (mapping->object->kind == MEM_OBJECT_KERNEL) {
		key->space = SHARE_SPACE_KERNEL;
	} else if (is_objects_own(mapping)) {
		key->space = SHARE_SPACE_OBJECT;
		key->index = mem_mapping__offset(mapping, access->vaddr) >> SHARE_PAGE_SHIFT;
		key->process = 0;
		key->holder = mapping->object->id;
		key->after_loss = access->mapping_in_doubt && !access->paddr;
	} else {
		key->holder = mapping->origin;
	}
}

/* Whether @access gives the process its own copy of a private page. */
static bool makes_own(const struct mem_access *access)
{
	if (access->source != MEM_SOURCE_FAULT)
		return access->op == MEM_OP_STORE;

	/* fork() copies the tables of anonymous pages, so a fault brought a new one. */
	return access->mapping->object->kind == MEM_OBJECT_ANON &&
	       !evsel__match(access->evsel, SOFTWARE, SW_PAGE_FAULTS);
}

/* Returns whether the page is its process's own. */
static bool follow_ownership(struct share_stay *stay, const struct pending *pending)
{
	if (stay->written_in == pending->nr_forks + 1) {
		if (pending->makes_own && !stay->was_clean)
			stay->dirtied = pending->clock;
		return true;
	}

	if (pending->makes_own) {
		stay->written_in = pending->nr_forks + 1;
		stay->dirtied = min(stay->dirtied, pending->clock);
	} else {
		stay->was_clean = true;
		stay->dirtied = ULLONG_MAX;
	}
	return pending->makes_own;
}

static int place_oldest(struct share *share)
{
	struct share_collector *collector = share->collector;
	const struct pending *pending = &collector->pending[collector->placed % BACKLOG];
	struct share_sample *sample = share__sample(share, collector->placed++);
	u32 nr = share->stays.nr;
	struct share_stay *stay;

	stay = mem_set__findnew_hashed(&share->stays, &pending->stay, pending->hash);
	if (IS_ERR(stay))
		return PTR_ERR(stay);

	if (share->stays.nr > nr) {
		stay->first = pending->clock;
		stay->dirtied = ULLONG_MAX;
		stay->mapping = sample->access.mapping;
		stay->task = pending->task;
	}
	stay->last = max(stay->last, pending->clock);
	stay->met |= stay->task != pending->task;
	stay->confirmed |= !pending->in_doubt;
	sample->stay = stay - share__stay(share, 0);

	if (pending->stay.space == SHARE_SPACE_PRIVATE) {
		sample->own = follow_ownership(stay, pending);
		return 0;
	}

	stay->processes |= 1U << pending->process % 32;
	stay->was_clean = true;
	/* A frame that was merely handed on doesn't come back to its first user. */
	if (pending->in_doubt && stay->key.frame && stay->task == pending->task)
		stay->confirmed |= !is_power_of_2(stay->processes);
	return 0;
}

static void hash_stay(struct pending *pending)
{
	pending->hash = mem_hash_key(&pending->stay, sizeof(pending->stay));
}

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

	share->job_regs = mem_job_regs__find(env);
	share->line_size = share->line_size ?: recorded_line_size(env);
	share->one_cpu_online = env->nr_cpus_online == 1;
}

int share__finish(struct share *share)
{
	struct share_collector *collector = share->collector;
	int err = 0;

	learn_machine(share);
	/* The last access has no later one to hash it. */
	hash_stay(&collector->pending[(share->samples.nr - 1) % BACKLOG]);
	while (!err && collector->placed < share->samples.nr)
		err = place_oldest(share);

	mem_set__seal(&share->stays);
	share__stop_collecting(share);
	return err;
}

/* Hashes the previous key: loading one whose members were just stored would stall. */
static void prefetch_stays(struct share *share)
{
	struct pending *pending = share->collector->pending;
	struct pending *previous = &pending[(share->samples.nr - 2) % BACKLOG];

	hash_stay(previous);
	mem_set__prefetch(&share->stays, previous->hash);
	mem_set__prefetch_entry(&share->stays, pending[(share->samples.nr - DELAY) % BACKLOG].hash);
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
	sample->follows_closely = access->time - collector->thread_times[thread] <
				  min_t(u64, ONE_LOOK, access->period / 2);
	collector->thread_times[thread] = access->time;
	return 0;
}

static int keep(struct share *share, const struct mem_access *access, float cost)
{
	struct pending *pending = &share->collector->pending[share->samples.nr % BACKLOG];
	struct share_sample *sample = mem_set__extend(&share->samples);
	const struct mem_thread *thread = access->thread;
	int job = 0;

	if (IS_ERR(sample))
		return PTR_ERR(sample);

	set_stay_key(&pending->stay, access);
	pending->clock = access->clock;
	pending->task = thread->task;
	pending->process = thread->process->id;
	pending->nr_forks = thread->process->nr_forks;
	pending->makes_own = makes_own(access);
	pending->in_doubt = access->mapping_in_doubt;
	prefetch_stays(share);

	*sample = (struct share_sample){
		.cost	= cost,
		.cpu	= access->cpu >= 0 ? (u32)access->cpu : thread->task,
	};
	mem_sample__init(&sample->access, access, share->reader, share->names);
	sample->access.vaddr = round_down(access->vaddr, SHARE_PAGE_SIZE) +
			       (access->paddr ?: access->vaddr) % SHARE_PAGE_SIZE;
	if (perf_sample__regs(access->sample))
		job = share__find_job(share, access,
				      mem_reader__mapping(share->reader, sample->access.code));
	if (job < 0 || set_times(share->collector, sample, access))
		return job < 0 ? job : -ENOMEM;
	sample->worker = job;

	share->has_loads |= access->op == MEM_OP_LOAD;
	share->has_writes |= access->op == MEM_OP_STORE;
	share->has_hitm |= sample->access.hitm;
	share->has_weights |= !!access->weight;
	share->has_two_cpus |= sample->cpu != share__sample(share, 0)->cpu;
	share->has_two_threads |= sample->access.thread != share__sample(share, 0)->access.thread;
	return share->samples.nr - share->collector->placed == BACKLOG ? place_oldest(share) : 0;
}

/*
 * Ticks look a frame up after the access, and give up if the mapping has changed
 * since. The page is known all the same, as it is for a user who gets no frames.
 */
static bool needs_frame(const struct mem_access *access)
{
	return access->source != MEM_SOURCE_TICKS;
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
	mem_set__exit(&share->stays);
	mem_set__exit(&share->samples);
	collector->placed = 0;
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
	share->collector = zalloc(sizeof(*share->collector));
	return share->collector ? 0 : -ENOMEM;
}

void share__stop_collecting(struct share *share)
{
	if (share->collector)
		free(share->collector->thread_times);
	zfree(&share->collector);
}
