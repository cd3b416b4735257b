// SPDX-License-Identifier: GPL-2.0
/* Where the period, physical address and page size sit in a record, and who may ask. */

#include "page_probe.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define NOBODY		65534

#define NO_DATA_SOURCE \
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | \
	 PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA))

/* The three fields and those on either side of each */
static const __u64 optional_fields[] = {
	PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_PERIOD, PERF_SAMPLE_READ, PERF_SAMPLE_DATA_SRC,
	PERF_SAMPLE_PHYS_ADDR, PERF_SAMPLE_CGROUP, PERF_SAMPLE_DATA_PAGE_SIZE,
	PERF_SAMPLE_CODE_PAGE_SIZE, PERF_SAMPLE_ADDR,
};

static __u64 if_asked(__u64 type, __u64 field, __u64 value)
{
	return type & field ? value : 0;
}

/* Two accesses to a huge page, so that no two fields hold the same value */
static struct sample second_access(struct __test_metadata *_metadata, char *addr, __u64 type,
				   __u64 *id)
{
	struct perf_event_attr attr = watchpoint_attr(addr);
	struct sample sample;

	attr.sample_type = type;
	ASSERT_EQ(0, sampler_open(&probe_sampler, &attr, 0, -1, 1));
	*id = sampler_id(&probe_sampler);
	for (int i = 0; i < 2; i++) {
		load_byte(addr);
		ASSERT_TRUE(sampler_next(&probe_sampler, &sample));
	}
	sampler_close(&probe_sampler);
	return sample;
}

FIXTURE(layout) {
};

FIXTURE_SETUP(layout)
{
}

FIXTURE_TEARDOWN(layout)
{
}

TEST_F_TIMEOUT(layout, every_combination, PATIENCE)
{
	char *addr = map_huge();
	__u64 phys, cgroup, id;

	if (geteuid() || !addr)
		SKIP(return, "needs root and a transparent huge page");
	addr += OFFSET;
	/* Keeps NUMA balancing from moving the page. */
	syscall(__NR_set_mempolicy, MPOL_LOCAL, NULL, 0);
	phys = pagemap_phys(addr);
	cgroup = second_access(_metadata, addr, PERF_SAMPLE_CGROUP, &id).cgroup;

	for (unsigned int set = 0; set < 1U << ARRAY_SIZE(optional_fields); set++) {
		struct sample got;
		__u64 type = 0;

		for (int i = 0; i < ARRAY_SIZE(optional_fields); i++)
			type |= if_asked(set, 1U << i, optional_fields[i]);
		got = second_access(_metadata, addr, type, &id);

		ASSERT_EQ(sizeof(__u64) * (1 + __builtin_popcount(set)), got.header.size);
		ASSERT_EQ(if_asked(type, PERF_SAMPLE_ADDR, (unsigned long)addr), got.addr);
		ASSERT_EQ(if_asked(type, PERF_SAMPLE_STREAM_ID, id), got.stream_id);
		ASSERT_EQ(if_asked(type, PERF_SAMPLE_PERIOD, 1), got.period);
		ASSERT_EQ(if_asked(type, PERF_SAMPLE_READ, 2), got.count);
		ASSERT_EQ(if_asked(type, PERF_SAMPLE_DATA_SRC, NO_DATA_SOURCE), got.data_src);
		ASSERT_EQ(if_asked(type, PERF_SAMPLE_PHYS_ADDR, phys), got.phys_addr);
		ASSERT_EQ(if_asked(type, PERF_SAMPLE_CGROUP, cgroup), got.cgroup);
		ASSERT_EQ(if_asked(type, PERF_SAMPLE_DATA_PAGE_SIZE, pmd_size()),
			  got.data_page_size);
		ASSERT_EQ(if_asked(type, PERF_SAMPLE_CODE_PAGE_SIZE, getpagesize()),
			  got.code_page_size);
	}
}

TEST(without_privilege)
{
	struct perf_event_attr attr = fault_attr(PERF_COUNT_SW_PAGE_FAULTS_MIN);
	char *addr = map_small(getpagesize());

	if (read_number(PARANOID) != 2)
		SKIP(return, "perf_event_paranoid is not 2");
	if (!geteuid())
		ASSERT_EQ(0, setuid(NOBODY));

	EXPECT_EQ(-EACCES, open_event(&attr, 0, -1));

	attr.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;
	EXPECT_EQ(getpagesize(), probe(_metadata, attr, addr, addr).data_page_size);
}

TEST_HARNESS_MAIN
