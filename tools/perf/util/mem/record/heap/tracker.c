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

/* This holds perf record to about 200 MB for each program. */
#define MAX_STACKS		(1000 * 1000)
/* A child that has not spoken by then was never born. */
#define MAX_FORK_TIME		(60 * NSEC_PER_SEC)
/* How much earlier than it should a CPU may read its counter. */
#define MAX_EARLY_NS		NSEC_PER_USEC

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

/* A live block that is in the file */
struct written_block {
	u64 serial;
	u64 born, last_sampled;
};

struct heap_image {
	struct list_head node;
	u32 id, family;
	s32 pid;			/* 0 until a forked child has spoken */
	u64 start, end;
	u64 forked;
	u64 serial;
	struct live_blocks blocks;
	struct hashmap written;		/* by their start */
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
	unsigned int nr = HEAP_HEAD_NR_ARGS(message->head) - 1;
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

static void free_values(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

static void put_stacks(struct heap_stacks *stacks)
{
	if (stacks && !--stacks->users) {
		free_values(&stacks->by_hash);
		free(stacks);
	}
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
	image->family = parent ? parent->family : id;
	image->end = ULLONG_MAX;
	live_blocks__init(&image->blocks, &tracker->pool);
	hashmap__init(&image->written, hash_key, same_key, NULL);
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
	hashmap__delete(&tracker->by_id, image->id, NULL, NULL);
	unlist_by_pid(tracker, image);
	list_del(&image->node);
	live_blocks__exit(&image->blocks);
	free_values(&image->written);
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
	u32 id = HEAP_HEAD_IMAGE(message->head);
	struct heap_image *image = find_image(tracker, id) ?: new_image(tracker, id, NULL);
	s32 pid = message->args[0];

	if (!image || image->pid || pid <= 0)
		return;

	heap_tracker__pid_replaced(tracker, pid, message->time);
	image->pid = pid;
	image->start = message->time;
	list_by_pid(tracker, image);
	heap_execs__told(&tracker->execs, pid, message->time, message->args[1]);
}

static bool is_sure(struct heap_tracker *tracker, const struct heap_image *image,
		    const struct heap_block *block)
{
	return !heap_rings__missed_free(&tracker->rings, image->family, block->start, block->born);
}

/*
 * Ends the block at @start in the file, and returns whether it is there. With no
 * @time we don't know when it was freed, but the samples that were checked stand.
 */
static bool end_written(struct heap_tracker *tracker, struct heap_image *image, u64 start, u64 time)
{
	struct written_block *written;

	if (!hashmap__delete(&image->written, start, NULL, &written))
		return false;
	write_end(&tracker->writer, HEAP_ENTRY_OBJECT, written->serial,
		  time ?: written->last_sampled + 1);
	free(written);
	return true;
}

static struct lone_free *lone_free_of(struct heap_tracker *tracker, u64 start)
{
	return &tracker->lone_frees[heap_hash(start) >> (64 - HEAP_LONE_FREE_BITS)];
}

static __always_inline bool free_block(struct heap_tracker *tracker, struct heap_image *image,
				       const struct heap_message *message)
{
	u64 start = message->args[0];
	const struct heap_block *live = live_blocks__remove(&image->blocks, start);
	struct heap_block *block;

	if (unlikely(!live)) {
		*lone_free_of(tracker, start) = (struct lone_free){
			start, message->time, message->ring
		};
		tracker->last_lone_free = message->time;
		return false;
	}

	block = freed_blocks__add(&tracker->freed, image->id, live, message->time);
	block->doubted = !is_sure(tracker, image, live);
	if (unlikely(live->written))
		block->written = end_written(tracker, image, live->start,
					     block->doubted ? 0 : message->time);
	return true;
}

/* A free on another CPU may have a stamp from just before that of its own allocation. */
static bool is_freed_already(struct heap_tracker *tracker, const struct heap_message *message)
{
	struct lone_free *lone;

	if (likely(message->time > tracker->last_lone_free + MAX_EARLY_NS))
		return false;

	lone = lone_free_of(tracker, message->args[0]);
	if (lone->start != message->args[0] || lone->ring == message->ring ||
	    message->time > lone->time + MAX_EARLY_NS)
		return false;
	lone->start = 0;
	return true;
}

static __always_inline struct heap_block *allocate(struct heap_tracker *tracker,
						   struct heap_image *image,
						   const struct heap_message *message)
{
	u64 start = message->args[0], size = message->args[1];
	struct heap_block *block;
	bool is_new;

	if (start + size < start || is_freed_already(tracker, message))
		return NULL;

	block = live_blocks__place(&image->blocks, start, &is_new);
	if (unlikely(!block)) {
		tracker->nr_untracked++;
		return NULL;
	}
	if (unlikely(!is_new))
		end_written(tracker, image, block->start, 0);

	*block = (struct heap_block){
		.start		= start,
		.size		= size,
		.born		= message->time,
		.stack		= message->args[2],
		.lineage	= ++tracker->nr_lineages,
		.tid		= HEAP_HEAD_TID(message->head),
	};
	return block;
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

	if (!block || !old || old->image != image->id || old->block.start != old_start ||
	    old->block.doubted)
		return;

	block->lineage = old->block.lineage;
	block->stack = old->block.stack;
	block->tid = old->block.tid;
	block->size = block->size ?: old->block.size;
	*number = 0;
}

static void begin_fork(struct heap_tracker *tracker, struct heap_image *parent,
		       const struct heap_message *message)
{
	struct heap_image *child = new_image(tracker, message->args[0], parent);

	if (child) {
		child->forked = message->time;
		live_blocks__inherit(&child->blocks, &parent->blocks);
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
		const struct heap_block *block = &freed->block, *copy;

		if (freed->image != parent->id || block->born > child->forked)
			continue;
		copy = live_blocks__below(&child->blocks, block->start);
		if (copy && copy->start == block->start && copy->born == block->born) {
			end_written(tracker, child, block->start, 0);
			live_blocks__remove(&child->blocks, block->start);
		}
	}
}

static noinline void apply_rare(struct heap_tracker *tracker, struct heap_image *image,
				const struct heap_message *message)
{
	switch (HEAP_HEAD_KIND(message->head)) {
	case HEAP_MESSAGE_RESIZING:
		*resizing(tracker, image, message->args[0]) =
			free_block(tracker, image, message) ? tracker->freed.nr : 0;
		break;
	case HEAP_MESSAGE_RESIZED:
		continue_block(tracker, image, allocate(tracker, image, message), message->args[3]);
		break;
	case HEAP_MESSAGE_STACK:
		if (HEAP_HEAD_NR_ARGS(message->head))
			add_stack(image, message);
		break;
	case HEAP_MESSAGE_FORKING:
		begin_fork(tracker, image, message);
		break;
	case HEAP_MESSAGE_FORKED:
		finish_fork(tracker, image, message->args[0]);
		break;
	case HEAP_MESSAGE_STOP:
		end_image(tracker, image, message->time);
		heap_execs__told(&tracker->execs, image->pid, message->time, message->args[0]);
		break;
	case HEAP_MESSAGE_START:
		break;
	default:
		heap_rings__give_up(&tracker->rings);
	}
}

/* A message that is too short gets the words after it, which are still in the ring. */
static void apply(const struct heap_message *messages, unsigned int nr, void *priv)
{
	struct heap_tracker *tracker = priv;

	for (unsigned int i = 0; i < nr && tracker->recent; i++) {
		if (HEAP_HEAD_KIND(messages[i].head) == HEAP_MESSAGE_FREE)
			live_blocks__prefetch(&tracker->recent->blocks, messages[i].args[0]);
	}

	for (const struct heap_message *message = messages; message < messages + nr; message++) {
		unsigned int kind = HEAP_HEAD_KIND(message->head);
		struct heap_image *image;

		if (unlikely(kind == HEAP_MESSAGE_START))
			start_image(tracker, message);

		image = find_image(tracker, HEAP_HEAD_IMAGE(message->head));
		if (!image)
			continue;
		if (kind == HEAP_MESSAGE_ALLOC)
			allocate(tracker, image, message);
		else if (kind == HEAP_MESSAGE_FREE)
			free_block(tracker, image, message);
		else
			apply_rare(tracker, image, message);
	}
	if (tracker->pool.failed) {
		heap_rings__give_up(&tracker->rings);
		tracker->writer.carrier.err = -ENOMEM;
	}
}

u64 heap_tracker__catch_up(struct heap_tracker *tracker)
{
	u64 nr = heap_rings__drain(&tracker->rings, apply, tracker);

	tracker->caught_up = tracker->rings.clock.latest.time;
	return nr;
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

/* Returns its serial. */
static u64 write_block(struct heap_writer *writer, struct heap_image *image,
		       struct heap_block *block)
{
	struct heap_entry_object object = {
		.process	= write_process(writer, image),
		.stack		= write_stack(writer, find_stack(image, block->stack)),
		.start		= block->start,
		.size		= block->size,
		.time		= block->born,
		.tid		= block->tid,
		/* A child's copy is an object of its own. */
		.lineage	= block->lineage ^ heap_hash(image->id),
	};

	block->written = true;
	return heap_writer__add(writer, HEAP_ENTRY_OBJECT, &object, sizeof(object));
}

static void sample_live(struct heap_tracker *tracker, struct heap_image *image,
			struct heap_block *block, u64 time)
{
	struct written_block *written;

	if (!hashmap__find(&image->written, block->start, &written)) {
		written = zalloc(sizeof(*written));
		if (!written || hashmap__add(&image->written, block->start, written)) {
			free(written);
			tracker->writer.carrier.err = -ENOMEM;
			return;
		}
		written->born = block->born;
		written->serial = write_block(&tracker->writer, image, block);
	}
	written->last_sampled = max(written->last_sampled, time);
}

static void sample_image(struct heap_tracker *tracker, struct heap_image *image, u64 address,
			 u64 time)
{
	struct heap_writer *writer = &tracker->writer;
	struct freed_block *freed;
	struct heap_block *live;

	if (time <= image->start || time >= image->end)
		return;

	live = live_blocks__below(&image->blocks, address);
	if (live && !heap_block__holds(live, address, time))
		live = NULL;
	if (live && is_sure(tracker, image, live)) {
		sample_live(tracker, image, live, time);
		return;
	}

	freed = freed_blocks__find(&tracker->freed, image->id, address, time);
	if (freed ? freed->block.doubted : !!live)
		tracker->losses.doubted++;
	else if (!freed)
		tracker->losses.late += freed_blocks__forgot(&tracker->freed, time);
	else if (!freed->block.written)
		write_end(writer, HEAP_ENTRY_OBJECT, write_block(writer, image, &freed->block),
			  freed->died);
}

/* The reports would give them the samples of whatever has taken their place. */
static void end_doubted(struct heap_tracker *tracker, struct heap_image *image)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	hashmap__for_each_entry_safe((&image->written), entry, next, bucket) {
		const struct written_block *written = entry->pvalue;

		if (heap_rings__missed_free(&tracker->rings, image->family, entry->key,
					    written->born))
			end_written(tracker, image, entry->key, 0);
	}
}

void heap_tracker__sample(struct heap_tracker *tracker, s32 pid, u64 address, u64 time)
{
	struct hashmap_entry *entry;
	struct heap_image *image;

	if (tracker->losses_checked != tracker->rings.last_loss) {
		tracker->losses_checked = tracker->rings.last_loss;
		list_for_each_entry(image, &tracker->images, node)
			end_doubted(tracker, image);
	}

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
			end_image(tracker, image, heap_clock__read(&tracker->rings.clock));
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

void heap_tracker__start_file(struct heap_tracker *tracker)
{
	struct freed_block *freed;
	struct heap_image *image;

	heap_writer__start_file(&tracker->writer);
	list_for_each_entry(image, &tracker->images, node)
		free_values(&image->written);
	for (u64 number = tracker->freed.nr;
	     (freed = freed_blocks__get(&tracker->freed, number)); number--)
		freed->block.written = false;
}

int heap_tracker__init(struct heap_tracker *tracker, int sample_clock, int stamp_clock)
{
	heap_clock__init(&tracker->rings.clock, sample_clock, stamp_clock);
	INIT_LIST_HEAD(&tracker->images);
	hashmap__init(&tracker->by_id, hash_key, same_key, NULL);
	hashmap__init(&tracker->by_pid, hash_key, same_key, NULL);
	return strbuf_init(&tracker->writer.carrier.records, 0) ?:
	       freed_blocks__init(&tracker->freed) ?:
	       heap_rings__open(&tracker->rings);
}

void heap_tracker__exit(struct heap_tracker *tracker)
{
	struct heap_image *image, *next;

	heap_rings__close(&tracker->rings);
	list_for_each_entry_safe(image, next, &tracker->images, node)
		delete_image(tracker, image);
	hashmap__clear(&tracker->by_id);
	hashmap__clear(&tracker->by_pid);
	live_pool__exit(&tracker->pool);
	freed_blocks__exit(&tracker->freed);
	heap_execs__exit(&tracker->execs);
	strbuf_release(&tracker->writer.carrier.records);
}
