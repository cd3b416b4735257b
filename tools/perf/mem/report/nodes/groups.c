// SPDX-License-Identifier: GPL-2.0
/* Counts the samples of each thread, or of each allocation site, by node. */
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include "mem/report/nodes/nodes.h"
#include "mem/resolve/heap-sites.h"

int mem_node_groups__add(struct mem_node_groups *groups, const struct mem_access *access,
			 const struct heap_site *site, u32 node, enum mem_locality locality)
{
	/* A thread is still the same one after an exec, under its new name. */
	struct mem_node_part key = { .id = site ? site->id : access->thread->task, .node = node };
	struct mem_node_part *part = mem_set__findnew(&groups->parts, &key);

	if (IS_ERR(part))
		return PTR_ERR(part);

	part->thread = site ? NULL : access->thread;
	part->site = site;
	part->by_locality[locality]++;
	mem_tally__add(&part->all, access);
	return 0;
}

static int compare_parts(const void *a, const void *b)
{
	const struct mem_node_part *left = a, *right = b;

	return mem_compare(left->id, right->id) ?:
	       mem_compare(right->all.samples, left->all.samples) ?:
	       mem_compare(left->node, right->node);
}

static int compare_groups(const void *a, const void *b)
{
	const struct mem_node_part *left = &((const struct mem_node_group *)a)->sum;
	const struct mem_node_part *right = &((const struct mem_node_group *)b)->sum;

	return mem_compare(right->by_locality[MEM_REMOTE], left->by_locality[MEM_REMOTE]) ?:
	       mem_compare(right->all.samples, left->all.samples) ?:
	       mem_compare(left->id, right->id);
}

static void add_part(struct mem_node_group *group, const struct mem_node_part *part)
{
	struct mem_node_part *sum = &group->sum;

	group->nr_parts++;
	sum->all.samples += part->all.samples;
	sum->all.weighed += part->all.weighed;
	sum->all.weight += part->all.weight;
	for (int locality = 0; locality < MEM_LOCALITY_MAX; locality++)
		sum->by_locality[locality] += part->by_locality[locality];
}

int mem_node_groups__finish(struct mem_node_groups *groups)
{
	struct mem_node_part *parts = groups->parts.entries;
	u32 nr = groups->parts.nr;

	if (!nr)
		return 0;

	groups->entries = calloc(nr, sizeof(*groups->entries));
	if (!groups->entries)
		return -ENOMEM;

	mem_set__seal(&groups->parts);
	qsort(parts, nr, sizeof(*parts), compare_parts);
	for (u32 i = 0; i < nr; i++) {
		if (i && parts[i].id == parts[i - 1].id)
			add_part(&groups->entries[groups->nr - 1], &parts[i]);
		else
			groups->entries[groups->nr++] = (struct mem_node_group){
				.sum = parts[i], .parts = &parts[i], .nr_parts = 1
			};
	}
	qsort(groups->entries, groups->nr, sizeof(*groups->entries), compare_groups);
	return 0;
}
