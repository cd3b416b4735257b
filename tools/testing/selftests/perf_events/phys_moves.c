// SPDX-License-Identifier: GPL-2.0
/* A sample's physical address follows pages that are shared, copied and moved. */

#include <pthread.h>

#include "page_probe.h"

#define NUMA_BALANCING	"/proc/sys/kernel/numa_balancing"

FIXTURE(moves) {
	size_t page;
	long ksm_run;
};

FIXTURE_SETUP(moves)
{
	if (geteuid())
		SKIP(return, "pagemap needs root");
	self->page = getpagesize();
	self->ksm_run = read_number(KSM_RUN);
}

FIXTURE_TEARDOWN(moves)
{
	write_number(KSM_RUN, self->ksm_run);
}

/* Maps one resident shared page twice, the second time with @flags. */
static void map_twice(struct __test_metadata *_metadata, char *views[2], int flags)
{
	int fd = memfd_create("page", 0);

	ASSERT_EQ(0, ftruncate(fd, getpagesize()));
	for (int i = 0; i < 2; i++) {
		views[i] = mmap(NULL, getpagesize(), READ_WRITE, i ? flags : MAP_SHARED, fd, 0);
		ASSERT_NE(MAP_FAILED, views[i]);
		views[i] += OFFSET;
		load_byte(views[i]);
	}
}

TEST_F(moves, one_page_at_two_addresses)
{
	char *views[2];

	map_twice(_metadata, views, MAP_SHARED);
	ASSERT_NE(views[0], views[1]);
	expect_page(_metadata, watch(_metadata, views[0]), pagemap_phys(views[1]), self->page);
	expect_page(_metadata, watch(_metadata, views[1]), pagemap_phys(views[0]), self->page);
}

TEST_F(moves, copy_on_write)
{
	char *views[2];

	map_twice(_metadata, views, MAP_PRIVATE);
	expect_page(_metadata, watch(_metadata, views[1]), pagemap_phys(views[0]), self->page);

	store_byte(views[1], 1);
	expect_mapped(_metadata, views[1], self->page);
	EXPECT_NE(watch(_metadata, views[0]).phys_addr, watch(_metadata, views[1]).phys_addr);
}

TEST_F(moves, migration)
{
	char *addr = map_small(self->page) + OFFSET;
	__u64 before;

	store_byte(addr, 1);
	before = watch(_metadata, addr).phys_addr;
	if (!move_page(addr, !page_node(addr)))
		SKIP(return, "needs two memory nodes");

	expect_mapped(_metadata, addr, self->page);
	EXPECT_NE(before, watch(_metadata, addr).phys_addr);
}

TEST_F(moves, collapse_and_split)
{
	char *area = map_pmd_range();
	char *addr = area + 7 * self->page + OFFSET;
	__u64 before;

	store_byte(addr, 1);
	expect_mapped(_metadata, addr, self->page);
	before = pagemap_phys(addr);

	madvise(area, pmd_size(), MADV_HUGEPAGE);
	if (madvise(area, pmd_size(), MADV_COLLAPSE))
		SKIP(return, "no transparent huge page");
	expect_mapped(_metadata, addr, pmd_size());
	EXPECT_NE(before, pagemap_phys(addr));

	ASSERT_EQ(0, munmap(area, self->page));
	expect_mapped(_metadata, addr, self->page);
}

TEST_F_TIMEOUT(moves, same_page_merging, PATIENCE)
{
	char *first = map_small(2 * self->page), *second = first + self->page;

	memset(first, 0x5a, 2 * self->page);
	if (madvise(first, 2 * self->page, MADV_MERGEABLE) || !write_number(KSM_RUN, 1))
		SKIP(return, "no KSM");
	while (pagemap_phys(first) != pagemap_phys(second))
		usleep(10000);

	expect_page(_metadata, watch(_metadata, first + OFFSET), pagemap_phys(second + OFFSET),
		    self->page);
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

/* Spins on a resident page until NUMA balancing has made it fault. */
static void expect_hinting_fault(struct __test_metadata *_metadata, char *addr, size_t size)
{
	struct perf_event_attr attr = fault_attr(PERF_COUNT_SW_PAGE_FAULTS);
	struct sample sample;
	pthread_t thread;
	__u64 phys;

	if (read_number(NUMA_BALANCING) < 1)
		SKIP(return, "NUMA balancing is off");

	/* The scan passes over the local pages of a process with one thread. */
	ASSERT_EQ(0, pthread_create(&thread, NULL, idle, NULL));
	store_byte(addr, 1);
	phys = pagemap_phys(addr);
	ASSERT_EQ(0, sampler_open(&probe_sampler, &attr, 0, -1, 8));
	while (!sampled(addr, &sample))
		load_byte(addr);

	expect_page(_metadata, sample, phys, size);
}

TEST_F_TIMEOUT(moves, numa_hinting, PATIENCE)
{
	expect_hinting_fault(_metadata, map_small(self->page) + OFFSET, self->page);
}

TEST_F_TIMEOUT(moves, numa_hinting_huge, PATIENCE)
{
	char *area = map_huge();

	if (!area)
		SKIP(return, "no transparent huge page");
	expect_hinting_fault(_metadata, area + pmd_size() / 2 + OFFSET, pmd_size());
}

TEST_HARNESS_MAIN
