// SPDX-License-Identifier: GPL-2.0
/* Which mappings would gain from huge pages, and at what cost. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/report/pages/pages.h"

/* With fewer pages sampled twice, an estimate of the unsampled ones is noise. */
#define MIN_TWICE	5
/* The smallest gains, up to this part of the whole together, are not worth a change. */
#define MINOR_PART	0.05
/* Nor are TLB misses, in less than this part of the accesses. */
#define MINOR_MISSES	0.005
/* With fewer, a large table can't be told from a few pages. */
#define FEW_ACCESSES	50
/* The part of the accesses that may go to unseen pages, before a verdict is in doubt. */
#define DOUBTFUL_PART	0.2

static const struct {
	const char *name, *text;
} verdicts[MEM_PAGES_VERDICTS] = {
	[MEM_PAGES_CANDIDATE]	= { "candidate", "would gain from huge pages" },
	[MEM_PAGES_PART]	= { "part", "of the same data as a candidate" },
	[MEM_PAGES_HUGE]	= { "huge", "on huge pages already" },
	[MEM_PAGES_FITS_TLB]	= { "fits_tlb", "on so few pages that the TLB holds them" },
	[MEM_PAGES_MINOR]	= { "minor", "too seldom beyond the TLB's reach to matter" },
	[MEM_PAGES_SMALL]	= { "small", "in no aligned 2M that lies within one mapping" },
	[MEM_PAGES_INELIGIBLE]	= { "ineligible",
				    "in a file, a device, the kernel or no known mapping" },
	[MEM_PAGES_UNJUDGED]	= { "unjudged", "only first touches, or pages of unknown size" },
	[MEM_PAGES_FEW_SAMPLES]	= { "few_samples", "in mappings with too few samples to tell" },
};

const char *mem_pages_verdict__name(enum mem_pages_verdict verdict)
{
	return verdicts[verdict].name;
}

const char *mem_pages_verdict__text(enum mem_pages_verdict verdict)
{
	return verdicts[verdict].text;
}

/* Whether a program or its administrator can ask for huge pages there. */
static bool is_eligible(const struct mem_mapping *mapping)
{
	enum mem_object_kind kind = mapping->object->kind;

	return kind == MEM_OBJECT_ANON || kind == MEM_OBJECT_SHARED_ANON ||
	       kind == MEM_OBJECT_SYSV || kind == MEM_OBJECT_POSIX || kind == MEM_OBJECT_MEMFD;
}

static double most_pages(const struct mem_pages_row *row)
{
	const struct mem_mapping *mapping = row->area->mapping;
	u64 bytes = mapping->end - mapping->start;

	if (row->resident.known && !row->resident.outdated && !mapping->shared)
		bytes = row->resident.bytes;
	return (double)bytes * row->huge.pages / row->huge.bytes;
}

/* How many pages the accesses spread over: Chao's estimator, in its form for few repeats. */
static double working_set(const struct mem_pages_row *row)
{
	const struct mem_candidate *huge = &row->huge;
	double pages = huge->pages + huge->once * (huge->once - 1.0) / (2 * (huge->twice + 1));

	return fmax(fmin(pages, most_pages(row)), huge->pages);
}

/*
 * That is only a lower bound. The samples that had a page to themselves tell how
 * many accesses go to pages that were never seen (Good and Turing), and those
 * may be any number.
 */
static bool may_exceed_tlb(const struct mem_pages_row *row)
{
	return most_pages(row) > MEM_TLB_ENTRIES &&
	       row->huge.once > DOUBTFUL_PART * row->accesses;
}

static enum mem_pages_verdict judge(const struct mem_pages_row *row)
{
	const struct mem_candidate *huge = &row->huge;
	bool eligible = is_eligible(row->area->mapping);

	if (eligible && huge->regions && huge->gain > 0 && working_set(row) > MEM_TLB_ENTRIES)
		return MEM_PAGES_CANDIDATE;
	if (row->huge_accesses > row->accesses / 2)
		return MEM_PAGES_HUGE;
	if (!row->accesses || row->unjudged > row->accesses / 2)
		return MEM_PAGES_UNJUDGED;
	if (!eligible)
		return MEM_PAGES_INELIGIBLE;
	if (!huge->regions)
		return MEM_PAGES_SMALL;
	if (working_set(row) > MEM_TLB_ENTRIES)
		return MEM_PAGES_MINOR;
	return may_exceed_tlb(row) ? MEM_PAGES_FEW_SAMPLES : MEM_PAGES_FITS_TLB;
}

/* The part of the TLB entries that would go is taken for the part of the misses. */
static double gain(const struct mem_pages *pages, const struct mem_pages_row *row)
{
	const struct mem_candidate *huge = &row->huge;
	double misses = huge->tlb_misses;

	if (!huge->regions || !pages->weight)
		return 0;
	if (!pages->by_tlb_misses)
		misses = (double)huge->strain * pages->accesses / pages->weight;
	return misses * max(1 - huge->regions / working_set(row), 0.0);
}

static void estimate_cost(struct mem_candidate *huge)
{
	double unsampled = 0, used;

	/*
	 * Samples reach few of a large mapping's pages, so a dense one would look
	 * sparse. Chao's estimator tells from the repeats how many were missed.
	 */
	if (huge->twice >= MIN_TWICE)
		unsampled = (double)huge->once * huge->once / (2 * huge->twice);
	huge->span_bytes = huge->regions * MEM_REGION_SIZE;
	used = min(huge->bytes * (1 + unsampled / huge->pages), (double)huge->span_bytes);
	huge->extra_bytes = huge->span_bytes - (u64)(used + 0.5);
	huge->max_extra_bytes = huge->span_bytes - huge->bytes;
}

static void find_cost(struct mem_pages_row *row)
{
	const struct mem_mapping *mapping = row->area->mapping;
	const struct mem_resident *resident = &row->resident;
	/* Another process may have pages of a shared mapping that this one never touched. */
	bool complete = !resident->outdated && !mapping->shared;
	struct mem_candidate *huge = &row->huge;
	u64 absent = mapping->end - mapping->start - resident->bytes;

	if (resident->has_shape && resident->regions && complete) {
		huge->span_bytes = resident->regions * MEM_REGION_SIZE;
		huge->min_extra_bytes = resident->extra_bytes;
		huge->extra_bytes = resident->extra_bytes;
		huge->max_extra_bytes = resident->extra_bytes;
		huge->measured = true;
		return;
	}

	estimate_cost(huge);
	if (!resident->known)
		return;

	if (complete && huge->span_bytes > resident->bytes)
		huge->min_extra_bytes = min(huge->span_bytes - resident->bytes, absent);
	huge->extra_bytes = max(min(huge->extra_bytes, absent), huge->min_extra_bytes);
	huge->max_extra_bytes = max(min(huge->max_extra_bytes, absent), huge->extra_bytes);
	huge->measured = huge->min_extra_bytes == huge->max_extra_bytes;
}

/* The gain counts for as much as the memory would be put to use: of a range, its middle. */
static double worth(const struct mem_candidate *huge)
{
	double span = huge->span_bytes;

	return huge->gain * sqrt((1 - huge->min_extra_bytes / span) *
				 (1 - huge->extra_bytes / span));
}

static int descending(double left, double right, const void *a, const void *b)
{
	return (left < right) - (left > right) ?: mem_compare((uintptr_t)a, (uintptr_t)b);
}

static int compare_gain(const void *a, const void *b)
{
	const struct mem_pages_row *left = *(void * const *)a, *right = *(void * const *)b;

	return descending(left->huge.gain, right->huge.gain, left, right);
}

static int compare_worth(const void *a, const void *b)
{
	const struct mem_pages_row *left = *(void * const *)a, *right = *(void * const *)b;

	return descending(worth(&left->huge), worth(&right->huge), left, right);
}

static int compare_places(const void *a, const void *b)
{
	const struct mem_pages_row *left = *(void * const *)a, *right = *(void * const *)b;
	const struct mem_mapping *first = left->area->mapping, *second = right->area->mapping;

	return mem_compare(first->process->id, second->process->id) ?:
	       mem_compare((uintptr_t)left->huge.site, (uintptr_t)right->huge.site) ?:
	       mem_compare(first->start, second->start) ?: mem_compare(left->index, right->index);
}

static bool is_large_block(const struct mem_mapping *mapping)
{
	return mapping->use == MEM_USE_REMAPPED ||
	       (mem_mapping__is_plain(mapping) && !mapping->label);
}

/*
 * realloc() moves a block to another mapping. And as the kernel does not tell of
 * munmap(), a block that takes the place of a smaller one seems to be in two.
 */
static bool is_same_data(const struct mem_pages *pages, const struct mem_pages_row *low,
			 const struct mem_pages_row *high)
{
	const struct mem_mapping *first = low->area->mapping, *second = high->area->mapping;
	const char *user, *other;

	if (first->process != second->process || low->huge.site != high->huge.site)
		return false;
	if (!is_large_block(first) || !is_large_block(second))
		return false;
	if (low->huge.site)
		return true;
	if (first->end != second->start && first->use == second->use)
		return false;

	user = mem_attribution__user(&pages->attribution, low->index)->function;
	other = mem_attribution__user(&pages->attribution, high->index)->function;
	return user && other && !strcmp(user, other);
}

static void add_part(struct mem_pages_row *whole, struct mem_pages_row *part)
{
	struct mem_candidate *sum = &whole->huge;

	sum->gain += part->huge.gain;
	sum->size += part->huge.size;
	sum->regions += part->huge.regions;
	sum->span_bytes += part->huge.span_bytes;
	sum->min_extra_bytes += part->huge.min_extra_bytes;
	sum->extra_bytes += part->huge.extra_bytes;
	sum->max_extra_bytes += part->huge.max_extra_bytes;
	sum->measured &= part->huge.measured;
	part->verdict = MEM_PAGES_PART;
	part->whole = whole;
}

/* One change cures all mappings of the same data, so the busiest is the candidate for them. */
static void join_parts(struct mem_pages *pages)
{
	struct mem_pages_row **rows = pages->candidates;
	size_t nr = pages->nr_candidates, past;

	qsort(rows, nr, sizeof(*rows), compare_places);
	pages->nr_candidates = 0;
	for (size_t first = 0; first < nr; first = past) {
		struct mem_pages_row *whole = rows[first];

		for (past = first + 1;
		     past < nr && is_same_data(pages, rows[past - 1], rows[past]); past++)
			whole = min(whole, rows[past]);
		for (size_t i = first; i < past; i++) {
			if (rows[i] != whole)
				add_part(whole, rows[i]);
		}
		rows[pages->nr_candidates++] = whole;
	}
}

/* A hundred workers with a heap each have small gains, which together are not minor. */
static void drop_minor(struct mem_pages *pages)
{
	double room = MINOR_PART * pages->accesses;

	if (pages->by_tlb_misses)
		room = max(MINOR_PART * pages->tlb_misses, MINOR_MISSES * pages->accesses);

	qsort(pages->candidates, pages->nr_candidates, sizeof(*pages->candidates), compare_gain);
	for (; pages->nr_candidates; pages->nr_candidates--) {
		struct mem_pages_row *row = pages->candidates[pages->nr_candidates - 1];

		room -= row->huge.gain;
		if (room <= 0)
			break;
		row->verdict = row->huge_accesses > row->accesses / 2 ? MEM_PAGES_HUGE :
									MEM_PAGES_MINOR;
	}
}

int mem_pages__rank(struct mem_pages *pages)
{
	pages->candidates = calloc(pages->nr_rows, sizeof(*pages->candidates));
	if (!pages->candidates)
		return -ENOMEM;

	pages->by_tlb_misses = pages->tlb_known > pages->accesses / 2;
	for (size_t i = 0; i < pages->nr_rows; i++) {
		struct mem_pages_row *row = &pages->rows[i];

		row->huge.gain = gain(pages, row);
		row->verdict = judge(row);
		if (row->verdict != MEM_PAGES_CANDIDATE)
			continue;
		find_cost(row);
		row->huge.size = row->area->mapping->end - row->area->mapping->start;
		pages->candidates[pages->nr_candidates++] = row;
	}
	join_parts(pages);
	drop_minor(pages);

	qsort(pages->candidates, pages->nr_candidates, sizeof(*pages->candidates), compare_worth);
	for (size_t i = 0; i < pages->nr_candidates; i++) {
		pages->candidates[i]->huge.rank = i + 1;
		pages->attribution.attributed[pages->candidates[i]->index].flagged = true;
	}
	for (struct mem_pages_row *row = pages->rows; row < pages->rows + pages->nr_rows; row++) {
		if (row->whole && !row->whole->huge.rank)
			row->verdict = MEM_PAGES_MINOR;
		pages->by_verdict[row->verdict] += row->accesses;
	}
	return 0;
}

bool mem_pages__needs_samples(const struct mem_pages *pages)
{
	u64 in_doubt = 0;

	for (size_t i = 0; i < pages->nr_rows; i++) {
		if (pages->rows[i].verdict == MEM_PAGES_FEW_SAMPLES)
			in_doubt += pages->rows[i].huge.once;
	}
	return pages->accesses < FEW_ACCESSES || in_doubt > DOUBTFUL_PART * pages->accesses;
}
