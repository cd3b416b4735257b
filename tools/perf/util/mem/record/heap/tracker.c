// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/mem/record/heap/tracker.h"

/* These hold perf record to about 1.2 GB, and 200 MB for each program. */
#define MAX_LIVE_BLOCKS		(10 * 1000 * 1000)
#define MAX_STACKS		(1000 * 1000)
/* A child that has not spoken by then was never born. */
#define MAX_FORK_TIME		(60 * NSEC_PER_SEC)

struct heap_stack {
	u64 hash, serial;
	unsigned int nr;
	u64 pcs[];
};

/* Shared by the images that fork() relates: a child does not repeat what its parent sent. */
struct heap_stacks {
	struct hashmap by_hash;
	unsigned int users;
};

struct heap_image {
	struct list_head node;
	u32 id;
	s32 pid;			/* 0 until a forked child has spoken */
	u64 start, end;
	u64 forked;
	u64 serial;
	struct live_blocks blocks;
	struct heap_stacks *stacks;
};

static size_t hash_key(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool same_key(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static struct heap_stack *find_stack(const struct heap_image *image, u64 hash)
{
	struct heap_stack *stack;

	if (!hashmap__find(&image->stacks->by_hash, hash, &stack))
		return NULL;
	return stack->hash == hash ? stack : NULL;
}

static void add_stack(struct heap_image *image, const struct heap_message *message)
{
	unsigned int nr = message->nr_args - 1;
	struct heap_stack *stack;

	if (find_stack(image, message->args[0]) ||
	    hashmap__size(&image->stacks->by_hash) >= MAX_STACKS)
		return;

	stack = zalloc(sizeof(*stack) + nr * sizeof(*stack->pcs));
	if (!stack)
		return;
	stack->hash = message->args[0];
	stack->nr = nr;
	memcpy(stack->pcs, message->args + 1, nr * sizeof(*stack->pcs));
	if (hashmap__add(&image->stacks->by_hash, stack->hash, stack))
		free(stack);
}

static void put_stacks(struct heap_stacks *stacks)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!stacks || --stacks->users)
		return;

	hashmap__for_each_entry((&stacks->by_hash), entry, bucket)
		free(entry->pvalue);
	hashmap__clear(&stacks->by_hash);
	free(stacks);
}

static struct heap_image *find_image(struct heap_tracker *tracker, u32 id)
{
	if (!tracker->recent || tracker->recent->id != id) {
		if (!hashmap__find(&tracker->by_id, id, &tracker->recent))
			return NULL;
	}
	return tracker->recent;
}

static struct heap_image *new_image(struct heap_tracker *tracker, u32 id, struct heap_image *parent)
{
	struct heap_image *image = zalloc(sizeof(*image));

	if (!image)
		return NULL;

	image->stacks = parent ? parent->stacks : zalloc(sizeof(*image->stacks));
	if (image->stacks && !image->stacks->users++)
		hashmap__init(&image->stacks->by_hash, hash_key, same_key, NULL);
	if (!image->stacks || hashmap__add(&tracker->by_id, id, image)) {
		put_stacks(image->stacks);
		free(image);
		return NULL;
	}
	image->id = id;
	image->end = ULLONG_MAX;
	list_add_tail(&image->node, &tracker->images);
	return image;
}

static int list_by_pid(struct heap_tracker *tracker, struct heap_image *image)
{
	return hashmap__append(&tracker->by_pid, image->pid, image);
}

/* The map can only delete by key, so the other images of the pid have to be put back. */
static void unlist_by_pid(struct heap_tracker *tracker, struct heap_image *image)
{
	struct heap_image *other;

	if (hashmap__delete(&tracker->by_pid, image->pid, NULL, &other) && other != image) {
		unlist_by_pid(tracker, image);
		list_by_pid(tracker, other);
	}
}

static void delete_image(struct heap_tracker *tracker, struct heap_image *image)
{
	tracker->recent = NULL;
	tracker->nr_live -= image->blocks.nr;
	hashmap__delete(&tracker->by_id, image->id, NULL, NULL);
	unlist_by_pid(tracker, image);
	list_del(&image->node);
	live_blocks__exit(&image->blocks);
	put_stacks(image->stacks);
	free(image);
}

/* @kind is that of the entry with @serial. The kind of its end is the next one. */
static void write_end(struct heap_writer *writer, enum heap_entry_kind kind, u64 serial, u64 time)
{
	struct heap_entry_end end = { heap_writer__number(writer, kind, serial), time };

	if (heap_writer__has(writer, kind, serial) && time != ULLONG_MAX)
		heap_writer__add(writer, kind + 1, &end, sizeof(end));
}

static void end_image(struct heap_tracker *tracker, struct heap_image *image, u64 time)
{
	if (time < image->end) {
		image->end = time;
		write_end(&tracker->writer, HEAP_ENTRY_PROCESS, image->serial, time);
		heap_rings__release(&tracker->rings, image->id);
	}
}

void heap_tracker__pid_replaced(struct heap_tracker *tracker, s32 pid, u64 time)
{
	struct hashmap_entry *entry;

	hashmap__for_each_key_entry((&tracker->by_pid), entry, pid) {
		struct heap_image *image = entry->pvalue;

		if (image->start < time)
			end_image(tracker, image, time);
	}
}

static void start_image(struct heap_tracker *tracker, const struct heap_message *message)
{
	struct heap_image *image = find_image(tracker, message->image) ?:
				   new_image(tracker, message->image, NULL);
	s32 pid = message->args[0];

	if (!image || image->pid || pid <= 0)
		return;

	heap_tracker__pid_replaced(tracker, pid, message->time);
	image->pid = pid;
	image->start = message->time;
	list_by_pid(tracker, image);
	if (message->args[1] & HEAP_START_EXEC)
		heap_execs__loaded(&tracker->execs, pid, message->time,
				   message->args[1] & HEAP_START_OWN_MALLOC);
}

/* The samples that were checked before this stand. */
static void doubt(struct heap_tracker *tracker, struct heap_block *block)
{
	if (!block->doubted)
		write_end(&tracker->writer, HEAP_ENTRY_OBJECT, block->serial,
			  block->last_sampled + 1);
	block->doubted = true;
}

static bool is_sure(struct heap_tracker *tracker, const struct heap_image *image,
		    const struct heap_block *block)
{
	return !block->doubted &&
	       !heap_rings__missed_free(&tracker->rings, image->id, block->start, block->born);
}

static bool remove_block(struct heap_tracker *tracker, struct heap_image *image, u64 start,
			 struct heap_block *block)
{
	bool found = live_blocks__remove(&image->blocks, start, block);

	tracker->nr_live -= found;
	return found;
}

static void add_block(struct heap_tracker *tracker, struct heap_image *image,
		      const struct heap_block *block)
{
	struct heap_block stale;

	if (remove_block(tracker, image, block->start, &stale))
		doubt(tracker, &stale);

	if (tracker->nr_live < MAX_LIVE_BLOCKS && live_blocks__add(&image->blocks, block))
		tracker->nr_live++;
	else
		tracker->nr_untracked++;
}

static bool free_block(struct heap_tracker *tracker, struct heap_image *image, u64 start, u64 time)
{
	struct heap_block block;

	if (!remove_block(tracker, image, start, &block))
		return false;

	if (!is_sure(tracker, image, &block))
		doubt(tracker, &block);
	else if (block.serial)
		write_end(&tracker->writer, HEAP_ENTRY_OBJECT, block.serial, time);
	freed_blocks__add(&tracker->freed, image->id, &block, time);
	return true;
}

static u64 *resizing(struct heap_tracker *tracker, const struct heap_image *image, u64 start)
{
	return &tracker->resizing[heap_hash(start + image->id) >> (64 - HEAP_RESIZING_BITS)];
}

/* Makes @block the continuation of the one that was at @old_start, if that is known. */
static void continue_block(struct heap_tracker *tracker, struct heap_image *image,
			   struct heap_block *block, u64 old_start)
{
	u64 *number = resizing(tracker, image, old_start);
	const struct freed_block *old = freed_blocks__get(&tracker->freed, *number);

	if (!old || old->image != image->id || old->block.start != old_start || old->block.doubted)
		return;

	block->lineage = old->block.lineage;
	block->stack = old->block.stack;
	block->tid = old->block.tid;
	block->size = block->size ?: old->block.size;
	*number = 0;
}

static void allocate(struct heap_tracker *tracker, struct heap_image *image,
		     const struct heap_message *message)
{
	struct heap_block block = {
		.start		= message->args[0],
		.size		= message->args[1],
		.stack		= message->args[2],
		.tid		= message->args[3],
		.born		= message->time,
		.lineage	= ++tracker->nr_lineages,
	};

	if (message->kind == HEAP_MESSAGE_RESIZED)
		continue_block(tracker, image, &block, message->args[4]);
	if (block.start + block.size >= block.start)
		add_block(tracker, image, &block);
}

struct inheritance {
	struct heap_tracker *tracker;
	struct heap_image *parent, *child;
};

static void inherit_block(const struct heap_block *block, void *priv)
{
	struct inheritance *from = priv;
	struct heap_block copy = *block;

	copy.doubted = !is_sure(from->tracker, from->parent, block);
	copy.lineage = ++from->tracker->nr_lineages;
	copy.serial = 0;
	copy.last_sampled = 0;
	add_block(from->tracker, from->child, &copy);
}

static void begin_fork(struct heap_tracker *tracker, struct heap_image *parent,
		       const struct heap_message *message)
{
	struct inheritance from = { tracker, parent, new_image(tracker, message->args[0], parent) };

	if (from.child) {
		from.child->forked = message->time;
		live_blocks__for_each(&parent->blocks, inherit_block, &from);
	}
}

/* What other threads freed during the fork, the child may or may not have. */
static void finish_fork(struct heap_tracker *tracker, struct heap_image *parent, u32 child_id)
{
	struct heap_image *child = find_image(tracker, child_id);
	const struct freed_block *freed;

	for (u64 number = tracker->freed.nr;
	     child && (freed = freed_blocks__get(&tracker->freed, number)) &&
	     freed->died >= child->forked; number--) {
		struct heap_block *copy = live_blocks__at(&child->blocks, freed->block.start);

		if (freed->image == parent->id && copy && copy->born == freed->block.born)
			doubt(tracker, copy);
	}
}

static void apply(const struct heap_message *message, void *priv)
{
	static const u8 min_args[] = {
		[HEAP_MESSAGE_FORKING] = 1, [HEAP_MESSAGE_START] = 2, [HEAP_MESSAGE_STACK] = 2,
		[HEAP_MESSAGE_ALLOC] = 4, [HEAP_MESSAGE_RESIZED] = 5, [HEAP_MESSAGE_FORKED] = 1,
		[HEAP_MESSAGE_RESIZING] = 1, [HEAP_MESSAGE_FREE] = 1,
	};
	struct heap_tracker *tracker = priv;
	struct heap_image *image;

	if (message->kind >= ARRAY_SIZE(min_args) || message->nr_args < min_args[message->kind]) {
		tracker->rings.damaged = true;
		return;
	}
	if (message->kind == HEAP_MESSAGE_START)
		start_image(tracker, message);

	image = find_image(tracker, message->image);
	if (!image)
		return;

	switch (message->kind) {
	case HEAP_MESSAGE_ALLOC:
	case HEAP_MESSAGE_RESIZED:
		allocate(tracker, image, message);
		break;
	case HEAP_MESSAGE_FREE:
		free_block(tracker, image, message->args[0], message->time);
		break;
	case HEAP_MESSAGE_RESIZING:
		*resizing(tracker, image, message->args[0]) =
			free_block(tracker, image, message->args[0], message->time) ?
			tracker->freed.nr : 0;
		break;
	case HEAP_MESSAGE_STACK:
		add_stack(image, message);
		break;
	case HEAP_MESSAGE_FORKING:
		begin_fork(tracker, image, message);
		break;
	case HEAP_MESSAGE_FORKED:
		finish_fork(tracker, image, message->args[0]);
		break;
	default:
		break;
	}
}

u64 heap_tracker__catch_up(struct heap_tracker *tracker)
{
	return heap_rings__drain(&tracker->rings, apply, tracker);
}

static u64 write_process(struct heap_writer *writer, struct heap_image *image)
{
	struct heap_entry_process process = { image->pid, image->start };

	if (!heap_writer__has(writer, HEAP_ENTRY_PROCESS, image->serial)) {
		image->serial = heap_writer__add(writer, HEAP_ENTRY_PROCESS, &process,
						 sizeof(process));
		write_end(writer, HEAP_ENTRY_PROCESS, image->serial, image->end);
	}
	return heap_writer__number(writer, HEAP_ENTRY_PROCESS, image->serial);
}

static u64 write_stack(struct heap_writer *writer, struct heap_stack *stack)
{
	if (!stack)
		return HEAP_NO_STACK;

	if (!heap_writer__has(writer, HEAP_ENTRY_STACK, stack->serial))
		stack->serial = heap_writer__add(writer, HEAP_ENTRY_STACK, stack->pcs,
						 stack->nr * sizeof(*stack->pcs));
	return heap_writer__number(writer, HEAP_ENTRY_STACK, stack->serial);
}

static void write_block(struct heap_writer *writer, struct heap_image *image,
			struct heap_block *block, u64 died)
{
	struct heap_entry_object object = {
		.process	= write_process(writer, image),
		.stack		= write_stack(writer, find_stack(image, block->stack)),
		.start		= block->start,
		.size		= block->size,
		.time		= block->born,
		.tid		= block->tid,
		.lineage	= block->lineage,
	};

	block->serial = heap_writer__add(writer, HEAP_ENTRY_OBJECT, &object, sizeof(object));
	write_end(writer, HEAP_ENTRY_OBJECT, block->serial, died);
}

static void sample_image(struct heap_tracker *tracker, struct heap_image *image, u64 address,
			 u64 time)
{
	struct heap_block *block;
	struct freed_block *freed;

	if (time <= image->start || time >= image->end)
		return;

	freed = freed_blocks__find(&tracker->freed, image->id, address, time);
	block = live_blocks__find(&image->blocks, address, time);
	if (block && freed && block->born > freed->block.born)
		freed = NULL;
	if (freed)
		block = &freed->block;
	else if (block && !is_sure(tracker, image, block))
		doubt(tracker, block);

	if (!block) {
		tracker->losses.late += time < tracker->freed.forgotten;
	} else if (block->doubted) {
		tracker->losses.doubted += time > block->last_sampled;
	} else {
		block->last_sampled = max(block->last_sampled, time);
		if (!heap_writer__has(&tracker->writer, HEAP_ENTRY_OBJECT, block->serial))
			write_block(&tracker->writer, image, block,
				    freed ? freed->died : ULLONG_MAX);
	}
}

void heap_tracker__sample(struct heap_tracker *tracker, s32 pid, u64 address, u64 time)
{
	struct hashmap_entry *entry;
	struct heap_image *image;

	if (pid != HEAP_ANY_PID) {
		hashmap__for_each_key_entry((&tracker->by_pid), entry, pid)
			sample_image(tracker, entry->pvalue, address, time);
		return;
	}
	list_for_each_entry(image, &tracker->images, node) {
		if (image->pid)
			sample_image(tracker, image, address, time);
	}
}

void heap_tracker__sweep(struct heap_tracker *tracker, u64 samples_seen)
{
	struct heap_image *image, *next;

	list_for_each_entry_safe(image, next, &tracker->images, node) {
		if (image->end < samples_seen ||
		    (!image->pid && image->forked + MAX_FORK_TIME < samples_seen))
			delete_image(tracker, image);
		else if (image->pid && image->end == ULLONG_MAX &&
			 kill(image->pid, 0) && errno == ESRCH)
			end_image(tracker, image, heap_rings__now(&tracker->rings));
	}
}

void heap_tracker__write_losses(struct heap_tracker *tracker)
{
	struct heap_losses *all = &tracker->losses, *written = &tracker->written_losses, more;

	all->messages = heap_rings__nr_dropped(&tracker->rings) + tracker->nr_untracked;
	more.messages = all->messages - written->messages;
	more.doubted = all->doubted - written->doubted;
	more.late = all->late - written->late;
	if (more.messages || more.doubted || more.late)
		heap_writer__add(&tracker->writer, HEAP_ENTRY_LOSSES, &more, sizeof(more));
	*written = *all;
}

int heap_tracker__init(struct heap_tracker *tracker, int clock)
{
	INIT_LIST_HEAD(&tracker->images);
	hashmap__init(&tracker->by_id, hash_key, same_key, NULL);
	hashmap__init(&tracker->by_pid, hash_key, same_key, NULL);
	return strbuf_init(&tracker->writer.carrier.records, 0) ?:
	       freed_blocks__init(&tracker->freed) ?:
	       heap_rings__open(&tracker->rings, clock);
}

void heap_tracker__exit(struct heap_tracker *tracker)
{
	struct heap_image *image, *next;

	heap_rings__close(&tracker->rings);
	list_for_each_entry_safe(image, next, &tracker->images, node)
		delete_image(tracker, image);
	hashmap__clear(&tracker->by_id);
	hashmap__clear(&tracker->by_pid);
	freed_blocks__exit(&tracker->freed);
	heap_execs__exit(&tracker->execs);
	strbuf_release(&tracker->writer.carrier.records);
}
