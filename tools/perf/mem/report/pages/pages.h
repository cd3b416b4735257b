/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem pages: the page sizes of each mapping, and which want huge pages. */
#ifndef __PERF_MEM_PAGES_H
#define __PERF_MEM_PAGES_H

#include <linux/bits.h>
#include "util/mem/sample.h"
#include "mem/model/areas.h"

struct mem_view_opts;
struct mem_totals;

#define MEM_REGION_SHIFT	21
#define MEM_REGION_SIZE		BIT_ULL(MEM_REGION_SHIFT)
/* One of them is "unknown". No MMU has nearly as many. */
#define MEM_PAGES_MAX_SIZES	16

/* The 2M regions of a mapping that have small pages and could have a huge one. */
struct mem_candidate {
	u64 regions, pages, bytes;	/* those that were sampled */
	u64 once, twice;		/* the pages that were sampled just so often */
	u64 samples, tlb_misses;	/* first touches left out */

	u32 rank;			/* from 1; 0 if there is nothing to gain */
	double gain;			/* in samples, or in TLB misses */
	double used;			/* the part of the regions that is in use, estimated */
	u64 extra_bytes;		/* the rest */
	u64 max_extra_bytes;		/* the rest, if only the sampled pages are in use */
};

struct mem_pages_row {
	const struct mem_area *area;
	u64 samples;
	u64 tlb_known, tlb_misses;
	u64 by_size[MEM_PAGES_MAX_SIZES];	/* indexed as mem_pages::sizes is */
	u64 pages, regions;
	struct mem_candidate huge;
};

/* What is needed of an access to count its page. */
struct mem_page_access {
	u64 vaddr, page_size;
	u32 row;
	bool small, first, missed_tlb;
};

/* Pages are counted in batches, so that their cache misses overlap. */
#define MEM_PAGES_BATCH	256

struct mem_pages {
	struct mem_areas areas;
	struct mem_set regions, large_pages;
	struct mem_page_access batch[MEM_PAGES_BATCH];
	u32 nr_batched;
	u64 sizes[MEM_PAGES_MAX_SIZES];		/* as they first came; sizes[0] is 0 */
	u32 nr_sizes;
	struct mem_pages_row *rows;		/* one for each area */
	size_t max_rows;
	u64 accesses, tlb_known, tlb_misses;	/* first touches left out */
	u64 unjudged;				/* the accesses whose page may or may not be huge */
	u64 unknown_sizes[MEM_UNKNOWN_MAX];	/* samples, by reason */

	/* Set by mem_pages__finish(), which also sorts the rows by samples. */
	struct mem_pages_row **candidates;	/* best first */
	size_t nr_candidates;
	bool by_tlb_misses;			/* the unit of gain */
};

void mem_pages__init(struct mem_pages *pages);
void mem_pages__exit(struct mem_pages *pages);
/* A mem_access_fn. */
int mem_pages__add(const struct mem_access *access, void *priv);
int mem_pages__finish(struct mem_pages *pages);

int mem_pages__print(const struct mem_pages *pages, const struct mem_totals *totals,
		     const struct mem_view_opts *opts);

#endif /* __PERF_MEM_PAGES_H */
