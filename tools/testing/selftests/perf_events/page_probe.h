/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the kernel take one sample of an address of the test's choosing. */
#ifndef SELFTESTS_PERF_PAGE_PROBE_H
#define SELFTESTS_PERF_PAGE_PROBE_H

#include <linux/hw_breakpoint.h>
#include <setjmp.h>
#include <signal.h>

#include "../kselftest_harness.h"
#include "mappings.h"
#include "sampler.h"

/* Where in a page the tests look, so that a lost offset shows */
#define OFFSET		0x5a8

/* How long a test waits for a kernel thread or scan */
#define PATIENCE	100

static struct sampler probe_sampler;
static sigjmp_buf probe_escape;

static void escape_fault(int signal)
{
	siglongjmp(probe_escape, 1);
}

static inline bool sampled(const void *addr, struct sample *sample)
{
	while (sampler_next(&probe_sampler, sample)) {
		if (sample->addr == (unsigned long)addr)
			return true;
	}
	return false;
}

/* Loads from @touch, which may be inaccessible, and returns @attr's sample of @addr. */
static inline struct sample probe(struct __test_metadata *_metadata, struct perf_event_attr attr,
				  const char *touch, const char *addr)
{
	struct sample sample;

	ASSERT_EQ(0, sampler_open(&probe_sampler, &attr, 0, -1, 8));
	signal(SIGSEGV, escape_fault);
	if (!sigsetjmp(probe_escape, 1))
		load_byte(touch);
	signal(SIGSEGV, SIG_DFL);

	ASSERT_TRUE(sampled(addr, &sample));
	sampler_close(&probe_sampler);
	return sample;
}

static inline struct perf_event_attr watchpoint_attr(const void *addr)
{
	struct perf_event_attr attr = sampler_attr(PERF_TYPE_BREAKPOINT, 0, SAMPLE_PAGE_FIELDS);

	attr.bp_type = HW_BREAKPOINT_RW;
	attr.bp_addr = (unsigned long)addr;
	attr.bp_len = HW_BREAKPOINT_LEN_1;
	return attr;
}

static inline struct perf_event_attr fault_attr(__u64 config)
{
	return sampler_attr(PERF_TYPE_SOFTWARE, config, SAMPLE_PAGE_FIELDS);
}

/* The sample of an access to a page that is resident */
static inline struct sample watch(struct __test_metadata *_metadata, const char *addr)
{
	return probe(_metadata, watchpoint_attr(addr), addr, addr);
}

/* The sample of a fault, before it is handled */
static inline struct sample fault(struct __test_metadata *_metadata, const char *addr)
{
	return probe(_metadata, fault_attr(PERF_COUNT_SW_PAGE_FAULTS), addr, addr);
}

/* The sample of a fault, after it was handled */
static inline struct sample minor_fault(struct __test_metadata *_metadata, const char *addr)
{
	return probe(_metadata, fault_attr(PERF_COUNT_SW_PAGE_FAULTS_MIN), addr, addr);
}

static inline void expect_page(struct __test_metadata *_metadata, struct sample sample,
			       __u64 phys, __u64 size)
{
	ASSERT_NE(0, phys);
	EXPECT_EQ(phys, sample.phys_addr);
	EXPECT_EQ(size, sample.data_page_size);
}

/* Checks a sample of @addr against pagemap. */
static inline void expect_mapped(struct __test_metadata *_metadata, const char *addr, __u64 size)
{
	struct sample sample = watch(_metadata, addr);

	expect_page(_metadata, sample, pagemap_phys(addr), size);
}

/* A resident transparent huge page, or NULL */
static inline char *map_huge(void)
{
	char *area = map_pmd_range();

	if (!area || madvise(area, pmd_size(), MADV_HUGEPAGE))
		return NULL;
	store_byte(area, 1);
	return madvise(area, pmd_size(), MADV_COLLAPSE) ? NULL : area;
}

#endif /* SELFTESTS_PERF_PAGE_PROBE_H */
