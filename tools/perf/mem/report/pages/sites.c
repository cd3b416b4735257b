// SPDX-License-Identifier: GPL-2.0
/* Sums the samples up by allocation site, over all mappings and processes. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/pages/pages.h"
#include "mem/resolve/heap-sites.h"

static int compare_samples(const void *a, const void *b)
{
	const struct mem_pages_site *left = a, *right = b;

	return mem_compare(right->marks.samples, left->marks.samples) ?:
	       (left->site ? mem_compare(left->site->id, right->site->id) : 0);
}

static void add_portion(struct mem_pages_site *site, const struct mem_portion *portion, u32 rank)
{
	site->site = portion->site;
	mem_marks__add(&site->marks, &portion->marks);
	site->blocks += portion->blocks;
	site->bytes += portion->bytes;
	if (rank && (!site->rank || rank < site->rank))
		site->rank = rank;
}

int mem_pages__sum_sites(struct mem_pages *pages)
{
	const struct mem_portion *portions = pages->attribution.portions.entries;
	u32 nr = pages->attribution.portions.nr, nr_ids = 0, *ranks;

	if (!nr)
		return 0;

	for (u32 i = 0; i < nr; i++)
		nr_ids = max(nr_ids, portions[i].site_id + 1);
	pages->sites = calloc(nr_ids, sizeof(*pages->sites));
	ranks = pages->sites ? calloc(pages->nr_rows, sizeof(*ranks)) : NULL;
	if (!ranks)
		return -ENOMEM;

	for (size_t i = 0; i < pages->nr_candidates; i++)
		ranks[pages->candidates[i]->index] = i + 1;
	for (u32 i = 0; i < nr; i++) {
		struct mem_pages_site *site = &pages->sites[portions[i].site_id];

		pages->nr_sites += !site->site;
		add_portion(site, &portions[i], ranks[portions[i].area]);
	}
	free(ranks);

	qsort(pages->sites, nr_ids, sizeof(*pages->sites), compare_samples);
	return 0;
}
