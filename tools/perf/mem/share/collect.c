// SPDX-License-Identifier: GPL-2.0
/* Sums accesses up as they are read. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include "util/evsel.h"
#include "util/mem-layout.h"
#include "util/session.h"
#include "../symbols.h"
#include "share.h"

/*
 * Each access needs two look-ups that miss the cache. It waits for this many
 * later accesses before each, while the memory is fetched.
 */
#define DELAY		8
#define BACKLOG		(2 * DELAY)
#define NR_PARTS	30

struct pending {
	struct share_stay_key stay;
	struct share_touch_key touch;
	u64 clock, ip, weight;
	u32 mapping, code, task;
	u32 process, nr_forks;
	enum mem_op op;
	bool hitm, makes_own, first_in_part;
};

struct share_backlog {
	struct pending accesses[BACKLOG];
	u64 queued, placed, counted;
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

static struct share_stay_key stay_key(const struct mem_access *access)
{
	const struct mem_mapping *mapping = access->mapping;
	struct share_stay_key key = {
		.frame		= access->paddr >> SHARE_PAGE_SHIFT,
		.index		= access->vaddr >> SHARE_PAGE_SHIFT,
		.space		= SHARE_SPACE_PRIVATE,
		.process	= access->thread->process->id,
	};

	if (!access->vaddr) {
		key.space = SHARE_SPACE_PHYSICAL;
		key.index = key.frame;
	} else if (mapping->object->kind == MEM_OBJECT_KERNEL) {
		key.space = SHARE_SPACE_KERNEL;
	} else if (is_objects_own(mapping)) {
		key.space = SHARE_SPACE_OBJECT;
		key.index = mem_mapping__offset(mapping, access->vaddr) >> SHARE_PAGE_SHIFT;
		key.process = 0;
		key.holder = mapping->object->id;
	} else {
		key.holder = mapping->origin;
	}
	return key;
}

/* Whether a private page is its process's alone once @access is done. */
static bool makes_own(const struct mem_access *access)
{
	if (access->source != MEM_SOURCE_FAULT)
		return access->op == MEM_OP_STORE;

	/* fork() copies the tables of anonymous pages, so a fault brought a new one. */
	return access->mapping->object->kind == MEM_OBJECT_ANON &&
	       !evsel__match(access->evsel, SOFTWARE, SW_PAGE_FAULTS);
}

static void follow_ownership(struct share_stay *stay, struct pending *access)
{
	bool was_own = stay->written_in == access->nr_forks + 1;

	access->touch.own = was_own || access->makes_own;
	if (!access->touch.own) {
		stay->was_clean = true;
		stay->dirtied = ULLONG_MAX;
	} else if (!was_own) {
		stay->written_in = access->nr_forks + 1;
		stay->dirtied = min(stay->dirtied, access->clock);
	}
}

static int place(struct share *share, struct pending *access)
{
	u32 part = BIT(access->touch.vaddr % SHARE_PAGE_SIZE * NR_PARTS / SHARE_PAGE_SIZE);
	u32 nr = share->stays.nr;
	struct share_stay *stay = mem_set__findnew(&share->stays, &access->stay);

	if (IS_ERR(stay))
		return PTR_ERR(stay);

	if (share->stays.nr > nr) {
		stay->first = access->clock;
		stay->dirtied = ULLONG_MAX;
		stay->mapping = access->mapping;
		stay->task = access->task;
	}
	stay->last = max(stay->last, access->clock);
	stay->met |= stay->task != access->task;

	if (stay->key.space == SHARE_SPACE_PRIVATE) {
		follow_ownership(stay, access);
	} else {
		stay->processes |= 1U << access->process % 32;
		stay->was_clean = true;
	}

	access->first_in_part = !(stay->parts & part);
	stay->parts |= part;
	access->touch.stay = stay - share__stay(share, 0);
	return 0;
}

/* A majority vote, which needs no list of the candidates. */
static void vote_for_ip(struct share_touch *touch, const struct pending *access)
{
	bool store = access->op == MEM_OP_STORE;

	if (touch->stores && !store)
		return;

	if (!touch->votes || (store && !touch->stores)) {
		touch->ip = access->ip;
		touch->code = access->code;
		touch->votes = 1;
	} else if (touch->ip != access->ip) {
		touch->votes--;
	} else if (touch->votes < USHRT_MAX) {
		touch->votes++;
	}
}

static int count(struct share *share, const struct pending *access)
{
	struct share_touch *touch;

	/* Most addresses never come again, so an index of them all would be a waste. */
	if (access->first_in_part)
		touch = mem_set__append(&share->touches, &access->touch);
	else
		touch = mem_set__findnew(&share->touches, &access->touch);
	if (IS_ERR(touch))
		return PTR_ERR(touch);
	if (touch->samples == UINT_MAX) {
		pr_err("One thread has more than %u samples at one address.\n", UINT_MAX);
		return -EOVERFLOW;
	}

	vote_for_ip(touch, access);
	touch->mapping = access->mapping;
	touch->samples++;
	touch->loads += access->op == MEM_OP_LOAD;
	touch->stores += access->op == MEM_OP_STORE;
	touch->hitm += access->hitm;
	touch->weight += access->weight;
	touch->weighted += !!access->weight;
	return 0;
}

static int work_off(struct share *share, u64 delay)
{
	struct share_backlog *backlog = share->backlog;
	int err = 0;

	while (!err && backlog->queued - backlog->placed > delay)
		err = place(share, &backlog->accesses[backlog->placed++ % BACKLOG]);
	while (!err && backlog->placed - backlog->counted > delay)
		err = count(share, &backlog->accesses[backlog->counted++ % BACKLOG]);
	return err;
}

static const struct pending *queued_before(const struct share_backlog *backlog, unsigned int nr)
{
	return &backlog->accesses[(backlog->queued - 1 - nr) % BACKLOG];
}

static int enqueue(struct share *share, const struct mem_access *access)
{
	struct pending *pending = &share->backlog->accesses[share->backlog->queued++ % BACKLOG];
	const struct pending *placed = queued_before(share->backlog, DELAY + 1);
	u64 offset = (access->paddr ?: access->vaddr) % SHARE_PAGE_SIZE;

	*pending = (struct pending){
		.stay		= stay_key(access),
		.touch.vaddr	= round_down(access->vaddr, SHARE_PAGE_SIZE) + offset,
		.touch.thread	= access->thread->id,
		.clock		= access->clock,
		.ip		= access->ip,
		.weight		= access->weight,
		.mapping	= access->mapping->id,
		.code		= mem_reader__code(share->reader, access)->id,
		.task		= access->thread->task,
		.process	= access->thread->process->id,
		.nr_forks	= access->thread->process->nr_forks,
		.op		= access->op,
		/* Arm has no HITM, and tells of a hit in a peer's cache instead. */
		.hitm		= (access->data_src.mem_snoop & PERF_MEM_SNOOP_HITM) ||
				  (access->data_src.mem_snoopx & PERF_MEM_SNOOPX_PEER),
		.makes_own	= makes_own(access),
	};
	/* These keys were stored a while ago, so that reading them does not stall. */
	mem_set__prefetch(&share->stays, &queued_before(share->backlog, 1)->stay);
	mem_set__prefetch_entry(&share->stays, &queued_before(share->backlog, DELAY / 2)->stay);
	if (!placed->first_in_part)
		mem_set__prefetch(&share->touches, &placed->touch);

	share->has_loads |= access->op == MEM_OP_LOAD;
	share->has_stores |= access->op == MEM_OP_STORE;
	share->has_hitm |= pending->hitm;
	share->has_weights |= !!access->weight;
	return work_off(share, DELAY - 1);
}

/* There are physical addresses after all, so the fallback is not needed. */
static void go_physical(struct share *share)
{
	struct share_backlog *backlog = share->backlog;

	for (int i = 0; i < MEM_REASON_MAX; i++)
		share->totals->excluded[i] += backlog->virtual[i];
	mem_set__exit(&share->stays);
	mem_set__exit(&share->touches);
	memset(backlog, 0, sizeof(*backlog));
	backlog->layout = perf_env__mem_layout(&mem_reader__session(share->reader)->header.env);
	share->physical = true;
}

static int take_access(const struct mem_access *access, void *priv)
{
	struct share *share = priv;
	struct share_backlog *backlog = share->backlog;

	if (access->paddr && !share->physical)
		go_physical(share);

	if (!share->physical) {
		backlog->virtual[access->no_paddr]++;
	} else if (!access->paddr) {
		share->totals->excluded[access->no_paddr]++;
		return 0;
	} else if (backlog->layout && mem_layout__is_zero_page(backlog->layout, access->paddr)) {
		share->totals->excluded[MEM_REASON_ZERO_PAGE]++;
		return 0;
	}
	return enqueue(share, access);
}

int share__collect(struct share *share)
{
	struct share_backlog backlog = {};
	int err;

	mem_set__init(&share->stays, sizeof(struct share_stay), sizeof(struct share_stay_key));
	mem_set__init(&share->touches, sizeof(struct share_touch), sizeof(struct share_touch_key));

	share->backlog = &backlog;
	err = mem_reader__run(share->reader, take_access, share) ?: work_off(share, 0);
	share->backlog = NULL;

	mem_set__seal(&share->stays);
	mem_set__seal(&share->touches);
	return err;
}
