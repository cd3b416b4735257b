/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arrays that may be hundreds of megabytes, and are used at random. In small
 * pages, their faults and TLB misses would take a third of a report's time.
 */
#ifndef __PERF_MEM_ARRAY_H
#define __PERF_MEM_ARRAY_H

#include <stddef.h>
#include <linux/types.h>

/* Zeroed. These two return NULL if memory runs out. */
void *mem_array__new(size_t nr, size_t size);
/* @array may be NULL. What is added is not zeroed. */
void *mem_array__grow(void *array, size_t nr, size_t size);
void mem_array__free(void *array);

/* For qsort(): -1, 0 or 1. */
static inline int mem_compare(unsigned long long a, unsigned long long b)
{
	return (a > b) - (a < b);
}

/* The function for qsort(), of entries that start with their key of 64 bits. */
static inline int mem_compare_keys(const void *a, const void *b)
{
	return mem_compare(*(const u64 *)a, *(const u64 *)b);
}

/* A binary search: the first index @i for which @is_before is false, or else @nr. */
#define mem_search(i, nr, is_before) ({					\
	size_t __low = 0, __high = (nr);				\
									\
	while (__low < __high) {					\
		size_t __middle = (__low + __high) / 2, i = __middle;	\
									\
		if (is_before)						\
			__low = __middle + 1;				\
		else							\
			__high = __middle;				\
	}								\
	__low;								\
})

#endif /* __PERF_MEM_ARRAY_H */
