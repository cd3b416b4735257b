// SPDX-License-Identifier: GPL-2.0
/* Counts the samples of each mapping by page, and ranks the mappings for huge pages. */
#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include "util/debug.h"
#include "util/util.h"
#include "mem/report/pages/pages.h"

#define SMALL_SHIFT	12
#define REGION_PAGES	(1U << (MEM_REGION_SHIFT - SMALL_SHIFT))

/* Each small page has a counter of 2 bits, which stops at OFTEN. */
#define OFTEN		3ULL
#define PAGES_PER_WORD	32
#define LOW_BITS	0x5555555555555555ULL

/* With fewer pages sampled twice, an estimate of the unsampled ones is noise. */
#define MIN_TWICE	5

/* Whole words: the hash would stall on one that was stored in parts. */
struct page_key {
	u64 number;
	u64 row;
};

struct region {
	struct page_key key;
	u64 samples, tlb_misses;	/* on small pages, first touches left out */
	u32 bytes;			/* in the pages that have a count */
	u8 large_shift;			/* of its page, if the latest sample had a large one */
	bool had_small, had_large;
	u64 counts[REGION_PAGES / PAGES_PER_WORD];
};

void mem_pages__init(struct mem_pages *pages)
{
	*pages = (struct mem_pages){ .nr_sizes = 1 };
	mem_areas__init(&pages->areas);
	mem_set__init(&pages->regions, sizeof(struct region), sizeof(struct page_key));
	mem_set__init(&pages->large_pages, sizeof(struct page_key), sizeof(struct page_key));
}

void mem_pages__exit(struct mem_pages *pages)
{
	mem_areas__exit(&pages->areas);
	mem_set__exit(&pages->regions);
	mem_set__exit(&pages->large_pages);
	free(pages->rows);
	free(pages->candidates);
}

static int size_index(struct mem_pages *pages, u64 size)
{
	for (u32 i = 0; i < pages->nr_sizes; i++) {
		if (pages->sizes[i] == size)
			return i;
	}
	if (pages->nr_sizes == MEM_PAGES_MAX_SIZES) {
		pr_err("The recording is past the limit of %d page sizes.\n",
		       MEM_PAGES_MAX_SIZES - 1);
		return -EINVAL;
	}
	pages->sizes[pages->nr_sizes] = size;
	return pages->nr_sizes++;
}

/* Where no size was recorded, as by Arm SPE, the two addresses may still rule out 2M. */
static bool on_small_page(const struct mem_access *access)
{
	if (access->page_size)
		return access->page_size < MEM_REGION_SIZE;
	return access->paddr && access->vaddr &&
	       (access->paddr ^ access->vaddr) & (MEM_REGION_SIZE - 1);
}

static void count_small_page(struct region *region, const struct mem_page_access *hit)
{
	u64 size = max(hit->page_size, (u64)1 << SMALL_SHIFT);
	u32 page = (hit->vaddr & -size & (MEM_REGION_SIZE - 1)) >> SMALL_SHIFT;
	u64 *word = &region->counts[page / PAGES_PER_WORD];
	u32 bit = 2 * (page % PAGES_PER_WORD);
	u64 count = *word >> bit & OFTEN;

	region->bytes += !count * size;
	/* A page faults once however much it is used, which says nothing of other pages. */
	if (hit->first)
		*word |= OFTEN << bit;
	else
		*word += (u64)(count < OFTEN) << bit;

	if (hit->small) {
		region->had_small = true;
		region->large_shift = 0;
		region->samples += !hit->first;
		region->tlb_misses += !hit->first && hit->missed_tlb;
	}
}

static int count_page(struct mem_pages *pages, const struct mem_page_access *hit)
{
	struct page_key key = { hit->vaddr >> MEM_REGION_SHIFT, hit->row };
	struct region *region = mem_set__findnew(&pages->regions, &key);
	u8 shift;

	if (IS_ERR(region))
		return PTR_ERR(region);

	if (hit->page_size < MEM_REGION_SIZE) {
		count_small_page(region, hit);
		return 0;
	}

	shift = ilog2(hit->page_size);
	if (region->large_shift == shift)
		return 0;

	region->large_shift = shift;
	region->had_large = true;
	/* Pages of two sizes may start at one address, whose low bits are free. */
	key.number = hit->vaddr >> shift << shift | shift;
	return PTR_ERR_OR_ZERO(mem_set__findnew(&pages->large_pages, &key));
}

static int count_pages(struct mem_pages *pages)
{
	int err = 0;

	for (u32 i = 0; !err && i < pages->nr_batched; i++)
		err = count_page(pages, &pages->batch[i]);
	pages->nr_batched = 0;
	return err;
}

int mem_pages__add(const struct mem_access *access, void *priv)
{
	bool tlb_known = access->data_src.mem_dtlb & (PERF_MEM_TLB_HIT | PERF_MEM_TLB_MISS);
	struct mem_pages *pages = priv;
	int index = mem_areas__findnew(&pages->areas, access->mapping);
	int size = size_index(pages, access->page_size);
	struct mem_page_access *hit = &pages->batch[pages->nr_batched];
	struct mem_pages_row *row;

	if (index < 0 || size < 0)
		return min(index, size);
	if (realloc_array_as_needed(pages->rows, pages->max_rows, (size_t)index, NULL))
		return -ENOMEM;

	*hit = (struct mem_page_access){
		.vaddr		= access->vaddr,
		.page_size	= access->page_size,
		.row		= index,
		.small		= on_small_page(access),
		.first		= access->source == MEM_SOURCE_FAULT,
		.missed_tlb	= access->data_src.mem_dtlb & PERF_MEM_TLB_MISS,
	};

	row = &pages->rows[index];
	row->samples++;
	row->by_size[size]++;
	row->tlb_known += tlb_known;
	row->tlb_misses += hit->missed_tlb;
	if (!access->page_size)
		pages->unknown_sizes[sample__page_size_unknown(access->sample, access->evsel)]++;
	if (!hit->first) {
		pages->accesses++;
		pages->unjudged += !access->page_size && !hit->small;
		pages->tlb_known += tlb_known;
		pages->tlb_misses += hit->missed_tlb;
	}

	pages->nr_batched += !!access->vaddr;
	return pages->nr_batched == MEM_PAGES_BATCH ? count_pages(pages) : 0;
}

/* A huge page is aligned, and lies within one mapping of ordinary memory. */
static bool could_be_huge(const struct region *region, const struct mem_mapping *mapping)
{
	u64 start = region->key.number << MEM_REGION_SHIFT;

	return region->had_small && !region->large_shift &&
	       mapping->object->kind != MEM_OBJECT_SPECIAL &&
	       start >= mapping->start && start < mapping->end &&
	       mapping->end - start >= MEM_REGION_SIZE;
}

static void sum_region(struct mem_pages_row *row, const struct region *region)
{
	struct mem_candidate *huge = &row->huge;
	u32 pages = 0, once = 0, twice = 0;

	for (size_t i = 0; i < ARRAY_SIZE(region->counts); i++) {
		u64 low = region->counts[i] & LOW_BITS, high = region->counts[i] >> 1 & LOW_BITS;

		if (!region->counts[i])
			continue;
		pages += hweight64(low | high);
		once += hweight64(low & ~high);
		twice += hweight64(high & ~low);
	}

	row->regions++;
	/* Otherwise the counts are of samples with no size, on the large page. */
	if (region->had_small || !region->had_large)
		row->pages += pages;

	if (!could_be_huge(region, row->area->mapping))
		return;
	huge->regions++;
	huge->pages += pages;
	huge->bytes += min_t(u64, region->bytes, MEM_REGION_SIZE);
	huge->once += once;
	huge->twice += twice;
	huge->samples += region->samples;
	huge->tlb_misses += region->tlb_misses;
}

static void appraise(struct mem_candidate *huge, bool by_tlb_misses)
{
	u64 total = huge->regions * MEM_REGION_SIZE;
	double unsampled = 0;

	/* The part of the TLB entries that would go is taken for the part of the misses. */
	huge->gain = (by_tlb_misses ? huge->tlb_misses : huge->samples) *
		     (1 - (double)huge->regions / huge->pages);

	/*
	 * Samples reach few of a large mapping's pages, so a dense one would look
	 * sparse. Chao's estimator tells from the repeats how many were missed.
	 */
	if (huge->twice >= MIN_TWICE)
		unsampled = (double)huge->once * huge->once / (2 * huge->twice);
	huge->used = min(1.0, huge->bytes * (1 + unsampled / huge->pages) / total);
	huge->extra_bytes = total - (u64)(huge->used * total + 0.5);
	huge->max_extra_bytes = total - huge->bytes;
}

static int compare_samples(const void *a, const void *b)
{
	const struct mem_pages_row *left = a, *right = b;

	if (left->samples != right->samples)
		return left->samples < right->samples ? 1 : -1;
	return left->area < right->area ? -1 : 1;
}

/* The gain counts for as much as the memory would be put to use. */
static int compare_worth(const void *a, const void *b)
{
	const struct mem_pages_row *left = *(void * const *)a, *right = *(void * const *)b;
	double lead = left->huge.gain * left->huge.used - right->huge.gain * right->huge.used;

	if (lead < 0 || lead > 0)
		return lead < 0 ? 1 : -1;
	return compare_samples(left, right);
}

static int rank_candidates(struct mem_pages *pages)
{
	pages->candidates = calloc(pages->areas.nr, sizeof(*pages->candidates));
	if (!pages->candidates)
		return -ENOMEM;

	pages->by_tlb_misses = pages->tlb_known > pages->accesses / 2;
	for (size_t i = 0; i < pages->areas.nr; i++) {
		struct mem_pages_row *row = &pages->rows[i];

		if (row->huge.regions)
			appraise(&row->huge, pages->by_tlb_misses);
		if (row->huge.gain > 0)
			pages->candidates[pages->nr_candidates++] = row;
	}

	qsort(pages->candidates, pages->nr_candidates, sizeof(*pages->candidates), compare_worth);
	for (size_t i = 0; i < pages->nr_candidates; i++)
		pages->candidates[i]->huge.rank = i + 1;
	return 0;
}

int mem_pages__finish(struct mem_pages *pages)
{
	int err = count_pages(pages);

	if (err || !pages->areas.nr)
		return err;

	for (size_t i = 0; i < pages->areas.nr; i++)
		pages->rows[i].area = &pages->areas.entries[i];

	for (u32 i = 0; i < pages->regions.nr; i++) {
		const struct region *region = mem_set__entry(&pages->regions, i);

		sum_region(&pages->rows[region->key.row], region);
	}
	for (u32 i = 0; i < pages->large_pages.nr; i++) {
		const struct page_key *page = mem_set__entry(&pages->large_pages, i);

		pages->rows[page->row].pages++;
	}

	qsort(pages->rows, pages->areas.nr, sizeof(*pages->rows), compare_samples);
	return rank_candidates(pages);
}
