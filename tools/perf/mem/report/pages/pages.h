/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem pages: the page sizes of each mapping, and which want huge pages. */
#ifndef __PERF_MEM_PAGES_H
#define __PERF_MEM_PAGES_H

#include <linux/bits.h>
#include "util/mem/sample.h"
#include "mem/output/changes.h"
#include "mem/structures/attribution.h"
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
	MEM_PAGES_PART,
	MEM_PAGES_HUGE,
	MEM_PAGES_FITS_TLB,
	MEM_PAGES_MINOR,
	MEM_PAGES_SMALL,
	MEM_PAGES_INELIGIBLE,
	MEM_PAGES_UNJUDGED,
	MEM_PAGES_FEW_SAMPLES,
	MEM_PAGES_VERDICTS,
};

/* What a process was seen to use. */
enum mem_runtime {
	MEM_RUNTIME_GLIBC	= BIT(0),
	MEM_RUNTIME_JEMALLOC	= BIT(1),
	MEM_RUNTIME_PREFIX_JE	= BIT(2),
	MEM_RUNTIME_PREFIX_RJEM	= BIT(3),
	MEM_RUNTIME_MIMALLOC	= BIT(4),
	MEM_RUNTIME_NO_SWITCH	= BIT(5),	/* a malloc() that has none for huge pages */
	MEM_RUNTIME_JAVA	= BIT(6),
	MEM_RUNTIME_GO		= BIT(7),
	MEM_RUNTIME_PYTHON	= BIT(8),
	MEM_RUNTIME_POSTGRES	= BIT(9),
};

/* What to do about a candidate. All but the first two may be NULL. */
struct mem_advice {
	const char *action;		/* a word, for programs */
	const char *text;
	const char *environment;	/* "NAME=value ...", if that follows the advice */
	const char *setting;		/* what root must do first */
	const char *alloc_site;		/* whose blocks strain the TLB most */
	const char *variable;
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

	u64 size;			/* of its mappings */
	const struct heap_site *site;	/* with most of the strain, or NULL */
	u64 site_strain;
	unsigned int runtime;		/* MEM_RUNTIME_* */
	struct mem_advice advice;
	char *pool_setting, *hedged_text;	/* own those parts of the advice, or are NULL */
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
	const struct mem_pages_row *whole;	/* the candidate that it is a part of, or NULL */
	struct mem_resident resident;
};

/* The portions of one allocation site, together. */
struct mem_pages_site {
	const struct heap_site *site;
	struct mem_marks marks;
	u64 blocks, bytes;
	u32 rank;			/* of the best candidate that it strains, or 0 */
};

struct mem_site_strain {
	u32 row, site_id;
	u64 strain;
};

/* Runs of small mappings that lie side by side. */
struct mem_neighbours {
	struct mem_pool *mappings;
	size_t nr_seen;			/* of those */
	struct mem_run *runs;		/* numbered from 1 */
	size_t nr_runs, max_runs;
	u32 *run_of;			/* by a mapping's id */
	size_t max_ids;
	struct mem_set edges, stand_ins;
};

/* What is needed of an access to count its page. */
struct mem_page_access {
	u64 vaddr, page_size, weight;
	u32 row;
	u32 site;			/* its index in site_strains plus 1, or 0 */
	bool small, first, missed_tlb;
};

/* Pages are counted in batches, so that their cache misses overlap. */
#define MEM_PAGES_BATCH	256

struct mem_pages {
	struct mem_attribution attribution;	/* a marked sample is on a huge page */
	struct mem_neighbours neighbours;
	struct mem_set regions, large_pages, site_strains;
	struct mem_page_access batch[MEM_PAGES_BATCH];
	u32 nr_batched;
	struct mem_tlb_entry {
		u64 tag;
		u64 weight;			/* of its first sample, while alone */
		u32 site;			/* likewise */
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
	u64 by_verdict[MEM_PAGES_VERDICTS];	/* accesses */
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
/* Whether more samples may well show a candidate. */
bool mem_pages__needs_samples(const struct mem_pages *pages);
const char *mem_pages_verdict__name(enum mem_pages_verdict verdict);
const char *mem_pages_verdict__text(enum mem_pages_verdict verdict);

/* neighbours.c */
extern const char * const mem_neighbours__label;

void mem_neighbours__init(struct mem_neighbours *neighbours, struct mem_reader *reader);
void mem_neighbours__exit(struct mem_neighbours *neighbours);
/* Returns @mapping, the one that stands for its run, or an ERR_PTR(). */
struct mem_mapping *mem_neighbours__join(struct mem_neighbours *neighbours,
					 struct mem_mapping *mapping);
/* Gives the latter their bounds. */
void mem_neighbours__finish(struct mem_neighbours *neighbours);

/* Private memory that has no name and no known use. */
static inline bool mem_mapping__is_plain(const struct mem_mapping *mapping)
{
	return mapping->object->kind == MEM_OBJECT_ANON && mapping->object->path[0] != '[' &&
	       mapping->use == MEM_USE_OTHER;
}

/* sites.c: the first before the rows are sorted, and the second once they are ranked. */
void mem_pages__blame_sites(struct mem_pages *pages);
int mem_pages__sum_sites(struct mem_pages *pages);

/* runtime.c and advice.c: for each candidate. */
int mem_pages__find_runtimes(struct mem_pages *pages);
int mem_pages__find_advice(struct mem_pages *pages);
/* What a candidate holds, in words to follow its size: *@link, and then a name. */
const char *mem_pages__where(const struct mem_pages *pages, const struct mem_pages_row *row,
			     const char **link);

/* text.c. With a baseline, the CSV has the changes. */
int mem_pages__print(struct mem_pages *pages, const struct mem_view_opts *opts, bool by_site);

#endif /* __PERF_MEM_PAGES_H */
