// SPDX-License-Identifier: GPL-2.0
/* Puts the lines in order: the proven first, then the written, by samples and by address. */
#include <errno.h>
#include <linux/kernel.h>
#include "util/base/radix.h"
#include "mem/report/share/share.h"

#define SAMPLES_BITS	62

static u64 address_key(const struct share_line *line)
{
	return line->paddr;
}

static u64 merit_key(const struct share_line *line)
{
	u64 class = !line->doubt << 1 | share_verdict__is_written(line->verdict);

	return ~(class << SAMPLES_BITS | line->samples);
}

/* Stable. @order is followed by as much room again. */
static void sort_by(const struct share *share, struct mem_item *order,
		    u64 (*key_of)(const struct share_line *line))
{
	struct mem_item *spare = order + share->nr_lines;

	for (size_t i = 0; i < share->nr_lines; i++)
		order[i].key = key_of(&share->lines[order[i].index]);
	mem_radix__sort(order, spare, share->nr_lines);

	for (size_t i = 0; i < share->nr_lines; i++)
		spare[i].key = key_of(&share->lines[spare[i].index]) >> 32;
	mem_radix__sort(spare, order, share->nr_lines);
}

int share__rank_lines(struct share *share)
{
	struct mem_item *order = mem_array__new(share->nr_lines, 2 * sizeof(*order));
	struct share_line *ranked = mem_array__new(share->nr_lines, sizeof(*ranked));

	if (!order || !ranked) {
		mem_array__free(order);
		mem_array__free(ranked);
		return -ENOMEM;
	}

	for (size_t i = 0; i < share->nr_lines; i++)
		order[i].index = i;
	sort_by(share, order, address_key);
	sort_by(share, order, merit_key);
	for (size_t i = 0; i < share->nr_lines; i++)
		ranked[i] = share->lines[order[i].index];

	mem_array__free(order);
	mem_array__free(share->lines);
	share->lines = ranked;
	return 0;
}
