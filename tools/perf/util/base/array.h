/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arrays that may be hundreds of megabytes, and are used at random. In small
 * pages, their faults and TLB misses would take a third of a report's time.
 */
#ifndef __PERF_MEM_ARRAY_H
#define __PERF_MEM_ARRAY_H

#include <stddef.h>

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

#endif /* __PERF_MEM_ARRAY_H */
