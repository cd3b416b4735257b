// SPDX-License-Identifier: GPL-2.0
/*
 * The mappings of a process.
 *
 * The kernel announces a whole VMA, merged with its neighbours, after mmap(),
 * mprotect(), brk() and stack growth alike, and says nothing of munmap(). So
 * what really changed is worked out from what was there before.
 */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/compiler.h>
#include "mem/read/mappings.h"

/* How many ranges may lie between a program's code and its variables. */
#define IMAGE_REACH	16

/* The index of the first range that ends above @vaddr. */
static size_t search(const struct mem_process *process, u64 vaddr)
{
	size_t first = 0, nr = process->nr_ranges;

	if (!nr)
		return 0;

	/* Written so as to need no branch that depends on the address. */
	for (; nr > 1; nr -= nr / 2)
		first += process->ranges[first + nr / 2 - 1].end <= vaddr ? nr / 2 : 0;
	return first + (process->ranges[first].end <= vaddr);
}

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

static struct mem_mapping *own_mapping(struct mem_process *process, struct mem_mappings *all,
				       struct mem_range *range)
{
	struct mem_mapping *mapping = range->mapping;

	if (mapping->process != process) {
		mapping = new_mapping(process, all, mapping);
		range->mapping = mapping ?: range->mapping;
	}
	return mapping;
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
	size_t i = search(process, vaddr);
	struct mem_mapping **rest;

	if (i < process->nr_ranges && process->ranges[i].start <= vaddr)
		return own_mapping(process, all, &process->ranges[i]);

	rest = kernel ? &process->kernel : &process->unknown;
	if (!*rest)
		*rest = new_rest(process, all, kernel ? all->objects.kernel : all->objects.unknown);
	return *rest;
}

/* Gives [start, end) to @mapping, and cuts back the ranges that were there. */
static int insert(struct mem_process *process, u64 start, u64 end, struct mem_mapping *mapping)
{
	size_t first = search(process, start), past = search(process, end), nr = 0;
	struct mem_range parts[3], *ranges;

	if (realloc_array_as_needed(process->ranges, process->max_ranges,
				    process->nr_ranges + 1, NULL))
		return -ENOMEM;
	ranges = process->ranges;

	if (first < process->nr_ranges && ranges[first].start < start) {
		parts[nr] = ranges[first];
		parts[nr++].end = start;
	}
	parts[nr++] = (struct mem_range){ start, end, mapping };
	if (past < process->nr_ranges && ranges[past].start < end) {
		parts[nr] = ranges[past++];
		parts[nr++].start = end;
	}

	memmove(&ranges[first + nr], &ranges[past], (process->nr_ranges - past) * sizeof(*ranges));
	memcpy(&ranges[first], parts, nr * sizeof(*ranges));
	process->nr_ranges += nr - (past - first);
	return 0;
}

static int extend(struct mem_process *process, struct mem_mappings *all, struct mem_range *range,
		  const struct mem_mapping *by)
{
	struct mem_mapping *mapping = own_mapping(process, all, range);

	if (!mapping)
		return -ENOMEM;

	if (by->start < mapping->start) {
		mapping->start = by->start;
		mapping->pgoff = by->pgoff;
	}
	mapping->end = max(mapping->end, by->end);
	/* The first brk() is announced before the kernel knows it as the heap. */
	mapping->object = by->object;
	return insert(process, by->start, by->end, mapping);
}

static bool same_backing(const struct mem_mapping *a, const struct mem_mapping *b)
{
	if (a->object->kind == MEM_OBJECT_ANON)
		return b->object->kind == MEM_OBJECT_ANON && a->hugetlb == b->hugetlb;
	return a->object == b->object && a->shared == b->shared &&
	       a->start - a->pgoff == b->start - b->pgoff;
}

/* Whether @range may be a neighbour that the kernel merged into @vma. */
static bool is_merged(const struct mem_range *range, const struct mem_mapping *vma)
{
	return range->start >= vma->start && range->end <= vma->end &&
	       range->mapping->prot == vma->prot && same_backing(range->mapping, vma);
}

/* Narrows @new from the whole VMA to the part that the system call was about. */
static void drop_neighbours(const struct mem_process *process, struct mem_mapping *new)
{
	const struct mem_range *ranges = process->ranges, *youngest = NULL;
	size_t first = search(process, new->start), past = search(process, new->end);
	u64 start = new->start, end = new->end;

	for (; first < past && ranges[first].start == start && is_merged(&ranges[first], new);
	     first++) {
		if (!youngest || ranges[first].mapping->origin > youngest->mapping->origin)
			youngest = &ranges[first];
		start = ranges[first].end;
	}
	for (; first < past && ranges[past - 1].end == end && is_merged(&ranges[past - 1], new);
	     past--)
		end = ranges[past - 1].start;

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
	u64 next = new->start;

	for (size_t i = search(process, next); next < new->end; i++) {
		const struct mem_range *range = &process->ranges[i];

		if (i == process->nr_ranges || range->start > next ||
		    range->mapping->prot == new->prot || !same_backing(range->mapping, new))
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

static struct mem_mapping *code_below(const struct mem_process *process, size_t i)
{
	for (int reach = IMAGE_REACH; i-- && reach--; ) {
		if (is_code(process->ranges[i].mapping))
			return process->ranges[i].mapping;
	}
	return NULL;
}

int mem_process__map(struct mem_process *process, struct mem_mappings *all,
		     const struct mem_mapping *announced)
{
	struct mem_mapping new = *announced, *old, *mapping;
	struct mem_range *ranges = process->ranges;
	size_t i = search(process, new.start);

	if (mem_object__grows(new.object) && i < process->nr_ranges &&
	    ranges[i].start < new.end && same_backing(ranges[i].mapping, &new))
		return extend(process, all, &ranges[i], &new);

	drop_neighbours(process, &new);
	i = search(process, new.start);
	old = reprotected(process, &new);

	/* An arena that is opened up bit by bit stays one mapping. */
	if (old && new.start > announced->start && ranges[i - 1].mapping->origin == old->origin)
		return extend(process, all, &ranges[i - 1], &new);

	new.origin = old ? old->origin : all->pool.nr;
	if (old) {
		new.time = old->time;
		new.was_writable |= old->was_writable;
	}
	mapping = new_mapping(process, all, &new);
	if (!mapping)
		return -ENOMEM;

	mapping->image = is_code(mapping) ? mapping : code_below(process, i);
	if (!process->program && is_code(mapping))
		process->program = mapping;
	return insert(process, new.start, new.end, mapping);
}
