/* SPDX-License-Identifier: GPL-2.0 */
/* Sorts millions of items by a number, in a few passes where qsort() takes twenty. */
#ifndef __PERF_MEM_RADIX_H
#define __PERF_MEM_RADIX_H

#include <linux/types.h>

struct mem_item {
	u32 key, index;
};

/* Stable and ascending. The result is in @to, and @from is overwritten. */
void mem_radix__sort(struct mem_item *from, struct mem_item *to, u32 nr);

#endif /* __PERF_MEM_RADIX_H */
