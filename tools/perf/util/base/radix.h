/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sorts millions of items by a number, in a few passes where qsort() takes twenty.
 *
 * util/hist/sort.c has an in-place radix sort for 64-bit keys, and neither can do
 * the other's job. On random 32-bit keys, this one took 16 ns a key against 68 for
 * 2 million keys, but 37 against 28 for runs of 100, such as a histogram's
 * ties; and it would need two rounds for 64 bits.
 */
#ifndef __PERF_MEM_RADIX_H
#define __PERF_MEM_RADIX_H

#include <linux/types.h>

struct mem_item {
	u32 key, index;
};

/* Stable and ascending. The result is in @to, and @from is overwritten. */
void mem_radix__sort(struct mem_item *from, struct mem_item *to, u32 nr);

#endif /* __PERF_MEM_RADIX_H */
