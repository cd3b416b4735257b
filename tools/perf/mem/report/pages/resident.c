// SPDX-License-Identifier: GPL-2.0
/* How much of a mapping is resident, and in which regions, by what the kernel said. */
#include <linux/kernel.h>
#include "mem/report/pages/pages.h"

/* A page here and there comes and goes. If more are absent, the mapping was still filling. */
#define MAX_ABSENT_PARTS	20

/* Counts the regions that [start, end) of small pages is in. @next is the first not counted. */
static void add_small_pages(struct mem_resident *resident, const struct mem_mapping *mapping,
			    u64 start, u64 end, u64 *next)
{
	u64 regions;

	start = max_t(u64, start, round_up(mapping->start, MEM_REGION_SIZE));
	end = min_t(u64, end, round_down(mapping->end, MEM_REGION_SIZE));
	if (start >= end)
		return;

	regions = DIV_ROUND_UP(end, MEM_REGION_SIZE) - max(*next, start >> MEM_REGION_SHIFT);
	*next = DIV_ROUND_UP(end, MEM_REGION_SIZE);
	resident->regions += regions;
	resident->extra_bytes += regions * MEM_REGION_SIZE - (end - start);
}

static void add_runs(struct mem_resident *resident, const struct resident_vma *vma,
		     const struct mem_mapping *mapping, u64 *next_region)
{
	for (size_t i = mem_search(run, vma->nr_runs, vma->runs[run].end <= mapping->start);
	     i < vma->nr_runs && vma->runs[i].start < mapping->end; i++) {
		const struct resident_run *run = &vma->runs[i];
		u64 start = max(run->start, mapping->start), end = min(run->end, mapping->end);

		resident->bytes += end - start;
		if (run->huge)
			resident->huge_bytes += end - start;
		else
			add_small_pages(resident, mapping, start, end, next_region);
	}
}

void mem_resident__measure(struct mem_resident *resident, const struct residency *residency,
			   const struct mem_mapping *mapping)
{
	u64 next_region = 0, most_small = 0;

	resident->look = residency__find(residency, mapping);
	resident->known = resident->look.nr;
	resident->has_shape = resident->look.nr;

	for (size_t i = 0; i < resident->look.nr; i++) {
		const struct resident_vma *vma = &resident->look.vmas[i];
		const struct vma_facts *facts = &vma->facts;

		if (facts->resident - facts->huge >= most_small) {
			most_small = facts->resident - facts->huge;
			resident->flags = facts->flags;
		}
		if (vma->nr_runs) {
			add_runs(resident, vma, mapping, &next_region);
			continue;
		}
		/* The sums of a VMA that has a neighbour in it can't be shared out. */
		resident->known &= facts->start >= mapping->start && facts->end <= mapping->end;
		resident->has_shape = false;
		resident->bytes += facts->resident;
		resident->huge_bytes += facts->huge;
	}
}

static bool is_resident(const struct mem_look *look, u64 vaddr)
{
	size_t i = resident_vmas__search(look->vmas, look->nr, vaddr);
	const struct resident_vma *vma = &look->vmas[i];

	if (i == look->nr || vma->facts.start > vaddr)
		return false;
	if (!vma->nr_runs)
		return true;

	i = mem_search(run, vma->nr_runs, vma->runs[run].end <= vaddr);
	return i < vma->nr_runs && vma->runs[i].start <= vaddr;
}

void mem_resident__check(struct mem_resident *resident, u64 vaddr)
{
	resident->checked++;
	resident->absent += !is_resident(&resident->look, vaddr);
}

void mem_resident__finish(struct mem_resident *resident)
{
	/* Where only sums are known, there may still be more sampled pages than they allow. */
	u64 pages = resident->bytes >> MEM_SMALL_SHIFT;
	u64 surplus = resident->checked > pages ? resident->checked - pages : 0;

	resident->outdated = resident->known &&
			     max(resident->absent, surplus) * MAX_ABSENT_PARTS > resident->checked;
}
