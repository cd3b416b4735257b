// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/sizes.h>
#include "mem/read/ranges.h"
#include "mem/read/uses.h"

#define MAX_GUARD_SIZE	SZ_64K
#define USUAL_STACK	SZ_8M
/* glibc reserves this much, or twice as much so as to align it. */
#define ARENA_SIZE	SZ_64M

void mem_use__set(struct mem_mapping *mapping, enum mem_use use)
{
	static const char * const labels[] = {
		[MEM_USE_THREAD_STACK]	= "[thread stack]",
		[MEM_USE_MALLOC_ARENA]	= "[malloc arena]",
		[MEM_USE_REMAPPED]	= "[remapped]",
	};

	mapping->use = use;
	mapping->label = labels[use];
}

static bool is_nameless(const struct mem_mapping *mapping)
{
	return mapping->object->kind == MEM_OBJECT_ANON && mapping->object->path[0] != '[';
}

static bool is_reserve(const struct mem_mapping *mapping)
{
	return is_nameless(mapping) && mapping->prot == PROT_NONE;
}

static bool is_in_use(const struct mem_mapping *mapping)
{
	return is_nameless(mapping) && (mapping->prot & PROT_WRITE);
}

/* The JVM and Go also open up an aligned reserve, but in rounder steps. */
static bool has_arena_shape(const struct mem_mapping *mapping)
{
	return !(mapping->start % ARENA_SIZE) && mapping->end % SZ_64K &&
	       mapping->end - mapping->start < ARENA_SIZE;
}

static bool is_arena(const struct mem_mapping *used, const struct mem_mapping *reserve)
{
	return has_arena_shape(used) && is_reserve(reserve) &&
	       reserve->end >= used->start + ARENA_SIZE &&
	       reserve->end - reserve->start <= 2 * ARENA_SIZE;
}

static bool has_guard(const struct mem_mapping *mapping)
{
	const struct mem_range *below = mem_ranges__below(mapping->process->ranges, mapping->start);

	return below && below->end >= mapping->start && is_reserve(below->mapping) &&
	       mapping->start - below->start <= MAX_GUARD_SIZE;
}

/* The loader maps .bss right after a binary's data. /proc shows any neighbour in that way. */
static bool is_bss(const struct mem_mapping *mapping, const struct mem_mapping *data)
{
	if (data->end != mapping->start || data->shared || !(data->prot & PROT_WRITE) ||
	    !data->image || data->image->object != data->object)
		return false;
	return mapping->time || data->object == mapping->process->program->object;
}

/* perf leaves out of /proc what can't be read, so a guard or a reserve is a hole. */
static enum mem_use use_in_proc(const struct mem_mapping *mapping,
				const struct mem_mapping *previous)
{
	u64 hole = previous ? mapping->start - previous->end : 0;

	if (mapping->end - mapping->start == USUAL_STACK && hole && hole <= MAX_GUARD_SIZE)
		return MEM_USE_THREAD_STACK;
	return has_arena_shape(mapping) ? MEM_USE_MALLOC_ARENA : MEM_USE_OTHER;
}

int mem_use__new_mapping(struct mem_thread *thread, struct mem_mapping *new,
			 const struct mem_mapping *old, struct mem_set *texts)
{
	struct mem_mapping *previous = thread->latest;

	thread->latest = new;
	if (!is_in_use(new))
		return 0;

	if (previous && is_bss(new, previous)) {
		new->use = MEM_USE_BSS;
		new->label = mem_kept__printf(texts, "[.bss of %s]",
					      basename(previous->object->name));
		return new->label ? 0 : -ENOMEM;
	}

	if (!new->time)
		mem_use__set(new, use_in_proc(new, previous));
	else if (old && is_arena(new, old))
		mem_use__set(new, MEM_USE_MALLOC_ARENA);
	else if (old && is_reserve(old) && has_guard(new))
		thread->guarded = new;
	return 0;
}

/* pthread_create() reserves a stack, opens all of it but a guard, and then clones. */
void mem_use__new_thread(struct mem_thread *parent)
{
	if (parent->guarded)
		mem_use__set(parent->guarded, MEM_USE_THREAD_STACK);
	parent->guarded = NULL;
}
