// SPDX-License-Identifier: GPL-2.0
/* Sums accesses up as they are read. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/env.h"
#include "util/evsel.h"
#include "util/mem/format/layout.h"
#include "util/session.h"
#include "util/util.h"
#include "mem/report/share/share.h"

/*
 * A look-up misses the cache twice, in the index and in the entry. An access
 * waits for this many later ones while each is fetched.
 */
#define DELAY		16
#define BACKLOG		(2 * DELAY)

#define USUAL_LINE_SIZE	64
/* A breakpoint takes the samples for several ticks, at most so far apart. */
#define ECHO		(200 * NSEC_PER_USEC)

struct pending {
	struct share_stay_key stay;
	struct share_access access;
	struct share_visit by;
	u32 hash;		/* of the key that is looked up next */
	u32 process, nr_forks;
	bool makes_own, in_doubt;
};

/* The accesses that wait for their prefetches. */
struct share_backlog {
	struct pending pending[BACKLOG];
	u64 queued, placed;
	/* Those that are not the first in their part. */
	struct pending repeats[DELAY];
	u64 repeated, counted;
	const struct mem_layout *layout;
	/* The accesses that were taken while none had a physical address. */
	u64 virtual[MEM_REASON_MAX];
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
			stay->dirtied = pending->by.clock;
		return true;
	}

	if (pending->makes_own) {
		stay->written_in = pending->nr_forks + 1;
		stay->dirtied = min(stay->dirtied, pending->by.clock);
	} else {
		stay->was_clean = true;
		stay->dirtied = ULLONG_MAX;
	}
	return pending->makes_own;
}

static int count_oldest(struct share *share)
{
	const struct pending *pending = &share->backlog->repeats[share->backlog->counted++ % DELAY];
	struct share_touch *touch;

	touch = mem_set__findnew_hashed(&share->touches, &pending->access.key, pending->hash);
	return IS_ERR(touch) ? PTR_ERR(touch) : share_touch__add(touch, &pending->access);
}

static int queue_repeat(struct share *share, const struct share_access *access)
{
	struct share_backlog *backlog = share->backlog;
	struct pending *pending = &backlog->repeats[backlog->repeated++ % DELAY];

	pending->access = *access;
	pending->hash = mem_hash_key(&access->key, sizeof(access->key));
	mem_set__prefetch(&share->touches, pending->hash);
	return backlog->repeated - backlog->counted == DELAY ? count_oldest(share) : 0;
}

static int place_oldest(struct share *share)
{
	struct pending *pending = &share->backlog->pending[share->backlog->placed++ % BACKLOG];
	u32 part = share_touch_key__part(&pending->access.key), nr = share->stays.nr;
	struct share_access *access;
	struct share_stay *stay;
	bool own = false, repeat;

	stay = mem_set__findnew_hashed(&share->stays, &pending->stay, pending->hash);
	if (IS_ERR(stay))
		return PTR_ERR(stay);

	if (share->stays.nr > nr) {
		stay->first = pending->by.clock;
		stay->dirtied = ULLONG_MAX;
		stay->mapping = pending->access.mapping;
		stay->task = pending->by.task;
	}
	stay->last = max(stay->last, pending->by.clock);
	stay->met |= stay->task != pending->by.task;
	stay->confirmed |= !pending->in_doubt;

	if (pending->stay.space == SHARE_SPACE_PRIVATE) {
		own = follow_ownership(stay, pending);
	} else {
		stay->processes |= 1U << pending->process % 32;
		stay->was_clean = true;
		/* A frame that was merely handed on doesn't come back to its first user. */
		if (pending->in_doubt && stay->key.frame && stay->task == pending->by.task)
			stay->confirmed |= !is_power_of_2(stay->processes);
	}

	repeat = stay->parts & part;
	stay->parts |= part;

	access = repeat ? &pending->access : mem_set__extend(&share->firsts);
	if (IS_ERR(access))
		return PTR_ERR(access);
	*access = pending->access;
	access->key.stay = stay - share__stay(share, 0);
	access->key.own = own;
	if (!repeat)
		return 0;
	return share__count_turn(share, &access->key, &pending->by) ?: queue_repeat(share, access);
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
	share->has_one_cpu = env->nr_cpus_online == 1;
}

int share__finish(struct share *share)
{
	struct share_backlog *backlog = share->backlog;
	int err = 0;

	learn_machine(share);
	/* The last access has no later one to hash it. */
	hash_stay(&backlog->pending[(backlog->queued - 1) % BACKLOG]);
	while (!err && backlog->placed < backlog->queued)
		err = place_oldest(share);
	while (!err && backlog->counted < backlog->repeated)
		err = count_oldest(share);

	mem_set__seal(&share->stays);
	mem_set__seal(&share->touches);
	return err ?: share__finish_turns(share);
}

/* Hashes the previous key: loading one whose members were just stored would stall. */
static void prefetch_stays(struct share *share)
{
	struct share_backlog *backlog = share->backlog;
	struct pending *previous = &backlog->pending[(backlog->queued - 2) % BACKLOG];

	hash_stay(previous);
	mem_set__prefetch(&share->stays, previous->hash);
	mem_set__prefetch_entry(&share->stays,
				backlog->pending[(backlog->queued - DELAY) % BACKLOG].hash);
}

static struct mem_mapping *code_at(void *reader, const struct mem_access *access, u64 ip)
{
	struct mem_access caller = *access;

	caller.ip = ip;
	return mem_reader__code(reader, &caller);
}

static int set_actor(struct share *share, struct pending *pending, const struct mem_access *access,
		     const struct mem_mapping *code)
{
	int job = access->sample->user_regs ? share__find_job(share, access, code) : 0;
	u32 chain = mem_names__chain(share->names, access, code_at, share->reader);
	struct share_touch_key *key = &pending->access.key;
	struct share_actor wanted, *actor;

	if (job < 0 || (!access->heap && !chain && !job))
		return job;

	pending->by.job = share__moved_job(share, job);
	memset(&wanted, 0, sizeof(wanted));
	wanted.job = job;
	wanted.heap = access->heap;
	wanted.thread = access->thread->id;
	wanted.chain = chain;
	actor = mem_set__findnew(&share->actors, &wanted);
	if (IS_ERR(actor))
		return PTR_ERR(actor);

	key->who = actor - (struct share_actor *)share->actors.entries;
	key->is_actor = true;
	return 0;
}

static int find_echo(struct share *share, struct pending *pending, const struct mem_access *access)
{
	size_t task = access->thread->task;

	if (realloc_array_as_needed(share->task_clocks, share->max_clocks, task, NULL))
		return -ENOMEM;

	pending->by.is_echo = access->time &&
			      access->time - share->task_clocks[task] < min_t(u64, ECHO,
									      access->period / 2);
	pending->access.is_echo = pending->by.is_echo;
	share->task_clocks[task] = access->time;
	return 0;
}

static int enqueue(struct share *share, const struct mem_access *access, float cost)
{
	struct share_backlog *backlog = share->backlog;
	struct pending *pending = &backlog->pending[backlog->queued++ % BACKLOG];
	u64 offset = (access->paddr ?: access->vaddr) % SHARE_PAGE_SIZE;
	const struct mem_mapping *code = mem_reader__code(share->reader, access);
	const struct mem_thread *thread = access->thread;
	/* Arm has no HITM, and tells of a hit in a peer's cache instead. */
	bool hitm = (access->data_src.mem_snoop & PERF_MEM_SNOOP_HITM) |
		    (access->data_src.mem_snoopx & PERF_MEM_SNOOPX_PEER);
	int err;

	set_stay_key(&pending->stay, access);
	pending->by = (struct share_visit){ .clock = access->clock, .task = thread->task };
	pending->process = thread->process->id;
	pending->nr_forks = thread->process->nr_forks;
	pending->makes_own = makes_own(access);
	pending->in_doubt = access->mapping_in_doubt;
	pending->access = (struct share_access){
		.key.vaddr	= round_down(access->vaddr, SHARE_PAGE_SIZE) + offset,
		.key.who	= thread->id,
		.ip		= access->ip,
		.mapping	= access->mapping->id,
		.code		= code->id,
		.weight		= min_t(u64, access->weight, UINT_MAX),
		.op		= access->op,
		.hitm		= hitm,
		.exact		= mem_access__has_exact_ip(access),
		.order		= min_t(u64, backlog->queued, UINT_MAX),
		.cost		= cost,
	};
	err = set_actor(share, pending, access, code);
	if (!err && access->source == MEM_SOURCE_TICKS)
		err = find_echo(share, pending, access);
	if (err)
		return err;
	prefetch_stays(share);

	share->has_loads |= access->op == MEM_OP_LOAD;
	share->has_stores |= access->op == MEM_OP_STORE;
	share->has_hitm |= hitm;
	share->has_weights |= !!access->weight;
	return backlog->queued - backlog->placed == BACKLOG ? place_oldest(share) : 0;
}

/* There are physical addresses after all, so the fallback is not needed. */
static int go_physical(struct share *share)
{
	struct share_backlog *backlog = share->backlog;

	for (int i = 0; i < MEM_REASON_MAX; i++)
		share->totals->excluded[i] += backlog->virtual[i];
	mem_set__exit(&share->stays);
	mem_set__exit(&share->touches);
	mem_set__exit(&share->firsts);
	memset(backlog, 0, sizeof(*backlog));
	backlog->layout = perf_env__mem_layout(&share->reader->session->header.env);
	share->physical = true;

	zfree(&share->task_costs);
	share->max_tasks = 0;
	share->placed_cost = 0;
	share->busiest_cost = 0;

	mem_set__exit(&share->tallies);
	zfree(&share->seats);
	return share__start_turns(share);
}

int share__add(const struct mem_access *access, void *priv)
{
	struct share *share = priv;
	struct share_backlog *backlog = share->backlog;
	float cost;
	int err = 0;

	if (!backlog->queued)
		learn_machine(share);
	if (access->paddr && !share->physical)
		err = go_physical(share);
	err = err ?: share__charge(share, access, &cost);
	if (err)
		return err;

	if (!share->physical) {
		backlog->virtual[access->no_paddr]++;
	} else if (!access->paddr) {
		share->totals->excluded[access->no_paddr]++;
		return 0;
	} else if (backlog->layout && mem_layout__is_zero_page(backlog->layout, access->paddr)) {
		share->totals->excluded[MEM_REASON_ZERO_PAGE]++;
		return 0;
	}
	return enqueue(share, access, cost);
}

int share__start(struct share *share, struct mem_reader *reader)
{
	share->reader = reader;
	share->totals = &reader->totals;
	mem_set__init(&share->actors, sizeof(struct share_actor), sizeof(struct share_actor));
	mem_set__init(&share->jobs, sizeof(struct share_job), sizeof(struct share_job_key));
	mem_set__init(&share->stays, sizeof(struct share_stay), sizeof(struct share_stay_key));
	mem_set__init(&share->touches, sizeof(struct share_touch), sizeof(struct share_touch_key));
	mem_set__init(&share->firsts, sizeof(struct share_access), sizeof(struct share_touch_key));

	share->backlog = calloc(1, sizeof(*share->backlog));
	share->names = mem_names__new(&reader->symbols);
	return share->backlog && share->names ? share__start_turns(share) : -ENOMEM;
}
