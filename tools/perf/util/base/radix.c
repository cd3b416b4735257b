// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include "util/base/radix.h"

#define DIGIT_BITS	11
#define NR_BUCKETS	BIT(DIGIT_BITS)
/* Odd, so that the last pass ends in the other array. */
#define NR_DIGITS	3

static u32 digit(struct mem_item item, int which)
{
	return (item.key >> which * DIGIT_BITS) % NR_BUCKETS;
}

void mem_radix__sort(struct mem_item *from, struct mem_item *to, u32 nr)
{
	u32 next[NR_DIGITS][NR_BUCKETS] = {};

	for (u32 i = 0; i < nr; i++) {
		for (int d = 0; d < NR_DIGITS; d++)
			next[d][digit(from[i], d)]++;
	}

	for (int d = 0; d < NR_DIGITS; d++) {
		struct mem_item *sorted = to;

		for (u32 bucket = 0, start = 0; bucket < NR_BUCKETS; bucket++) {
			u32 size = next[d][bucket];

			next[d][bucket] = start;
			start += size;
		}
		for (u32 i = 0; i < nr; i++)
			to[next[d][digit(from[i], d)]++] = from[i];
		to = from;
		from = sorted;
	}
}
