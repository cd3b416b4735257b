// SPDX-License-Identifier: GPL-2.0
/* Sums accesses up as they are read. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include "util/evsel.h"
#include "util/mem/layout.h"
#include "util/session.h"
#include "mem/report/share/share.h"

/*
 * A look-up misses the cache twice, in the index and in the entry. An access
 * waits for this many later ones while each is fetched.
 */
#define DELAY		16
#define BACKLOG		(2 * DELAY)

struct pending {
	struct share_stay_key stay;
	struct share_access access;
	u64 clock;
	u32 hash;		/* of the key that is looked up next */
	u32 task, process, nr_forks;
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
		stay->first = pending->clock;
		stay->dirtied = ULLONG_MAX;
		stay->mapping = pending->access.mapping;
		stay->task = pending->task;
	}
	stay->last = max(stay->last, pending->clock);
	stay->met |= stay->task != pending->task;
	stay->confirmed |= !pending->in_doubt;

	if (pending->stay.space == SHARE_SPACE_PRIVATE) {
		own = follow_ownership(stay, pending);
	} else {
		stay->processes |= 1U << pending->process % 32;
		stay->was_clean = true;
		/* A frame that was merely handed on doesn't come back to its first user. */
		if (pending->in_doubt && stay->key.frame && stay->task == pending->task)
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
	return repeat ? queue_repeat(share, access) : 0;
}

static void hash_stay(struct pending *pending)
{
	pending->hash = mem_hash_key(&pending->stay, sizeof(pending->stay));
}

int share__finish(struct share *share)
{
	struct share_backlog *backlog = share->backlog;
	int err = 0;

	/* The last access has no later one to hash it. */
	hash_stay(&backlog->pending[(backlog->queued - 1) % BACKLOG]);
	while (!err && backlog->placed < backlog->queued)
		err = place_oldest(share);
	while (!err && backlog->counted < backlog->repeated)
		err = count_oldest(share);

	mem_set__seal(&share->stays);
	mem_set__seal(&share->touches);
	return err;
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

static int enqueue(struct share *share, const struct mem_access *access)
{
	struct share_backlog *backlog = share->backlog;
	struct pending *pending = &backlog->pending[backlog->queued++ % BACKLOG];
	u64 offset = (access->paddr ?: access->vaddr) % SHARE_PAGE_SIZE;
	const struct mem_thread *thread = access->thread;
	/* Arm has no HITM, and tells of a hit in a peer's cache instead. */
	bool hitm = (access->data_src.mem_snoop & PERF_MEM_SNOOP_HITM) |
		    (access->data_src.mem_snoopx & PERF_MEM_SNOOPX_PEER);

	set_stay_key(&pending->stay, access);
	pending->clock = access->clock;
	pending->task = thread->task;
	pending->process = thread->process->id;
	pending->nr_forks = thread->process->nr_forks;
	pending->makes_own = makes_own(access);
	pending->in_doubt = access->mapping_in_doubt;
	pending->access = (struct share_access){
		.key.vaddr	= round_down(access->vaddr, SHARE_PAGE_SIZE) + offset,
		.key.thread	= thread->id,
		.ip		= access->ip,
		.mapping	= access->mapping->id,
		.code		= mem_reader__code(share->reader, access)->id,
		.weight		= access->weight,
		.op		= access->op,
		.hitm		= hitm,
	};
	prefetch_stays(share);

	share->has_loads |= access->op == MEM_OP_LOAD;
	share->has_stores |= access->op == MEM_OP_STORE;
	share->has_hitm |= hitm;
	share->has_weights |= !!access->weight;
	return backlog->queued - backlog->placed == BACKLOG ? place_oldest(share) : 0;
}

/* There are physical addresses after all, so the fallback is not needed. */
static void go_physical(struct share *share)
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
}

int share__add(const struct mem_access *access, void *priv)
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

int share__start(struct share *share)
{
	mem_set__init(&share->stays, sizeof(struct share_stay), sizeof(struct share_stay_key));
	mem_set__init(&share->touches, sizeof(struct share_touch), sizeof(struct share_touch_key));
	mem_set__init(&share->firsts, sizeof(struct share_access), sizeof(struct share_touch_key));

	share->backlog = calloc(1, sizeof(*share->backlog));
	return share->backlog ? 0 : -ENOMEM;
}
