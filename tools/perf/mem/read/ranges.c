// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>
#include "mem/read/ranges.h"

#define FANOUT		32
/* One range may become three, before the node is split. */
#define MAX_GROWTH	2

/* Nodes are split but never joined, so the height goes by the number of changes. */
struct mem_range_node {
	u32 users;
	u32 nr;
	bool is_run;	/* all that is under it is adjacent and alike */
	struct mem_range entries[FANOUT + MAX_GROWTH];
};

bool mem_mapping__same_backing(const struct mem_mapping *a, const struct mem_mapping *b)
{
	if (a->object->kind == MEM_OBJECT_ANON)
		return b->object->kind == MEM_OBJECT_ANON && a->hugetlb == b->hugetlb;
	return a->object == b->object && a->shared == b->shared &&
	       a->start - a->pgoff == b->start - b->pgoff;
}

/* Whether the kernel would merge them, if they were neighbours. */
static bool mem_mapping__is_like(const struct mem_mapping *a, const struct mem_mapping *b)
{
	return a->prot == b->prot && mem_mapping__same_backing(a, b);
}

struct mem_range_node *mem_ranges__get(struct mem_range_node *root)
{
	if (root)
		root->users++;
	return root;
}

void mem_ranges__put(struct mem_range_node *root)
{
	if (!root || --root->users)
		return;

	for (u32 i = 0; i < root->nr; i++)
		mem_ranges__put(root->entries[i].child);
	free(root);
}

/* The index of the first entry that ends above @vaddr. */
static u32 search(const struct mem_range_node *node, u64 vaddr)
{
	u32 first = 0;

	/* Written so as to need no branch that depends on the address. */
	for (u32 nr = node->nr; nr > 1; nr -= nr / 2)
		first += node->entries[first + nr / 2 - 1].end <= vaddr ? nr / 2 : 0;
	return first + (node->nr && node->entries[first].end <= vaddr);
}

/* How many entries start below @vaddr. */
static u32 count_below(const struct mem_range_node *node, u64 vaddr)
{
	u32 i = search(node, vaddr);

	return i + (i < node->nr && node->entries[i].start < vaddr);
}

const struct mem_range *mem_ranges__from(const struct mem_range_node *node, u64 vaddr)
{
	const struct mem_range *entry = NULL;

	for (; node; node = entry->child) {
		u32 i = search(node, vaddr);

		if (i == node->nr)
			return NULL;
		entry = &node->entries[i];
	}
	return entry;
}

const struct mem_range *mem_ranges__below(const struct mem_range_node *node, u64 vaddr)
{
	const struct mem_range *entry = NULL;

	for (; node; node = entry->child) {
		u32 nr = count_below(node, vaddr);

		if (!nr)
			return NULL;
		entry = &node->entries[nr - 1];
	}
	return entry;
}

static bool is_run(const struct mem_range *entry)
{
	return !entry->child || entry->child->is_run;
}

/* The entry that stands for @node in its parent. It has the mapping of the latest origin. */
static struct mem_range sum_up(struct mem_range_node *node)
{
	const struct mem_range *entries = node->entries;
	struct mem_mapping *youngest = entries[0].mapping;

	node->is_run = is_run(&entries[0]);
	for (u32 i = 1; i < node->nr && node->is_run; i++) {
		node->is_run = is_run(&entries[i]) && entries[i].start == entries[i - 1].end &&
			       mem_mapping__is_like(entries[i].mapping, youngest);
		if (entries[i].mapping->origin > youngest->origin)
			youngest = entries[i].mapping;
	}
	return (struct mem_range){ entries[0].start, entries[node->nr - 1].end, youngest, node };
}

static void replace(struct mem_range_node *node, u32 first, u32 past,
		    const struct mem_range *by, u32 nr)
{
	struct mem_range *entries = node->entries;

	memmove(&entries[first + nr], &entries[past], (node->nr - past) * sizeof(*entries));
	for (u32 i = 0; i < nr; i++)
		entries[first + i] = by[i];
	node->nr += nr - (past - first);
}

static struct mem_range_node *new_node(const struct mem_range *entries, u32 nr)
{
	struct mem_range_node *node = zalloc(sizeof(*node));

	if (node) {
		node->users = 1;
		replace(node, 0, 0, entries, nr);
	}
	return node;
}

static int make_private(struct mem_range_node **link)
{
	struct mem_range_node *node = *link, *copy;

	if (node && node->users == 1)
		return 0;

	copy = node ? new_node(node->entries, node->nr) : new_node(NULL, 0);
	if (!copy)
		return -ENOMEM;
	for (u32 i = 0; i < copy->nr; i++)
		mem_ranges__get(copy->entries[i].child);
	mem_ranges__put(node);
	*link = copy;
	return 0;
}

/* Brings entry @i up to date with its child, and splits that if it is too full. */
static int refresh(struct mem_range_node *node, u32 i)
{
	struct mem_range_node *child = node->entries[i].child, *sibling = NULL;
	struct mem_range halves[2];

	if (child->nr > FANOUT) {
		sibling = new_node(&child->entries[FANOUT / 2], child->nr - FANOUT / 2);
		if (!sibling)
			return -ENOMEM;
		child->nr = FANOUT / 2;
		halves[1] = sum_up(sibling);
	}
	halves[0] = sum_up(child);
	replace(node, i, i + 1, halves, sibling ? 2 : 1);
	return 0;
}

/* Puts @parts in place of all that is in [start, end). No range crosses those bounds. */
static int splice(struct mem_range_node **link, u64 start, u64 end,
		  const struct mem_range *parts, u32 nr)
{
	struct mem_range_node *node;
	u32 first, past;

	if (make_private(link))
		return -ENOMEM;

	node = *link;
	first = search(node, start);
	past = count_below(node, end);
	if (!node->entries[0].child) {
		replace(node, first, past, parts, nr);
		return 0;
	}

	/* Between two children, either will do. */
	if (first == past) {
		first -= first == node->nr;
		past = first + 1;
	}
	for (u32 i = past; i-- > first; ) {
		struct mem_range *entry = &node->entries[i];
		u32 nr_here = i == first ? nr : 0;

		if (!nr_here && entry->start >= start && entry->end <= end) {
			mem_ranges__put(entry->child);
			replace(node, i, i + 1, NULL, 0);
		} else if (splice(&entry->child, start, end, parts, nr_here) || refresh(node, i)) {
			return -ENOMEM;
		}
	}
	return 0;
}

int mem_ranges__assign(struct mem_range_node **root, u64 start, u64 end,
		       struct mem_mapping *mapping)
{
	const struct mem_range *low = mem_ranges__from(*root, start);
	const struct mem_range *high = mem_ranges__from(*root, end);
	struct mem_range parts[1 + MAX_GROWTH];
	struct mem_range_node *top;
	u32 nr = 0;

	if (low && low->start < start)
		parts[nr++] = (struct mem_range){ low->start, start, low->mapping, NULL };
	parts[nr++] = (struct mem_range){ start, end, mapping, NULL };
	if (high && high->start < end)
		parts[nr++] = (struct mem_range){ end, high->end, high->mapping, NULL };

	if (splice(root, parts[0].start, parts[nr - 1].end, parts, nr))
		return -ENOMEM;
	if ((*root)->nr <= FANOUT)
		return 0;

	top = new_node(&(struct mem_range){ .child = *root }, 1);
	if (!top)
		return -ENOMEM;
	*root = top;
	return refresh(top, 0);
}

struct trim {
	const struct mem_mapping *like;
	u64 start, end;
	const struct mem_range *youngest;
};

static bool can_drop(const struct trim *trim, const struct mem_range *entry)
{
	return entry->start >= trim->start && entry->end <= trim->end && is_run(entry) &&
	       mem_mapping__is_like(entry->mapping, trim->like);
}

static void trim_start(struct trim *trim, const struct mem_range_node *node)
{
	for (u32 i = search(node, trim->start); i < node->nr; i++) {
		const struct mem_range *entry = &node->entries[i], *youngest = trim->youngest;

		if (entry->start == trim->start && can_drop(trim, entry)) {
			trim->start = entry->end;
			if (!youngest || entry->mapping->origin > youngest->mapping->origin)
				trim->youngest = entry;
		} else if (entry->child) {
			trim_start(trim, entry->child);
		}
		if (trim->start != entry->end)
			break;
	}
}

static void trim_end(struct trim *trim, const struct mem_range_node *node)
{
	for (u32 i = count_below(node, trim->end); i--; ) {
		const struct mem_range *entry = &node->entries[i];

		if (entry->end == trim->end && can_drop(trim, entry))
			trim->end = entry->start;
		else if (entry->child)
			trim_end(trim, entry->child);
		if (trim->end != entry->start)
			break;
	}
}

const struct mem_range *mem_ranges__trim(const struct mem_range_node *root,
					 const struct mem_mapping *like, u64 *start, u64 *end)
{
	struct trim trim = { like, *start, *end, NULL };
	const struct mem_range *entry;

	if (!root)
		return NULL;

	trim_start(&trim, root);
	trim_end(&trim, root);
	*start = trim.start;
	*end = trim.end;

	for (entry = trim.youngest; entry && entry->child; ) {
		const struct mem_mapping *wanted = entry->mapping;

		for (entry = entry->child->entries; entry->mapping != wanted; entry++)
			;
	}
	return entry;
}
