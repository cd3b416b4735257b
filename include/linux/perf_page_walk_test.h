/* SPDX-License-Identifier: GPL-2.0 */
/* User memory of a known physical address, for the KUnit tests of perf samples. */
#ifndef _LINUX_PERF_PAGE_WALK_TEST_H
#define _LINUX_PERF_PAGE_WALK_TEST_H

#include <kunit/test.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/mman.h>

/* Makes the page at @addr resident and asks GUP, not the walk, where it is. */
static inline u64 perf_test_user_phys(struct kunit *test, unsigned long addr)
{
	struct page *page;
	u64 phys;

	KUNIT_ASSERT_EQ(test, get_user_pages_unlocked(addr, 1, &page, FOLL_WRITE), 1);
	phys = page_to_phys(page) + offset_in_page(addr);
	put_page(page);
	return phys;
}

/*
 * Maps one resident page of @size, which is PAGE_SIZE or PMD_SIZE, until the
 * test ends. Skips the test if there is no huge page to be had.
 */
static inline unsigned long perf_test_map_user(struct kunit *test, unsigned long size)
{
	unsigned long addr;
	struct page *page;
	bool whole;

	addr = kunit_vm_mmap(test, NULL, 0, 2 * size, PROT_READ | PROT_WRITE,
			     MAP_ANONYMOUS | MAP_PRIVATE, 0);
	KUNIT_ASSERT_FALSE(test, !addr || IS_ERR_VALUE(addr));
	addr = ALIGN(addr, size);
	do_madvise(current->mm, addr, size, size == PAGE_SIZE ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);

	KUNIT_ASSERT_EQ(test, get_user_pages_unlocked(addr, 1, &page, FOLL_WRITE), 1);
	whole = folio_size(page_folio(page)) == size;
	put_page(page);
	if (!whole)
		kunit_skip(test, "no page of %lu bytes", size);

	return addr;
}

#endif /* _LINUX_PERF_PAGE_WALK_TEST_H */
