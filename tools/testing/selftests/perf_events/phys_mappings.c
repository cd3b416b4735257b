// SPDX-License-Identifier: GPL-2.0
/* The physical address and page size of a sample, for each kind of mapping. */

#include <fcntl.h>
#include <limits.h>
#include <sched.h>

#include "page_probe.h"

FIXTURE(mapping) {
	size_t page;
};

FIXTURE_SETUP(mapping)
{
	if (geteuid())
		SKIP(return, "pagemap needs root");
	self->page = getpagesize();
}

FIXTURE_TEARDOWN(mapping)
{
}

TEST_F(mapping, anonymous)
{
	char *addr = map_small(self->page) + OFFSET;

	store_byte(addr, 1);
	expect_mapped(_metadata, addr, self->page);
}

TEST_F(mapping, file)
{
	int fd = open("/proc/self/exe", O_RDONLY);
	char *area = mmap(NULL, self->page, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);

	ASSERT_NE(MAP_FAILED, area);
	expect_mapped(_metadata, area + OFFSET, self->page);
}

TEST_F(mapping, shmem)
{
	char *area = mmap(NULL, self->page, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct sample sample;

	ASSERT_NE(MAP_FAILED, area);
	sample = minor_fault(_metadata, area + OFFSET);
	expect_page(_metadata, sample, pagemap_phys(area + OFFSET), self->page);
}

TEST_F(mapping, transparent_huge_page)
{
	char *area = map_huge();

	if (!area)
		SKIP(return, "no transparent huge page");
	expect_mapped(_metadata, area + OFFSET, pmd_size());
	expect_mapped(_metadata, area + pmd_size() - OFFSET, pmd_size());
}

TEST_F(mapping, zero_page)
{
	char *addr = map_small(self->page) + OFFSET;
	struct sample sample = minor_fault(_metadata, addr);

	expect_page(_metadata, sample, pagemap_phys(addr), self->page);
}

TEST_F(mapping, raw_pfn)
{
	int fd = open("/dev/mem", O_RDONLY);
	char *page = map_small(self->page);
	char *alias;
	__u64 phys;

	store_byte(page + OFFSET, 42);
	phys = pagemap_phys(page);
	alias = mmap(NULL, self->page, PROT_READ, MAP_SHARED, fd, phys);
	if (alias == MAP_FAILED)
		SKIP(return, "/dev/mem does not map RAM");

	ASSERT_EQ(42, load_byte(alias + OFFSET));
	expect_page(_metadata, watch(_metadata, alias + OFFSET), phys + OFFSET, self->page);
}

TEST_F(mapping, secret_memory)
{
	int fd = syscall(__NR_memfd_secret, 0);
	char *area;

	if (fd < 0)
		SKIP(return, "no memfd_secret()");
	ASSERT_EQ(0, ftruncate(fd, self->page));
	area = mmap(NULL, self->page, READ_WRITE, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, area);
	store_byte(area, 1);
	expect_mapped(_metadata, area + OFFSET, self->page);
}

static void expect_no_access(struct __test_metadata *_metadata, char *area, size_t size)
{
	char *addr = area + size / 2 + OFFSET;
	__u64 phys;

	store_byte(addr, 1);
	phys = pagemap_phys(addr);
	ASSERT_EQ(0, mprotect(area, size, PROT_NONE));
	expect_page(_metadata, fault(_metadata, addr), phys, size);
}

TEST_F(mapping, no_access)
{
	expect_no_access(_metadata, map_small(self->page), self->page);
}

TEST_F(mapping, no_access_huge)
{
	char *area = map_huge();

	if (!area)
		SKIP(return, "no transparent huge page");
	expect_no_access(_metadata, area, pmd_size());
}

static void expect_unknown(struct __test_metadata *_metadata, const char *addr)
{
	struct sample sample = fault(_metadata, addr);

	EXPECT_EQ(0, sample.phys_addr);
	EXPECT_EQ(0, sample.data_page_size);
}

TEST_F(mapping, not_resident)
{
	char *area = map_small(3 * self->page);

	store_byte(area, 1);
	store_byte(area + self->page, 1);
	ASSERT_EQ(0, madvise(area, self->page, MADV_DONTNEED));
	ASSERT_EQ(0, munmap(area + self->page, self->page));

	expect_unknown(_metadata, area + OFFSET);
	expect_unknown(_metadata, area + self->page + OFFSET);
	expect_unknown(_metadata, area + 2 * self->page + OFFSET);
}

#ifdef __aarch64__
TEST_F(mapping, tagged_pointer)
{
	char *addr = map_small(self->page) + OFFSET;
	char *tagged = (char *)((unsigned long)addr | 0x5aUL << 56);
	struct sample sample;

	sample = probe(_metadata, fault_attr(PERF_COUNT_SW_PAGE_FAULTS_MIN), tagged, addr);
	expect_page(_metadata, sample, pagemap_phys(addr), self->page);
}
#endif

/* The first number on the line of @path that ends in @name; 0 if there is none */
static __u64 address_in(const char *path, const char *name)
{
	FILE *file = fopen(path, "r");
	__u64 address = 0;
	char line[512];

	while (file && !address && fgets(line, sizeof(line), file)) {
		if (strstr(line, name))
			address = strtoull(line, NULL, 16);
	}
	if (file)
		fclose(file);
	return address;
}

TEST_F(mapping, kernel_image)
{
	__u64 variable = address_in("/proc/kallsyms", " sysctl_perf_event_paranoid\n");
	__u64 start = address_in("/proc/kallsyms", " _sdata\n");
	__u64 phys = address_in("/proc/iomem", " : Kernel data\n");
	struct perf_event_attr attr = watchpoint_attr((void *)variable);
	cpu_set_t only_this = {};
	int cpu = sched_getcpu();
	struct sample sample;

	if (!variable || !start || !phys)
		SKIP(return, "the kernel's addresses are hidden");

	/* arm64 watches kernel addresses only for a whole CPU. */
	CPU_SET(cpu, &only_this);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(only_this), &only_this));
	attr.exclude_kernel = 0;
	ASSERT_EQ(0, sampler_open(&probe_sampler, &attr, -1, cpu, 8));
	read_number("/proc/sys/kernel/perf_event_paranoid");
	ASSERT_TRUE(sampled((void *)variable, &sample));
	EXPECT_EQ(phys + variable - start, sample.phys_addr);
	EXPECT_GE(sample.data_page_size, self->page);
}

FIXTURE(hugetlb) {
	char pool[PATH_MAX];
	long pool_size;
	size_t size;
	char *area;
};

FIXTURE_VARIANT(hugetlb) {
	int shift;
};

FIXTURE_VARIANT_ADD(hugetlb, 2m) { 21 };
FIXTURE_VARIANT_ADD(hugetlb, 1g) { 30 };
#ifdef __aarch64__
FIXTURE_VARIANT_ADD(hugetlb, contiguous_ptes) { 16 };
FIXTURE_VARIANT_ADD(hugetlb, contiguous_pmds) { 25 };
#endif

FIXTURE_SETUP(hugetlb)
{
	if (geteuid())
		SKIP(return, "pagemap needs root");

	self->size = 1UL << variant->shift;
	snprintf(self->pool, sizeof(self->pool),
		 "/sys/kernel/mm/hugepages/hugepages-%zukB/nr_hugepages", self->size / 1024);
	self->pool_size = read_number(self->pool);
	if (!self->pool_size)
		write_number(self->pool, 1);

	self->area = mmap(NULL, self->size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS |
			  MAP_HUGETLB | variant->shift << MAP_HUGE_SHIFT, -1, 0);
	if (self->area == MAP_FAILED)
		SKIP(return, "no huge page of this size");
}

FIXTURE_TEARDOWN(hugetlb)
{
	munmap(self->area, self->size);
	write_number(self->pool, self->pool_size);
}

TEST_F_TIMEOUT(hugetlb, with_and_without_access, PATIENCE)
{
	store_byte(self->area, 1);
	expect_mapped(_metadata, self->area + OFFSET, self->size);
	expect_mapped(_metadata, self->area + self->size - OFFSET, self->size);
	expect_no_access(_metadata, self->area, self->size);
}

TEST_HARNESS_MAIN
