// SPDX-License-Identifier: GPL-2.0
/* Sums the samples up by allocation site, over all mappings and processes. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/report/pages/pages.h"
#include "mem/resolve/heap-sites.h"

/* A site with less of a candidate's strain merely lies in the same mapping. */
#define STRAIN_PARTS	20

static u64 strain_of(const struct mem_pages *pages, const struct mem_portion *portion)
{
	const struct mem_site_strain *site = mem_set__find(&pages->site_strains,
		&(struct mem_site_strain){ .row = portion->area, .site_id = portion->site_id });

	return site ? site->strain : 0;
}

static bool strains(const struct mem_pages_row *row, u64 strain)
{
	return strain && strain * STRAIN_PARTS >= row->huge.strain;
}

void mem_pages__blame_sites(struct mem_pages *pages)
{
	for (u32 i = 0; i < pages->attribution.portions.nr; i++) {
		const struct mem_portion *portion = mem_set__entry(&pages->attribution.portions, i);
		struct mem_pages_row *row = &pages->rows[portion->area];
		u64 strain = strain_of(pages, portion);

		if (strain > row->huge.site_strain) {
			row->huge.site_strain = strain;
			row->huge.site = portion->site;
		}
	}
}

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
	u32 nr = pages->attribution.portions.nr, nr_ids = 0;
	const struct mem_pages_row **rows;

	if (!nr)
		return 0;

	for (u32 i = 0; i < nr; i++)
		nr_ids = max(nr_ids, portions[i].site_id + 1);
	pages->sites = calloc(nr_ids, sizeof(*pages->sites));
	rows = pages->sites ? calloc(pages->nr_rows, sizeof(*rows)) : NULL;
	if (!rows)
		return -ENOMEM;

	for (size_t i = 0; i < pages->nr_rows; i++)
		rows[pages->rows[i].index] = &pages->rows[i];
	for (u32 i = 0; i < nr; i++) {
		struct mem_pages_site *site = &pages->sites[portions[i].site_id];
		const struct mem_pages_row *row = rows[portions[i].area];
		u32 rank = (row->whole ?: row)->huge.rank;

		pages->nr_sites += !site->site;
		add_portion(site, &portions[i],
			    strains(row, strain_of(pages, &portions[i])) ? rank : 0);
	}
	free(rows);

	qsort(pages->sites, nr_ids, sizeof(*pages->sites), compare_samples);
	return 0;
}
