// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/mem/format/carrier.h"
#include "util/mem/format/heap-store.h"
#include "util/session.h"

struct stored_process {
	u32 id;
	u64 start, end;
	struct stored_process *same_pid;
	/* Objects wait here, by their time, until a sample is as late. */
	struct rb_root_cached unborn;
	/* Then they are here, by their address, until another takes their place. */
	struct rb_root placed;
};

static void *item_of(const struct mem_pool *pool, u64 number)
{
	return number < pool->nr ? pool->items[number] : NULL;
}

static struct stored_object *object_of(const struct rb_node *node)
{
	return node ? rb_entry(node, struct stored_object, node) : NULL;
}

static bool is_older(struct rb_node *a, const struct rb_node *b)
{
	return object_of(a)->born < object_of(b)->born;
}

static bool is_lower(struct rb_node *a, const struct rb_node *b)
{
	return object_of(a)->start < object_of(b)->start;
}

static int add_process(struct heap_store *store, const struct heap_entry_process *entry)
{
	struct stored_process *process = mem_pool__new(&store->processes, sizeof(*process));
	struct mem_kept *latest = mem_kept__findnew(&store->by_pid, entry->pid);

	if (!process || !latest)
		return -ENOMEM;
	process->start = entry->time;
	process->end = ULLONG_MAX;
	process->same_pid = latest->data;
	latest->data = process;
	return entry->pid > INT_MAX ? -EBADMSG : 0;
}

static int add_stack(struct heap_store *store, const u64 *ips, unsigned int nr)
{
	struct stored_stack *stack;

	stack = mem_pool__new(&store->stacks, sizeof(*stack) + nr * sizeof(*ips));
	if (!stack)
		return -ENOMEM;
	stack->nr = nr;
	memcpy(stack->ips, ips, nr * sizeof(*ips));
	return 0;
}

static int add_object(struct heap_store *store, const struct heap_entry_object *entry)
{
	struct stored_process *process = item_of(&store->processes, entry->process);
	struct stored_stack *stack = item_of(&store->stacks, entry->stack);
	struct stored_object *object;

	if (!process || (!stack && entry->stack != HEAP_NO_STACK) ||
	    entry->start + entry->size <= entry->start)
		return -EBADMSG;

	object = mem_pool__new(&store->objects, sizeof(*object));
	if (!object)
		return -ENOMEM;
	*object = (struct stored_object){
		.id		= object->id,
		.start		= entry->start,
		.size		= entry->size,
		.born		= entry->time,
		.died		= ULLONG_MAX,
		.lineage	= entry->lineage,
		.tid		= entry->tid,
		.stack		= stack,
	};
	rb_add_cached(&object->node, &process->unborn, is_older);
	return 0;
}

/* @end is NULL if there is nothing of that number. The earliest end counts. */
static int set_end(u64 *end, u64 time)
{
	if (!end)
		return -EBADMSG;
	*end = min(*end, time);
	return 0;
}

union entry {
	u64 words[HEAP_FORMAT_MAX_FRAMES];
	struct heap_entry_process process;
	struct heap_entry_object object;
	struct heap_entry_end end;
	struct heap_losses losses;
};

static int add_entry(void *priv, u32 kind, const u64 *words, u32 nr)
{
	const union entry *entry = (const void *)words;
	struct heap_store *store = priv;
	struct stored_process *process;
	struct stored_object *object;
	static const u8 sizes[] = {
		[HEAP_ENTRY_PROCESS]		= sizeof(entry->process),
		[HEAP_ENTRY_PROCESS_END]	= sizeof(entry->end),
		[HEAP_ENTRY_OBJECT]		= sizeof(entry->object),
		[HEAP_ENTRY_OBJECT_END]		= sizeof(entry->end),
		[HEAP_ENTRY_LOSSES]		= sizeof(entry->losses),
	};

	if (kind < ARRAY_SIZE(sizes) && nr * sizeof(u64) < sizes[kind])
		return -EBADMSG;

	switch (kind) {
	case HEAP_ENTRY_PROCESS:
		return add_process(store, &entry->process);
	case HEAP_ENTRY_PROCESS_END:
		process = item_of(&store->processes, entry->end.number);
		return set_end(process ? &process->end : NULL, entry->end.time);
	case HEAP_ENTRY_STACK:
		return add_stack(store, entry->words, min_t(u32, nr, HEAP_FORMAT_MAX_FRAMES));
	case HEAP_ENTRY_OBJECT:
		return add_object(store, &entry->object);
	case HEAP_ENTRY_OBJECT_END:
		object = item_of(&store->objects, entry->end.number);
		return set_end(object ? &object->died : NULL, entry->end.time);
	case HEAP_ENTRY_LOSSES:
		store->losses.messages += entry->losses.messages;
		store->losses.doubted += entry->losses.doubted;
		store->losses.late += entry->losses.late;
		return 0;
	default:
		return 0;
	}
}

static int add_record(struct heap_store *store, const union perf_event *event)
{
	int got;

	if (store->damaged)
		return 0;

	got = mem_carrier__read(event, HEAP_FORMAT_TAG, HEAP_FORMAT_VERSION, add_entry, store);
	store->recorded |= !!got;
	if (got == -EPROTO)
		pr_err("The heap objects need a newer perf. They are left out.\n");
	else if (got == -EBADMSG)
		pr_err("The recording's heap objects are damaged. From there on, they are left out.\n");
	else
		return min(got, 0);

	/* What can't be read may be the end of any object. */
	store->damaged = true;
	return 0;
}

int heap_store__process(struct heap_store *store, const union perf_event *event)
{
	return store->read_ahead ? 0 : add_record(store, event);
}

static int peek_at_record(struct perf_session *session, union perf_event *event, u64 offset,
			  void *store)
{
	u64 left = session->header.data_offset + session->header.data_size - offset;

	if (event->header.type == PERF_RECORD_AUXTRACE &&
	    (event->header.size < sizeof(event->auxtrace) || event->auxtrace.size > left))
		return -EBADMSG;

	return event->header.type == PERF_RECORD_EVENT_UPDATE ? add_record(store, event) : 0;
}

/* The samples of a trace or of a directory are not read in the order that they were written. */
int heap_store__read_ahead(struct heap_store *store, struct perf_session *session)
{
	const struct perf_header *header = &session->header;
	int err;

	if (perf_data__is_pipe(session->data) || !header->data_size ||
	    (!perf_header__has_feat(header, HEADER_AUXTRACE) &&
	     perf_data__is_single_file(session->data)))
		return 0;

	store->read_ahead = true;
	err = perf_session__peek_events(session, header->data_offset, header->data_size,
					peek_at_record, store);
	/* The session will come to any damage itself, and say so. */
	return err == -ENOMEM ? err : 0;
}

/* The last one that starts at or below @vaddr. */
static struct stored_object *placed_below(const struct stored_process *process, u64 vaddr)
{
	struct stored_object *found = NULL;

	for (struct rb_node *node = process->placed.rb_node; node; ) {
		if (object_of(node)->start <= vaddr) {
			found = object_of(node);
			node = node->rb_right;
		} else {
			node = node->rb_left;
		}
	}
	return found;
}

/* Of two that overlap, the older must have been freed, whether or not that was seen. */
static void place(struct stored_process *process, struct stored_object *object)
{
	struct stored_object *other;

	while ((other = placed_below(process, object->start + object->size - 1)) &&
	       other->start + other->size > object->start) {
		if (other->born > object->born)
			return;
		rb_erase(&other->node, &process->placed);
	}
	rb_add(&object->node, &process->placed, is_lower);
}

/* The latest that began before @time. */
static struct stored_process *find_process(const struct heap_store *store, s32 pid, u64 time)
{
	struct stored_process *process = mem_kept__data(&store->by_pid, pid), *found = NULL;

	for (; process; process = process->same_pid) {
		if (process->start < time && (!found || process->start > found->start))
			found = process;
	}
	return found && time < found->end ? found : NULL;
}

struct stored_object *heap_store__find(struct heap_store *store, s32 pid, u64 vaddr, u64 time)
{
	struct stored_process *process = store->damaged ? NULL : find_process(store, pid, time);
	struct stored_object *object;

	if (!process)
		return NULL;

	while ((object = object_of(rb_first_cached(&process->unborn))) && object->born < time) {
		rb_erase_cached(&object->node, &process->unborn);
		place(process, object);
	}

	object = placed_below(process, vaddr);
	if (!object || vaddr - object->start >= object->size)
		return NULL;
	return object->born < time && time < object->died ? object : NULL;
}

void heap_store__exit(struct heap_store *store)
{
	mem_pool__exit(&store->processes);
	mem_pool__exit(&store->stacks);
	mem_pool__exit(&store->objects);
	mem_set__exit(&store->by_pid);
	*store = (struct heap_store){};
}
