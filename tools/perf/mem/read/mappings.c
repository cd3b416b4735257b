// SPDX-License-Identifier: GPL-2.0
/*
 * The mappings of a process.
 *
 * The kernel announces a whole VMA, merged with its neighbours, after mmap(),
 * mprotect(), brk() and stack growth alike, and says nothing of munmap() or
 * mremap(). So what really changed is worked out from what was there before.
 */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include "mem/read/mappings.h"
#include "mem/read/ranges.h"
#include "mem/read/uses.h"

/* How many ranges may lie between a program's code and its variables. */
#define IMAGE_REACH	16
/* Samples in unannounced memory that are further apart are not of one mapping. */
#define REMAP_REACH	SZ_1G

static struct mem_mapping *new_mapping(struct mem_process *process, struct mem_mappings *all,
				       const struct mem_mapping *like)
{
	struct mem_mapping *mapping = mem_pool__new(&all->pool, sizeof(*mapping));

	if (mapping) {
		*mapping = *like;
		mapping->id = all->pool.nr - 1;
		mapping->process = process;
	}
	return mapping;
}

/* Gives a child its own copy of an inherited mapping. Not inlined: the caller is hot. */
static noinline struct mem_mapping *adopt(struct mem_process *process, struct mem_mappings *all,
					  const struct mem_range *range)
{
	struct mem_mapping *mapping = new_mapping(process, all, range->mapping);

	if (!mapping || mem_ranges__assign(&process->ranges, range->start, range->end, mapping))
		return NULL;
	mapping->replaced = 0;
	return mapping;
}

static struct mem_mapping *own_mapping(struct mem_process *process, struct mem_mappings *all,
				       const struct mem_range *range)
{
	return range->mapping->process == process ? range->mapping : adopt(process, all, range);
}

/* The mapping for addresses that are in no other. Not inlined: the caller is hot. */
static noinline struct mem_mapping *new_rest(struct mem_process *process, struct mem_mappings *all,
					     struct mem_object *object)
{
	return new_mapping(process, all, &(struct mem_mapping){
		.origin = all->pool.nr,
		.object = object,
	});
}

struct mem_mapping *mem_process__find(struct mem_process *process, struct mem_mappings *all,
				      u64 vaddr, bool kernel)
{
	const struct mem_range *range = mem_ranges__from(process->ranges, vaddr);
	struct mem_mapping **rest;

	if (range && range->start <= vaddr)
		return own_mapping(process, all, range);

	rest = kernel ? &process->kernel : &process->unknown;
	if (!*rest)
		*rest = new_rest(process, all, kernel ? all->objects.kernel : all->objects.unknown);
	return *rest;
}

static struct mem_mapping *extend(struct mem_process *process, struct mem_mappings *all,
				  const struct mem_range *range, const struct mem_mapping *by)
{
	struct mem_mapping *mapping = own_mapping(process, all, range);

	if (!mapping)
		return NULL;

	if (by->start < mapping->start) {
		mapping->start = by->start;
		mapping->pgoff = by->pgoff;
	}
	mapping->end = max(mapping->end, by->end);
	/* The first brk() is announced before the kernel knows it as the heap. */
	if (mapping->object != by->object)
		mem_use__set(mapping, MEM_USE_OTHER);
	mapping->object = by->object;
	/* Nothing is mapped over a heap or a stack, so what was lost does not matter. */
	if (mem_object__grows(by->object))
		mapping->lost = *all->lost;
	return mem_ranges__assign(&process->ranges, by->start, by->end, mapping) ? NULL : mapping;
}

static bool is_reserved(const struct mem_range *range)
{
	return range && range->mapping->prot == PROT_NONE;
}

static bool is_remapped(const struct mem_range *range)
{
	return range && range->mapping->use == MEM_USE_REMAPPED;
}

struct mem_mapping *mem_mapping__remapped(struct mem_mapping *found, struct mem_mappings *all,
					  u64 vaddr, u64 clock)
{
	struct mem_process *process = found->process;
	const struct mem_range *below, *above;
	struct mem_mapping *mapping, new = {
		.origin = all->pool.nr,
		.start = round_down(vaddr, SZ_4K),
		.end = round_down(vaddr, SZ_4K) + SZ_4K,
		.time = clock,
		.prot = PROT_READ | PROT_WRITE,
		.was_writable = true,
		.object = all->objects.anon,
	};

	if (found == process->kernel || !new.end || *all->lost || !process->program ||
	    !process->has_anon)
		return found;

	/* It often lands where a reserve was given back, unannounced too. */
	below = mem_ranges__below(process->ranges, new.start);
	above = mem_ranges__from(process->ranges, new.end);
	if (is_reserved(below))
		below = mem_ranges__below(process->ranges, below->start);
	if (is_reserved(above))
		above = mem_ranges__from(process->ranges, above->end);

	if (is_remapped(below) && new.start - below->end < REMAP_REACH) {
		new.start = below->end;
		return extend(process, all, below, &new);
	}
	if (is_remapped(above) && above->start - new.end < REMAP_REACH) {
		new.end = above->start;
		return extend(process, all, above, &new);
	}
	/* A stack's growth is announced, but may be so after the sample. */
	if (above && !strcmp(above->mapping->object->path, "[stack]") &&
	    above->start - new.end < REMAP_REACH)
		return found;

	mapping = new_mapping(process, all, &new);
	if (!mapping || mem_ranges__assign(&process->ranges, new.start, new.end, mapping))
		return NULL;
	mem_use__set(mapping, MEM_USE_REMAPPED);
	return mapping;
}

/* Narrows @new from the whole VMA to the part that the system call was about. */
static void drop_neighbours(const struct mem_process *process, struct mem_mapping *new)
{
	u64 start = new->start, end = new->end;
	const struct mem_range *youngest = mem_ranges__trim(process->ranges, new, &start, &end);

	/* Nothing is new, so something was unmapped: most likely the latest part. */
	if (start == end) {
		start = youngest->start;
		end = youngest->end;
	}
	if (new->object->kind != MEM_OBJECT_ANON)
		new->pgoff += start - new->start;
	new->start = start;
	new->end = end;
}

/* The mapping whose protection @new changes, or NULL if @new is new memory. */
static struct mem_mapping *reprotected(const struct mem_process *process,
				       const struct mem_mapping *new)
{
	struct mem_mapping *old = NULL;

	for (u64 next = new->start; next < new->end; ) {
		const struct mem_range *range = mem_ranges__from(process->ranges, next);

		if (!range || range->start > next || range->mapping->prot == new->prot ||
		    !mem_mapping__same_backing(range->mapping, new))
			return NULL;
		if (!old || range->mapping->was_writable)
			old = range->mapping;
		next = range->end;
	}
	return old;
}

static bool is_code(const struct mem_mapping *mapping)
{
	return (mapping->prot & PROT_EXEC) && mapping->object->kind != MEM_OBJECT_ANON &&
	       mapping->object->kind != MEM_OBJECT_SPECIAL;
}

static struct mem_mapping *code_below(const struct mem_process *process, u64 vaddr)
{
	for (int reach = IMAGE_REACH; reach--; ) {
		const struct mem_range *range = mem_ranges__below(process->ranges, vaddr);

		if (!range || is_code(range->mapping))
			return range ? range->mapping : NULL;
		vaddr = range->start;
	}
	return NULL;
}

static void mark_replaced(const struct mem_mapping *by, u64 clock)
{
	const struct mem_range_node *ranges = by->process->ranges;

	for (const struct mem_range *range = mem_ranges__from(ranges, by->start);
	     range && range->start < by->end; range = mem_ranges__from(ranges, range->end)) {
		struct mem_mapping *old = range->mapping;

		if (old->process == by->process && old->origin != by->origin &&
		    old->start == range->start && old->start >= by->start)
			old->replaced = clock;
	}
}

int mem_thread__map(struct mem_thread *thread, struct mem_mappings *all,
		    const struct mem_mapping *announced)
{
	struct mem_process *process = thread->process;
	const struct mem_range *range = mem_ranges__from(process->ranges, announced->start);
	struct mem_mapping new = *announced, *old, *mapping;

	process->has_anon |= new.object == all->objects.anon;
	/* libc maps its tables of character sets as shared, and leaves them be. */
	process->has_shared |= new.shared && !strstarts(new.object->path, "/usr/");

	if (mem_object__grows(new.object) && range && range->start < new.end &&
	    mem_mapping__same_backing(range->mapping, &new))
		return extend(process, all, range, &new) ? 0 : -ENOMEM;

	drop_neighbours(process, &new);
	old = reprotected(process, &new);

	/* An arena that is opened up bit by bit stays one mapping. */
	range = mem_ranges__below(process->ranges, new.start);
	if (old && new.start > announced->start && range->mapping->origin == old->origin)
		return extend(process, all, range, &new) ? 0 : -ENOMEM;

	new.lost = *all->lost;
	new.origin = old ? old->origin : all->pool.nr;
	if (old) {
		new.time = old->time;
		new.was_writable |= old->was_writable;
	}
	mapping = new_mapping(process, all, &new);
	if (!mapping)
		return -ENOMEM;

	mark_replaced(mapping, announced->time);
	mapping->image = is_code(mapping) ? mapping : code_below(process, new.start);
	if (!process->program && is_code(mapping))
		process->program = mapping;
	return mem_use__new_mapping(thread, mapping, old, &all->objects.texts) ?:
	       mem_ranges__assign(&process->ranges, new.start, new.end, mapping);
}
