/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem pages: the page sizes of each mapping, and which want huge pages. */
#ifndef __PERF_MEM_PAGES_H
#define __PERF_MEM_PAGES_H

#include <linux/bits.h>
#include "util/mem/sample.h"
#include "mem/output/changes.h"
#include "mem/read/attribution.h"
#include "mem/read/residency.h"

struct mem_view_opts;

#define MEM_SMALL_SHIFT		12
#define MEM_REGION_SHIFT	21
#define MEM_REGION_SIZE		BIT_ULL(MEM_REGION_SHIFT)
/* One of them is "unknown". No MMU has nearly as many. */
#define MEM_PAGES_MAX_SIZES	16
/* So many pages fit the second-level TLB of any CPU, with room to spare. */
#define MEM_TLB_BITS		9
#define MEM_TLB_ENTRIES		BIT(MEM_TLB_BITS)

/* Whether a mapping would gain from huge pages, or why not. */
enum mem_pages_verdict {
	MEM_PAGES_CANDIDATE,
	MEM_PAGES_HUGE,
	MEM_PAGES_FITS_TLB,
	MEM_PAGES_MINOR,
	MEM_PAGES_SMALL,
	MEM_PAGES_INELIGIBLE,
	MEM_PAGES_UNJUDGED,
	MEM_PAGES_VERDICTS,
};

/* The 2M regions of a mapping that have small pages and could have a huge one. */
struct mem_candidate {
	u64 regions, pages, bytes;	/* those that were sampled */
	u64 once, twice;		/* the pages that were sampled just so often */
	u64 strain, tlb_misses;		/* first touches left out */
	u64 busiest, busiest_strain;	/* the address of a region, and its part */

	u32 rank;			/* from 1; 0 if there is nothing to gain */
	double gain;			/* in samples, or in TLB misses */
	/* The memory that huge pages would add. All three are equal if it was measured. */
	u64 min_extra_bytes;
	u64 extra_bytes;		/* by an estimate of the pages in use */
	u64 max_extra_bytes;		/* if only the pages that were seen are in use */
	u64 span_bytes;			/* of the huge pages that those are a part of */
	bool measured;
};

/* What the kernel said of a mapping. */
struct mem_resident {
	struct mem_look look;
	bool known;			/* there are bytes and huge_bytes */
	bool outdated;			/* many sampled pages were not resident yet */
	bool has_shape;			/* there are regions and extra_bytes */
	u64 bytes, huge_bytes;
	u64 regions, extra_bytes;	/* that have small pages, and their rest */
	u64 flags;			/* VMA_*, of its largest part that has small pages */
	u64 checked, absent;		/* sampled pages */
};

struct mem_pages_row {
	const struct mem_area *area;
	u32 index;			/* the area's */
	enum mem_pages_verdict verdict;
	u64 samples;
	u64 accesses, huge_accesses, unjudged;	/* first touches left out */
	u64 tlb_known, tlb_misses;
	u64 by_size[MEM_PAGES_MAX_SIZES];	/* indexed as mem_pages::sizes is */
	u64 pages, regions;
	struct mem_candidate huge;
	struct mem_resident resident;
};

/* The portions of one allocation site, together. */
struct mem_pages_site {
	const struct heap_site *site;
	struct mem_marks marks;
	u64 blocks, bytes;
	u32 rank;			/* of the best candidate that it has samples in, or 0 */
};

/* What is needed of an access to count its page. */
struct mem_page_access {
	u64 vaddr, page_size, weight;
	u32 row;
	bool small, first, missed_tlb;
};

/* Pages are counted in batches, so that their cache misses overlap. */
#define MEM_PAGES_BATCH	256

struct mem_pages {
	struct mem_attribution attribution;	/* a marked sample is on a huge page */
	struct mem_set regions, large_pages;
	struct mem_page_access batch[MEM_PAGES_BATCH];
	u32 nr_batched;
	struct mem_tlb_entry {
		u64 tag;
		u64 weight;			/* of its first sample, while alone */
	} tlb[MEM_TLB_ENTRIES];
	u64 sizes[MEM_PAGES_MAX_SIZES];		/* as they first came; sizes[0] is 0 */
	u32 nr_sizes;
	struct mem_pages_row *rows;		/* one for each area */
	size_t nr_rows, max_rows;
	u64 accesses, weight;			/* first touches left out */
	u64 tlb_known, tlb_misses;		/* likewise */
	u64 unjudged;				/* the accesses whose page may be huge */
	u64 unknown_sizes[MEM_UNKNOWN_MAX];	/* samples, by reason */

	/* Set by mem_pages__finish(), which also sorts the rows by samples. */
	u64 samples, by_size[MEM_PAGES_MAX_SIZES];
	/* The indexes of the sizes that have samples: ascending, and "unknown" last. */
	u32 order[MEM_PAGES_MAX_SIZES];
	u32 nr_ordered;
	struct mem_pages_row **candidates;	/* best first */
	size_t nr_candidates;
	bool by_tlb_misses;			/* the unit of gain */
	struct mem_pages_site *sites;		/* by samples */
	size_t nr_sites;

	struct mem_comparison comparison;
};

void mem_pages__init(struct mem_pages *pages, struct mem_reader *reader);
void mem_pages__exit(struct mem_pages *pages);
/* A mem_access_fn. */
int mem_pages__add(const struct mem_access *access, void *priv);
int mem_pages__finish(struct mem_pages *pages);

/* resident.c: in this order, with a check for each sampled page. */
void mem_resident__measure(struct mem_resident *resident, const struct residency *residency,
			   const struct mem_mapping *mapping);
void mem_resident__check(struct mem_resident *resident, u64 vaddr);
void mem_resident__finish(struct mem_resident *resident);

/* rank.c: once the rows are summed up and sorted. */
int mem_pages__rank(struct mem_pages *pages);
const char *mem_pages_verdict__name(enum mem_pages_verdict verdict);
const char *mem_pages_verdict__text(enum mem_pages_verdict verdict);

/* sites.c: once they are ranked. */
int mem_pages__sum_sites(struct mem_pages *pages);

/* advice.c: what to do about a candidate. */
struct mem_advice {
	const char *action;		/* a word, for programs */
	const char *text;
	const char *setting;		/* what root must do first, or NULL */
	const char *alloc_site;		/* where most of its samples are, or NULL */
	const char *variable;		/* likewise */
};

struct mem_advice mem_pages__advise(const struct mem_pages *pages, const struct mem_pages_row *row);

/* text.c. With a baseline, the CSV has the changes. */
int mem_pages__print(struct mem_pages *pages, const struct mem_view_opts *opts, bool by_site);

#endif /* __PERF_MEM_PAGES_H */
