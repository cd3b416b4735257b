// SPDX-License-Identifier: GPL-2.0
/* Counts the samples of each mapping by page. */
#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include "util/debug.h"
#include "util/util.h"
#include "mem/read/reader.h"
#include "mem/report/pages/pages.h"
#include "mem/resolve/heap-sites.h"

#define REGION_PAGES	(1U << (MEM_REGION_SHIFT - MEM_SMALL_SHIFT))

/* Each small page has a counter of 2 bits, which stops at OFTEN. */
#define OFTEN		3ULL
#define PAGES_PER_WORD	32
#define LOW_BITS	0x5555555555555555ULL

/* Whole words: the hash would stall on one that was stored in parts. */
struct page_key {
	u64 number;
	u64 row;
};

struct region {
	struct page_key key;
	u64 strain, tlb_misses;		/* on small pages, first touches left out */
	u32 bytes;			/* in the pages that have a count */
	u8 large_shift;			/* of its page, if the latest sample had a large one */
	bool had_small, had_large;
	u64 counts[REGION_PAGES / PAGES_PER_WORD];
};

void mem_pages__init(struct mem_pages *pages, struct mem_reader *reader)
{
	*pages = (struct mem_pages){
		.nr_sizes	= 1,
		.comparison	= { .mark = "huge", .flag = "candidate" },
	};
	mem_attribution__init(&pages->attribution, reader);
	mem_neighbours__init(&pages->neighbours, reader);
	mem_set__init(&pages->site_strains, sizeof(struct mem_site_strain),
		      offsetof(struct mem_site_strain, strain));
	mem_set__init(&pages->regions, sizeof(struct region), sizeof(struct page_key));
	mem_set__init(&pages->large_pages, sizeof(struct page_key), sizeof(struct page_key));
}

void mem_pages__exit(struct mem_pages *pages)
{
	mem_attribution__exit(&pages->attribution);
	mem_neighbours__exit(&pages->neighbours);
	mem_set__exit(&pages->site_strains);
	mem_set__exit(&pages->regions);
	mem_set__exit(&pages->large_pages);
	for (size_t i = 0; i < pages->nr_candidates; i++) {
		free(pages->candidates[i]->huge.pool_setting);
		free(pages->candidates[i]->huge.hedged_text);
	}
	free(pages->rows);
	free(pages->candidates);
	free(pages->sites);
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

/*
 * A page that is sampled again and again stays in the TLB, however large its
 * mapping. So the samples pass through a model of one, and the strain is the
 * weight of those on pages that nothing hits while they are in it.
 */
static void count_strain(struct mem_pages *pages, struct region *region, u32 page,
			 const struct mem_page_access *access)
{
	u64 tag = (region - (struct region *)pages->regions.entries) * REGION_PAGES + page + 1;
	struct mem_tlb_entry *entry = &pages->tlb[mem_hash(0, tag) >> (64 - MEM_TLB_BITS)];
	struct mem_site_strain *sites = pages->site_strains.entries;
	bool hit = entry->tag == tag;
	u64 change = hit ? -entry->weight : access->weight;
	u32 site = hit ? entry->site : access->site;

	region->strain += change;
	if (site)
		sites[site - 1].strain += change;
	*entry = (struct mem_tlb_entry){ tag, hit ? 0 : access->weight, site };
}

static void count_small_page(struct mem_pages *pages, struct region *region,
			     const struct mem_page_access *hit)
{
	u64 size = max(hit->page_size, (u64)1 << MEM_SMALL_SHIFT);
	u32 page = (hit->vaddr & -size & (MEM_REGION_SIZE - 1)) >> MEM_SMALL_SHIFT;
	u64 *word = &region->counts[page / PAGES_PER_WORD];
	u32 bit = 2 * (page % PAGES_PER_WORD);
	u64 count = *word >> bit & OFTEN;

	region->bytes += !count * size;
	/* A page faults once however much it is used, which says nothing of other pages. */
	if (hit->first)
		*word |= OFTEN << bit;
	else
		*word += (u64)(count < OFTEN) << bit;

	if (!hit->small)
		return;
	region->had_small = true;
	region->large_shift = 0;
	if (hit->first)
		return;
	region->tlb_misses += hit->missed_tlb;
	count_strain(pages, region, page, hit);
}

static int count_page(struct mem_pages *pages, const struct mem_page_access *hit)
{
	struct page_key key = { hit->vaddr >> MEM_REGION_SHIFT, hit->row };
	struct region *region = mem_set__findnew(&pages->regions, &key);
	u8 shift;

	if (IS_ERR(region))
		return PTR_ERR(region);

	if (hit->page_size < MEM_REGION_SIZE) {
		count_small_page(pages, region, hit);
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

/* Returns the value of mem_page_access::site, or an error. */
static int site_number(struct mem_pages *pages, u32 row, const struct mem_heap_object *block)
{
	const struct heap_origin *origin;
	struct mem_site_strain *site;

	if (!block)
		return 0;
	origin = mem_heap__origin(&pages->attribution.reader->symbols, block);
	if (!origin)
		return -ENOMEM;

	site = mem_set__findnew(&pages->site_strains,
				&(struct mem_site_strain){ row, origin->site->id, 0 });
	if (IS_ERR(site))
		return PTR_ERR(site);
	return site - (struct mem_site_strain *)pages->site_strains.entries + 1;
}

static int count_access(struct mem_pages *pages, const struct mem_access *access)
{
	bool tlb_known = access->data_src.mem_dtlb & (PERF_MEM_TLB_HIT | PERF_MEM_TLB_MISS);
	bool small = on_small_page(access), huge = access->page_size >= MEM_REGION_SIZE;
	int index = mem_attribution__add(&pages->attribution, access, small || huge, huge);
	int size = size_index(pages, access->page_size);
	struct mem_page_access *hit = &pages->batch[pages->nr_batched];
	int site = index < 0 ? index : site_number(pages, index, access->heap);
	struct mem_pages_row *row;

	if (site < 0 || size < 0)
		return min(site, size);
	if (realloc_array_as_needed(pages->rows, pages->max_rows, (size_t)index, NULL))
		return -ENOMEM;

	*hit = (struct mem_page_access){
		.vaddr		= access->vaddr,
		.page_size	= access->page_size,
		/* A tick stands for the time since the last one that became a sample. */
		.weight		= access->source == MEM_SOURCE_TICKS ? access->period ?: 1 : 1,
		.row		= index,
		.site		= site,
		.small		= small,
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
		row->accesses++;
		row->huge_accesses += huge;
		row->unjudged += !small && !huge;
		pages->weight += hit->weight;
		pages->tlb_known += tlb_known;
		pages->tlb_misses += hit->missed_tlb;
	}

	pages->nr_batched += !!access->vaddr;
	return pages->nr_batched == MEM_PAGES_BATCH ? count_pages(pages) : 0;
}

int mem_pages__add(const struct mem_access *access, void *priv)
{
	struct mem_pages *pages = priv;
	struct mem_mapping *mapping = mem_neighbours__join(&pages->neighbours, access->mapping);
	struct mem_access joined;

	if (mapping == access->mapping)
		return count_access(pages, access);
	if (IS_ERR(mapping))
		return PTR_ERR(mapping);

	joined = *access;
	joined.mapping = mapping;
	return count_access(pages, &joined);
}

/* A huge page is aligned, and lies within one mapping. */
static bool could_be_huge(const struct region *region, const struct mem_mapping *mapping)
{
	u64 start = region->key.number << MEM_REGION_SHIFT;

	return region->had_small && !region->large_shift &&
	       start >= mapping->start && start < mapping->end &&
	       mapping->end - start >= MEM_REGION_SIZE;
}

static void check_resident(struct mem_resident *resident, const struct region *region)
{
	u64 start = region->key.number << MEM_REGION_SHIFT;

	if (region->large_shift) {
		mem_resident__check(resident, start);
		return;
	}
	for (u64 page = 0; page < REGION_PAGES; page++) {
		if (region->counts[page / PAGES_PER_WORD] >> 2 * (page % PAGES_PER_WORD) & OFTEN)
			mem_resident__check(resident, start + (page << MEM_SMALL_SHIFT));
	}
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

	if (row->resident.look.nr)
		check_resident(&row->resident, region);

	if (!could_be_huge(region, row->area->mapping))
		return;
	huge->regions++;
	huge->pages += pages;
	huge->bytes += min_t(u64, region->bytes, MEM_REGION_SIZE);
	huge->once += once;
	huge->twice += twice;
	huge->strain += region->strain;
	huge->tlb_misses += region->tlb_misses;
	if (region->strain >= huge->busiest_strain) {
		huge->busiest_strain = region->strain;
		huge->busiest = region->key.number << MEM_REGION_SHIFT;
	}
}

static void sum_row(struct mem_pages *pages, const struct mem_pages_row *row)
{
	pages->samples += row->samples;
	pages->accesses += row->accesses;
	pages->unjudged += row->unjudged;
	for (u32 size = 0; size < pages->nr_sizes; size++)
		pages->by_size[size] += row->by_size[size];
}

static void order_sizes(struct mem_pages *pages)
{
	for (u32 size = 1; size < pages->nr_sizes; size++) {
		u32 at = pages->nr_ordered++;

		for (; at && pages->sizes[pages->order[at - 1]] > pages->sizes[size]; at--)
			pages->order[at] = pages->order[at - 1];
		pages->order[at] = size;
	}
	if (pages->by_size[0])
		pages->order[pages->nr_ordered++] = 0;
}

static int compare_samples(const void *a, const void *b)
{
	const struct mem_pages_row *left = a, *right = b;

	return mem_compare(right->samples, left->samples) ?: mem_compare(left->index, right->index);
}

int mem_pages__finish(struct mem_pages *pages)
{
	const struct mem_areas *areas = &pages->attribution.areas;
	int err = count_pages(pages);

	if (err || !areas->nr)
		return err;

	mem_attribution__finish(&pages->attribution);
	mem_neighbours__finish(&pages->neighbours);
	pages->nr_rows = areas->nr;
	for (size_t i = 0; i < pages->nr_rows; i++) {
		struct mem_pages_row *row = &pages->rows[i];

		row->index = i;
		row->area = &areas->entries[i];
		sum_row(pages, row);
		mem_resident__measure(&row->resident, &pages->attribution.reader->residency,
				      row->area->mapping);
	}
	order_sizes(pages);

	for (u32 i = 0; i < pages->regions.nr; i++) {
		const struct region *region = mem_set__entry(&pages->regions, i);

		sum_region(&pages->rows[region->key.row], region);
	}
	for (u32 i = 0; i < pages->large_pages.nr; i++) {
		const struct page_key *page = mem_set__entry(&pages->large_pages, i);

		pages->rows[page->row].pages++;
	}
	for (size_t i = 0; i < pages->nr_rows; i++)
		mem_resident__finish(&pages->rows[i].resident);
	mem_pages__blame_sites(pages);

	qsort(pages->rows, pages->nr_rows, sizeof(*pages->rows), compare_samples);
	return mem_pages__rank(pages) ?: mem_pages__sum_sites(pages) ?:
	       mem_pages__find_advice(pages);
}
