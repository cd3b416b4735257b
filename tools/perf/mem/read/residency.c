// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/base/array.h"
#include "mem/read/residency.h"

static int compare_look(const struct vma_facts *facts, u64 pid, u64 time)
{
	return mem_compare(facts->pid, pid) ?: mem_compare(facts->time, time);
}

static int compare_vmas(const void *a, const void *b)
{
	const struct resident_vma *left = a, *right = b;

	return compare_look(&left->facts, right->facts.pid, right->facts.time) ?:
	       mem_compare(left->facts.start, right->facts.start) ?:
	       mem_compare(right->facts.resident, left->facts.resident);
}

static void sort_vmas(struct resident_vmas *vmas)
{
	size_t kept = 0;

	/* Two looks have one time if no record came between them, and may then overlap. */
	qsort(vmas->entries, vmas->nr, sizeof(*vmas->entries), compare_vmas);
	for (size_t i = 1; i < vmas->nr; i++) {
		const struct vma_facts *last = &vmas->entries[kept].facts;
		struct resident_vma *vma = &vmas->entries[i];

		if (!compare_look(&vma->facts, last->pid, last->time) &&
		    vma->facts.start < last->end)
			resident_vma__exit(vma);
		else
			vmas->entries[++kept] = *vma;
	}
	vmas->nr = kept + 1;
}

/* The index of the first VMA of @pid from @time on, or else of what follows them. */
static size_t search_look(const struct resident_vmas *vmas, u64 pid, u64 time)
{
	return mem_search(i, vmas->nr, compare_look(&vmas->entries[i].facts, pid, time) < 0);
}

/* Narrows @look to @mapping, and returns the most that can be resident in it. */
static u64 narrow(struct mem_look *look, const struct mem_mapping *mapping)
{
	size_t first = resident_vmas__search(look->vmas, look->nr, mapping->start), past = first;
	u64 resident = 0;

	for (; past < look->nr && look->vmas[past].facts.start < mapping->end; past++) {
		const struct vma_facts *facts = &look->vmas[past].facts;
		u64 overlap = min(facts->end, mapping->end) - max(facts->start, mapping->start);

		resident += min(facts->resident, overlap);
	}
	*look = (struct mem_look){ look->vmas + first, past - first };
	return resident;
}

struct mem_look residency__find(const struct residency *residency,
				const struct mem_mapping *mapping)
{
	const struct resident_vmas *vmas = &residency->vmas;
	const struct mem_process *process = mapping->process;
	u64 pid = process->pid, until = min(process->end, mapping->replaced ?: (u64)ULLONG_MAX);
	size_t at = search_look(vmas, pid, max(process->start, mapping->time));
	struct mem_look best = {};
	u64 most = 1;

	while (at < vmas->nr && compare_look(&vmas->entries[at].facts, pid, until) < 0) {
		size_t past = search_look(vmas, pid, vmas->entries[at].facts.time + 1);
		struct mem_look look = { &vmas->entries[at], past - at };
		u64 resident = narrow(&look, mapping);

		if (resident >= most) {
			most = resident;
			best = look;
		}
		at = past;
	}
	return best;
}

static void label(const struct residency *residency, struct mem_mapping *mapping)
{
	struct mem_look look = residency__find(residency, mapping);

	/* A name for a part of it is not its name. */
	if (look.nr == 1 && look.vmas->name && look.vmas->facts.start <= mapping->start &&
	    look.vmas->facts.end >= mapping->end)
		mapping->label = look.vmas->name;
}

void residency__finish(struct residency *residency, const struct mem_pool *mappings)
{
	if (!residency->vmas.nr)
		return;

	sort_vmas(&residency->vmas);
	for (size_t i = 0; i < mappings->nr; i++)
		label(residency, mappings->items[i]);
}
