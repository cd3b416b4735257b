// SPDX-License-Identifier: GPL-2.0
/* Notes which page is in which frame, as the accesses are read. */
#include <limits.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include "util/evsel.h"
#include "mem/read/stays.h"

/* So many accesses before its look-up, the entry of a stay is fetched. */
#define DELAY	(MEM_STAYS_BACKLOG / 2)

static bool is_objects_own(const struct mem_mapping *mapping)
{
	enum mem_object_kind kind = mapping->object->kind;

	/* A private mapping has the file's pages until it can be written. */
	return mapping->shared ||
	       (kind != MEM_OBJECT_ANON && kind != MEM_OBJECT_UNKNOWN && !mapping->was_writable);
}

static void set_stay_key(struct mem_stay_key *key, const struct mem_access *access)
{
	const struct mem_mapping *mapping = access->mapping;

	*key = (struct mem_stay_key){
		.frame		= access->paddr >> MEM_SMALL_SHIFT,
		.index		= access->vaddr >> MEM_SMALL_SHIFT,
		.space		= MEM_SPACE_PRIVATE,
		.process	= access->thread->process->id,
	};

	if (!access->vaddr) {
		key->space = MEM_SPACE_PHYSICAL;
		key->index = key->frame;
	} else if (mapping->object->kind == MEM_OBJECT_KERNEL) {
		key->space = MEM_SPACE_KERNEL;
	} else if (is_objects_own(mapping)) {
		key->space = MEM_SPACE_OBJECT;
		key->index = mem_mapping__offset(mapping, access->vaddr) >> MEM_SMALL_SHIFT;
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
static bool follow_ownership(struct mem_stay *stay, const struct mem_pending_stay *pending)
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

static struct mem_pending_stay *pending_at(struct mem_stays *stays, u32 number)
{
	return &stays->pending[number % MEM_STAYS_BACKLOG];
}

static int place_oldest(struct mem_stays *stays)
{
	const struct mem_pending_stay *pending = pending_at(stays, stays->placed);
	u32 nr = stays->all.nr;
	struct mem_stay *stay;
	bool own = false;

	stay = mem_set__findnew_hashed(&stays->all, &pending->stay, pending->hash);
	if (IS_ERR(stay))
		return PTR_ERR(stay);

	if (stays->all.nr > nr) {
		stay->first = pending->clock;
		stay->dirtied = ULLONG_MAX;
		stay->mapping = pending->mapping;
		stay->task = pending->task;
	}
	stay->last = max(stay->last, pending->clock);
	stay->met |= stay->task != pending->task;
	stay->confirmed |= !pending->in_doubt;

	if (pending->stay.space == MEM_SPACE_PRIVATE) {
		own = follow_ownership(stay, pending);
	} else {
		stay->processes |= 1U << pending->process % 32;
		stay->was_clean = true;
		/* A frame that was merely handed on doesn't come back to its first user. */
		if (pending->in_doubt && stay->key.frame && stay->task == pending->task)
			stay->confirmed |= !is_power_of_2(stay->processes);
	}
	stays->place(stays->priv, stays->placed++, stay - mem_stays__at(stays, 0), own);
	return 0;
}

static u32 hash_stay(struct mem_pending_stay *pending)
{
	pending->hash = mem_hash_key(&pending->stay, sizeof(pending->stay));
	return pending->hash;
}

int mem_stays__add(struct mem_stays *stays, const struct mem_access *access)
{
	struct mem_pending_stay *pending = pending_at(stays, stays->added++);

	set_stay_key(&pending->stay, access);
	pending->clock = access->clock;
	pending->mapping = access->mapping->id;
	pending->task = access->thread->task;
	pending->process = access->thread->process->id;
	pending->nr_forks = access->thread->process->nr_forks;
	pending->makes_own = makes_own(access);
	pending->in_doubt = access->mapping_in_doubt;
	stays->physical |= !!access->paddr;

	/* Hash the previous key: loading one whose members were just stored would stall. */
	mem_set__prefetch(&stays->all, hash_stay(pending_at(stays, stays->added - 2)));
	mem_set__prefetch_entry(&stays->all, pending_at(stays, stays->added - DELAY)->hash);
	return stays->added - stays->placed == MEM_STAYS_BACKLOG ? place_oldest(stays) : 0;
}

int mem_stays__flush(struct mem_stays *stays)
{
	int err = 0;

	/* The last access has no later one to hash it. */
	hash_stay(pending_at(stays, stays->added - 1));
	while (!err && stays->placed < stays->added)
		err = place_oldest(stays);
	mem_set__seal(&stays->all);
	return err;
}

void mem_stays__init(struct mem_stays *stays, struct mem_reader *reader, mem_place_fn place,
		     void *priv)
{
	*stays = (struct mem_stays){ .reader = reader, .place = place, .priv = priv };
	mem_set__init(&stays->all, sizeof(struct mem_stay), sizeof(struct mem_stay_key));
}

void mem_stays__exit(struct mem_stays *stays)
{
	mem_set__exit(&stays->all);
	mem_array__free(stays->identities);
}
