// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for the addresses, page size and operation of IBS samples.
 * Included by ibs.c, for its static functions.
 */

#include <kunit/test.h>
#include <linux/perf_page_walk_test.h>

#define TEST_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)
#define TEST_OFFSET	0x5a8
/* No frame of the test's, so a walk can't produce it */
#define HARDWARE_PHYS	(0x3a9253000 + TEST_OFFSET)

struct test_op {
	union ibs_op_data2 data2;
	union ibs_op_data3 data3;
	u64 linear;
	u64 physical;
};

static struct test_op load_op(unsigned long addr)
{
	return (struct test_op){
		.data3 = { .ld_op = 1, .dc_lin_addr_valid = 1, .dc_phy_addr_valid = 1 },
		.linear = addr,
		.physical = HARDWARE_PHYS,
	};
}

/* Does with @op what perf_ibs_handle_irq() does with the MSRs. */
static void sample_op(struct kunit *test, struct perf_sample_data *data, u64 fields,
		      const struct test_op *op)
{
	u64 msrs[MSR_AMD64_IBSOP_REG_COUNT] = {
		[ibs_op_msr_idx(MSR_AMD64_IBSOPDATA2)] = op->data2.val,
		[ibs_op_msr_idx(MSR_AMD64_IBSOPDATA3)] = op->data3.val,
		[ibs_op_msr_idx(MSR_AMD64_IBSDCLINAD)] = op->linear,
		[ibs_op_msr_idx(MSR_AMD64_IBSDCPHYSAD)] = op->physical,
	};
	struct perf_event *event = test->priv;
	struct perf_ibs_data ibs_data = {};
	struct pt_regs regs = {};
	int nr_read;

	event->attr.sample_type = fields;
	nr_read = perf_ibs_get_offset_max(&perf_ibs_op, event, true);
	memcpy(ibs_data.regs, msrs, nr_read * sizeof(*msrs));
	perf_sample_data_init(data, 0, 1);
	perf_ibs_parse_ld_st_data(fields, &ibs_data, data);

	guard(rcu)();
	perf_prepare_sample(data, event, &regs);
}

static void expect_op(struct kunit *test, const struct test_op *op, u64 addr, u64 phys, u64 size)
{
	struct perf_sample_data data;

	sample_op(test, &data, TEST_FIELDS, op);
	KUNIT_EXPECT_EQ(test, data.addr, addr);
	KUNIT_EXPECT_EQ(test, data.phys_addr, phys);
	KUNIT_EXPECT_EQ(test, data.data_page_size, size);
}

static void test_load_and_store(struct kunit *test)
{
	struct test_op op = load_op(perf_test_map_user(test, PAGE_SIZE) + TEST_OFFSET);

	expect_op(test, &op, op.linear, HARDWARE_PHYS, PAGE_SIZE);
	op.data3.ld_op = 0;
	op.data3.st_op = 1;
	expect_op(test, &op, op.linear, HARDWARE_PHYS, PAGE_SIZE);
}

static void test_read_modify_write(struct kunit *test)
{
	u64 fields = TEST_FIELDS | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT;
	struct test_op op = load_op(perf_test_map_user(test, PAGE_SIZE));
	struct perf_sample_data load, store, both;

	op.data2.data_src_lo = IBS_DATA_SRC_EXT_NEAR_CCX_CACHE;
	op.data3.dc_locked_op = 1;
	op.data3.dc_miss = 1;
	op.data3.l2_miss = 1;
	op.data3.dc_miss_lat = 300;
	sample_op(test, &load, fields, &op);
	op.data3.st_op = 1;
	sample_op(test, &both, fields, &op);
	expect_op(test, &op, op.linear, HARDWARE_PHYS, PAGE_SIZE);
	op.data3.ld_op = 0;
	sample_op(test, &store, fields, &op);

	KUNIT_EXPECT_EQ(test, (int)load.data_src.mem_op, PERF_MEM_OP_LOAD);
	KUNIT_EXPECT_EQ(test, (int)store.data_src.mem_op, PERF_MEM_OP_STORE);

	/* It keeps what only a load has: the level, the snoop and the latency. */
	KUNIT_EXPECT_EQ(test, both.data_src.val, load.data_src.val | PERF_MEM_S(OP, STORE));
	KUNIT_EXPECT_EQ(test, (int)both.data_src.mem_lvl_num, PERF_MEM_LVLNUM_ANY_CACHE);
	KUNIT_EXPECT_EQ(test, both.weight.full, 300);
}

static void test_op_without_access(struct kunit *test)
{
	struct test_op op = load_op(perf_test_map_user(test, PAGE_SIZE));

	op.data3.ld_op = 0;
	expect_op(test, &op, 0, 0, 0);
}

static void test_zen4_op_without_linear_address(struct kunit *test)
{
	struct test_op op = load_op(perf_test_map_user(test, PAGE_SIZE));
	struct perf_sample_data data;

	op.data3.dc_lin_addr_valid = 0;
	op.physical = TEST_OFFSET;
	expect_op(test, &op, 0, 0, 0);

	sample_op(test, &data, PERF_SAMPLE_PHYS_ADDR, &op);
	KUNIT_EXPECT_EQ(test, data.phys_addr, 0);
}

static void test_zen3_op_without_linear_address(struct kunit *test)
{
	struct test_op op = load_op(0);

	ibs_caps &= ~IBS_CAPS_ZEN4;
	op.data3.dc_lin_addr_valid = 0;
	expect_op(test, &op, 0, HARDWARE_PHYS, 0);
}

static void test_op_without_physical_address(struct kunit *test)
{
	struct test_op op = load_op(perf_test_map_user(test, PAGE_SIZE) + TEST_OFFSET);
	u64 phys = perf_test_user_phys(test, op.linear);
	struct perf_sample_data data;

	op.data3.dc_phy_addr_valid = 0;
	expect_op(test, &op, op.linear, phys, PAGE_SIZE);

	sample_op(test, &data, PERF_SAMPLE_PHYS_ADDR, &op);
	KUNIT_EXPECT_EQ(test, data.phys_addr, phys);
}

static void expect_page_size_without_address(struct kunit *test, unsigned long size)
{
	struct test_op op = load_op(perf_test_map_user(test, size) + TEST_OFFSET);
	struct perf_sample_data data;

	sample_op(test, &data, PERF_SAMPLE_DATA_PAGE_SIZE, &op);
	KUNIT_EXPECT_EQ(test, data.data_page_size, size);

	sample_op(test, &data, PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_PHYS_ADDR, &op);
	KUNIT_EXPECT_EQ(test, data.data_page_size, size);
	KUNIT_EXPECT_EQ(test, data.phys_addr, HARDWARE_PHYS);
}

static void test_small_page_size_without_address(struct kunit *test)
{
	expect_page_size_without_address(test, PAGE_SIZE);
}

static void test_huge_page_size_without_address(struct kunit *test)
{
	expect_page_size_without_address(test, PMD_SIZE);
}

static void clear_ibs_caps(void *unused)
{
	ibs_caps = 0;
}

static int ibs_test_init(struct kunit *test)
{
	if (ibs_caps)
		kunit_skip(test, "the driver is in use for real IBS");

	test->priv = kunit_kzalloc(test, sizeof(struct perf_event), GFP_KERNEL);
	if (!test->priv)
		return -ENOMEM;

	ibs_caps = IBS_CAPS_DEFAULT | IBS_CAPS_ZEN4;
	return kunit_add_action_or_reset(test, clear_ibs_caps, NULL);
}

static struct kunit_case ibs_test_cases[] = {
	KUNIT_CASE(test_load_and_store),
	KUNIT_CASE(test_read_modify_write),
	KUNIT_CASE(test_op_without_access),
	KUNIT_CASE(test_zen4_op_without_linear_address),
	KUNIT_CASE(test_zen3_op_without_linear_address),
	KUNIT_CASE(test_op_without_physical_address),
	KUNIT_CASE(test_small_page_size_without_address),
	KUNIT_CASE(test_huge_page_size_without_address),
	{}
};

static struct kunit_suite ibs_test_suite = {
	.name = "perf_hw_ibs",
	.init = ibs_test_init,
	.test_cases = ibs_test_cases,
};

kunit_test_suite(ibs_test_suite);
