/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to make and move memory that several memory sampling tests need. */
#ifndef SELFTESTS_PERF_MAPPINGS_H
#define SELFTESTS_PERF_MAPPINGS_H

#include <linux/mempolicy.h>
#include <linux/mman.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READ_WRITE	(PROT_READ | PROT_WRITE)
#define KSM_RUN		"/sys/kernel/mm/ksm/run"

/* One load or store that the compiler can neither drop nor move */
static inline char load_byte(const char *addr)
{
	return __atomic_load_n(addr, __ATOMIC_ACQUIRE);
}

static inline void store_byte(char *addr, char value)
{
	__atomic_store_n(addr, value, __ATOMIC_RELEASE);
}

/* A page of page-table entries maps this much. */
static inline size_t pmd_size(void)
{
	return getpagesize() / sizeof(long long) * getpagesize();
}

/* Private memory that is not resident yet and will get small pages; NULL on failure */
static inline char *map_small(size_t size)
{
	char *area = mmap(NULL, size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED)
		return NULL;
	madvise(area, size, MADV_NOHUGEPAGE);
	return area;
}

/* An aligned range of pmd_size() bytes; MADV_HUGEPAGE makes it a huge page. */
static inline char *map_pmd_range(void)
{
	size_t size = pmd_size(), lead;
	char *area = map_small(2 * size);

	if (!area)
		return NULL;
	lead = -(unsigned long)area % size;
	munmap(area, lead);
	munmap(area + lead + size, size - lead);
	return area + lead;
}

/* The node of the page at @addr, or a negative error */
static inline int page_node(void *addr)
{
	int node;

	return syscall(__NR_move_pages, 0, 1, &addr, NULL, &node, 0) ? -1 : node;
}

static inline bool move_page(void *addr, int node)
{
	int status;

	return !syscall(__NR_move_pages, 0, 1, &addr, &node, &status, MPOL_MF_MOVE) &&
	       status == node;
}

#endif /* SELFTESTS_PERF_MAPPINGS_H */
