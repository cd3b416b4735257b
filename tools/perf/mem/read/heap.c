// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include "mem/read/heap.h"
#include "mem/resolve/heap-sites.h"

void mem_heap__exit(struct mem_heap *heap)
{
	heap_store__exit(&heap->store);
	mem_pool__exit(&heap->objects);
	mem_pool__exit(&heap->stacks);
	mem_set__exit(&heap->lineages);
}

static struct mem_mapping *file_at(struct mem_process *process, struct mem_mappings *mappings,
				   u64 ip)
{
	struct mem_mapping *code = mem_process__find(process, mappings, ip, false);

	return code && code->end ? code : NULL;
}

bool mem_heap__is_tracing(const struct mem_access *access, struct mem_mappings *mappings)
{
	struct mem_mapping *code = file_at(access->thread->process, mappings, access->ip);

	return code && heap_file__is_ours(code->object->path);
}

static struct mem_heap_stack *stack_of(struct mem_heap *heap, const struct stored_object *stored,
				       struct mem_process *process, struct mem_mappings *mappings)
{
	struct mem_heap_call calls[HEAP_FORMAT_MAX_FRAMES] = {};
	struct mem_heap_stack *stack = stored->stack ? stored->stack->priv : NULL;
	unsigned int nr = stored->stack ? stored->stack->nr : 0;

	for (unsigned int i = 0; i < nr; i++) {
		struct mem_mapping *code = file_at(process, mappings, stored->stack->ips[i] - 1);

		/* The library that made the call may since have given way to another. */
		calls[i].code = code && code->time <= stored->born ? code : NULL;
		calls[i].ip = stored->stack->ips[i] - 1;
	}
	if (stack && !memcmp(stack->calls, calls, nr * sizeof(*calls)))
		return stack;

	stack = mem_pool__new(&heap->stacks, sizeof(*stack) + nr * sizeof(*calls));
	if (!stack)
		return NULL;
	stack->nr = nr;
	memcpy(stack->calls, calls, nr * sizeof(*calls));
	if (stored->stack)
		stored->stack->priv = stack;
	return stack;
}

static int new_object(struct mem_heap *heap, struct stored_object *stored,
		      struct mem_process *process, struct mem_mappings *mappings)
{
	struct mem_heap_stack *stack = stack_of(heap, stored, process, mappings);
	struct mem_heap_object *object = mem_pool__new(&heap->objects, sizeof(*object));
	struct mem_kept *first = mem_kept__findnew(&heap->lineages, stored->lineage);

	if (!stack || !object || !first)
		return -ENOMEM;

	first->data = first->data ?: object;
	object->origin = ((struct mem_heap_object *)first->data)->id;
	object->start = stored->start;
	object->size = stored->size;
	object->time = stored->born;
	object->tid = stored->tid;
	object->process = process;
	object->stack = stack;
	stored->priv = object;
	return 0;
}

int mem_heap__find(struct mem_heap *heap, struct mem_access *access, struct mem_mappings *mappings)
{
	struct mem_process *process = access->thread->process;
	struct stored_object *stored;

	stored = heap_store__find(&heap->store, process->pid, access->vaddr, access->time);
	if (!stored)
		return 0;
	if (!stored->priv && new_object(heap, stored, process, mappings))
		return -ENOMEM;

	access->heap = stored->priv;
	heap->named++;
	return 0;
}

struct mem_heap_totals mem_heap__totals(const struct mem_heap *heap)
{
	return (struct mem_heap_totals){
		.recorded	= heap->store.recorded,
		.named		= heap->named,
		.doubted	= heap->store.losses.doubted + heap->store.losses.late,
		.missed		= heap->store.losses.messages,
	};
}
