// SPDX-License-Identifier: GPL-2.0
/* PERF_SAMPLE_PAGE_SIZE is another name for PERF_SAMPLE_DATA_PAGE_SIZE. */

#include "page_probe.h"

#ifndef PERF_SAMPLE_PAGE_SIZE
#error Programs look for this name with the preprocessor
#endif

TEST(gives_the_data_page_size)
{
	struct perf_event_attr attr = fault_attr(PERF_COUNT_SW_PAGE_FAULTS_MIN);
	char *addr = map_small(getpagesize());

	ASSERT_EQ(PERF_SAMPLE_DATA_PAGE_SIZE, PERF_SAMPLE_PAGE_SIZE);
	attr.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_PAGE_SIZE;
	EXPECT_EQ(getpagesize(), probe(_metadata, attr, addr, addr).data_page_size);
}

TEST_HARNESS_MAIN
