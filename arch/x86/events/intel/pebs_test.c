// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for the addresses, page sizes, weight and period of PEBS
 * samples. Included by ds.c, for its record layouts and static functions.
 */

#include <linux/perf_page_walk.h>
#include <linux/perf_page_walk_test.h>
#include <linux/vmalloc.h>

#include "pebs_test_model.h"

#define TEST_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT_STRUCT | \
			 PERF_SAMPLE_PAGE_FIELDS)
#define TEST_PERIOD	10007
#define TEST_OFFSET	0x5a8
#define ADAPTIVE_SIZE	(sizeof(struct pebs_basic) + sizeof(struct pebs_meminfo))

static const struct model_cpu test_cpus[] = {
	{ "format 1", 1, sizeof(struct pebs_record_nhm) },
	{ "format 2", 2, sizeof(struct pebs_record_hsw) },
	{ "format 3", 3, sizeof(struct pebs_record_skl) },
	{ "adaptive", 4, ADAPTIVE_SIZE, PMU_FL_PEBS_ALL },
	{ "adaptive, two latencies", 4, ADAPTIVE_SIZE, PMU_FL_PEBS_ALL | PMU_FL_INSTR_LATENCY },
};

KUNIT_ARRAY_PARAM_DESC(test_cpu, test_cpus, name);
KUNIT_DEFINE_ACTION_WRAPPER(vfree_action, vfree, const void *);

static struct perf_event *open_fixed_period(struct kunit *test, u64 fields)
{
	struct perf_event_attr attr = {
		.sample_type = fields, .sample_period = TEST_PERIOD, .precise_ip = 1,
	};

	return model_open(test, test->priv, &attr);
}

static struct model_load load_from(unsigned long addr)
{
	return (struct model_load){
		.ip = addr, .addr = addr, .latency = 317, .instr_latency = 402,
	};
}

static void expect_pages(struct kunit *test, const struct perf_sample_data *sample, u64 addr,
			 u64 phys, u64 size)
{
	KUNIT_EXPECT_EQ(test, sample->addr, addr);
	KUNIT_EXPECT_EQ(test, sample->phys_addr, phys);
	KUNIT_EXPECT_EQ(test, sample->data_page_size, size);
	KUNIT_EXPECT_EQ(test, sample->code_page_size, size);
}

static void expect_load(struct kunit *test, unsigned long addr, u64 phys, u64 size)
{
	bool two_latencies = x86_pmu.flags & PMU_FL_INSTR_LATENCY;
	struct model_load load = load_from(addr);
	struct model *model = test->priv;

	model_sample_load(model, open_fixed_period(test, TEST_FIELDS), &load);

	expect_pages(test, &model->sample, addr, phys, size);
	KUNIT_EXPECT_EQ(test, model->sample.weight.var1_dw, load.latency);
	KUNIT_EXPECT_EQ(test, model->sample.weight.var2_w, two_latencies ? load.instr_latency : 0);
	KUNIT_EXPECT_EQ(test, model->sample.period, TEST_PERIOD);
}

static void test_small_page(struct kunit *test)
{
	unsigned long addr = perf_test_map_user(test, PAGE_SIZE) + TEST_OFFSET;

	expect_load(test, addr, perf_test_user_phys(test, addr), PAGE_SIZE);
}

static void test_huge_page(struct kunit *test)
{
	unsigned long addr = perf_test_map_user(test, PMD_SIZE) + PMD_SIZE / 2 + TEST_OFFSET;

	expect_load(test, addr, perf_test_user_phys(test, addr), PMD_SIZE);
}

static void test_vmalloc(struct kunit *test)
{
	void *area = vmalloc(PAGE_SIZE);

	KUNIT_ASSERT_NOT_NULL(test, area);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, vfree_action, area), 0);
	expect_load(test, (unsigned long)area + TEST_OFFSET,
		    page_to_phys(vmalloc_to_page(area)) + TEST_OFFSET, PAGE_SIZE);
}

/* Puts another frame behind @addr. */
static void replace_page(struct kunit *test, unsigned long addr)
{
	u64 old = perf_test_user_phys(test, addr);
	struct page *page = pfn_to_page(PHYS_PFN(old));

	get_page(page);
	KUNIT_EXPECT_EQ(test, do_madvise(current->mm, addr, PAGE_SIZE, MADV_DONTNEED), 0);
	KUNIT_EXPECT_NE(test, perf_test_user_phys(test, addr), old);
	put_page(page);
}

static void test_page_replaced_after_the_load(struct kunit *test)
{
	struct model_load load = load_from(perf_test_map_user(test, PAGE_SIZE));
	u64 phys = perf_test_user_phys(test, load.addr);
	struct model *model = test->priv;

	model_sample_load(model, open_fixed_period(test, PERF_SAMPLE_PHYS_ADDR), &load);
	replace_page(test, load.addr);
	model_drain(model);

	KUNIT_EXPECT_EQ(test, model->sample.phys_addr, phys);
}

static void test_only_page_fields_cost_a_pmi(struct kunit *test)
{
	static const u64 fields[] = {
		PERF_SAMPLE_PHYS_ADDR, PERF_SAMPLE_DATA_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE,
	};
	u64 other_fields = TEST_FIELDS & ~PERF_SAMPLE_PAGE_FIELDS;
	struct perf_event *batched = open_fixed_period(test, other_fields);
	struct model_load load = load_from(PAGE_SIZE);
	struct model *model = test->priv;
	int batch;

	for (batch = 0; !model->nr_pmis; batch++)
		model_sample_load(model, batched, &load);
	KUNIT_EXPECT_EQ(test, batch, PEBS_BUFFER_SIZE / x86_pmu.pebs_record_size - MODEL_COUNTERS);

	/* The buffer is shared, and the batched event stays on it. */
	for (int i = 0; i < ARRAY_SIZE(fields); i++) {
		struct perf_event *event = open_fixed_period(test, fields[i]);

		KUNIT_EXPECT_FALSE(test, event->hw.flags & PERF_X86_EVENT_LARGE_PEBS);
		model->nr_pmis = 0;
		model_sample_load(model, event, &load);
		KUNIT_EXPECT_EQ_MSG(test, model->nr_pmis, 1, "sample_type %llx", fields[i]);
	}
}

static void test_record_drained_without_a_pmi(struct kunit *test)
{
	struct model_load load = load_from(perf_test_map_user(test, PAGE_SIZE));
	struct model *model = test->priv;

	model_write_record(model, open_fixed_period(test, TEST_FIELDS), &load);
	replace_page(test, load.addr);
	model_drain(model);

	expect_pages(test, &model->sample, load.addr, 0, 0);
	KUNIT_EXPECT_EQ(test, model->sample.period, TEST_PERIOD);
}

static void test_record_drained_by_another_events_pmi(struct kunit *test)
{
	struct model_load load = load_from(perf_test_map_user(test, PAGE_SIZE));
	struct perf_event *other = open_fixed_period(test, TEST_FIELDS);
	struct perf_event *drained_last = open_fixed_period(test, TEST_FIELDS);
	struct model_load other_load = load_from(PAGE_SIZE);
	struct model *model = test->priv;

	model_write_record(model, drained_last, &load);
	replace_page(test, load.addr);
	model_sample_load(model, other, &other_load);

	expect_pages(test, &model->sample, load.addr, 0, 0);
}

/* Only an event's last record reaches its handler. Catch the one before as it is overwritten. */
static void setup_and_keep_previous(struct perf_event *event, struct pt_regs *iregs, void *record,
				    struct perf_sample_data *data, struct pt_regs *regs)
{
	data[1] = data[0];
	if (x86_pmu.intel_cap.pebs_format < 4)
		setup_pebs_fixed_sample_data(event, iregs, record, data, regs);
	else
		setup_pebs_adaptive_sample_data(event, iregs, record, data, regs);
}

static void test_two_records_in_one_pmi(struct kunit *test)
{
	struct perf_sample_data *data = kunit_kcalloc(test, 2, sizeof(*data), GFP_KERNEL);
	struct model_load load = load_from(perf_test_map_user(test, PAGE_SIZE));
	struct perf_event *event = open_fixed_period(test, TEST_FIELDS);
	struct model *model = test->priv;
	struct pt_regs regs = {};

	KUNIT_ASSERT_NOT_NULL(test, data);
	model_write_record(model, event, &load);
	replace_page(test, load.addr);
	model_write_record(model, event, &load);

	scoped_guard(irqsave)
		__intel_pmu_pebs_events(event, &regs, data, (void *)model->ds.pebs_buffer_base,
					(void *)model->ds.pebs_index, event->hw.idx, 2,
					setup_and_keep_previous);

	expect_pages(test, &data[1], load.addr, 0, 0);
	expect_pages(test, &data[0], load.addr, perf_test_user_phys(test, load.addr), PAGE_SIZE);
}

/* @overflow takes one sample and returns how many events the counter saw since the last. */
static void expect_elapsed_periods(struct kunit *test, int precise_ip,
				   u64 (*overflow)(struct model *model, struct perf_event *event))
{
	static const u64 next_periods[] = { 500, 40000, 70, 9000 };
	struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_PERIOD,
		.freq = 1,
		.sample_freq = 4000,
		.precise_ip = precise_ip,
	};
	struct model *model = test->priv;
	struct perf_event *event = model_open(test, model, &attr);
	u64 sum = 0;

	for (int i = 0; i < ARRAY_SIZE(next_periods); i++) {
		u64 elapsed;

		/* As perf_adjust_period() does, while the counter runs */
		event->hw.sample_period = next_periods[i];
		elapsed = overflow(model, event);
		KUNIT_EXPECT_EQ(test, model->sample.period, elapsed);
		sum += model->sample.period;
	}
	KUNIT_EXPECT_EQ(test, sum, local64_read(&event->count));
}

static u64 overflow_into_record(struct model *model, struct perf_event *event)
{
	struct model_load load = load_from(PAGE_SIZE);

	return model_sample_load(model, event, &load);
}

static u64 overflow_into_intel_handler(struct model *model, struct perf_event *event)
{
	u64 elapsed = model_count(model, event);

	model_pmi(model, BIT(event->hw.idx));
	return elapsed;
}

static u64 overflow_into_generic_handler(struct model *model, struct perf_event *event)
{
	u64 elapsed = model_count(model, event);
	struct pt_regs regs = {};

	guard(irqsave)();
	x86_pmu_handle_irq(&regs);
	return elapsed;
}

static void test_frequency_mode(struct kunit *test)
{
	expect_elapsed_periods(test, 1, overflow_into_record);
}

static void test_frequency_mode_without_pebs(struct kunit *test)
{
	expect_elapsed_periods(test, 0, overflow_into_intel_handler);
}

static void test_frequency_mode_in_generic_handler(struct kunit *test)
{
	expect_elapsed_periods(test, 0, overflow_into_generic_handler);
}

static int pebs_test_init(struct kunit *test)
{
	test->priv = model_create(test, test->param_value ?: &test_cpus[0]);
	return 0;
}

static struct kunit_case pebs_test_cases[] = {
	KUNIT_CASE_PARAM(test_small_page, test_cpu_gen_params),
	KUNIT_CASE_PARAM(test_huge_page, test_cpu_gen_params),
	KUNIT_CASE_PARAM(test_vmalloc, test_cpu_gen_params),
	KUNIT_CASE_PARAM(test_page_replaced_after_the_load, test_cpu_gen_params),
	KUNIT_CASE_PARAM(test_only_page_fields_cost_a_pmi, test_cpu_gen_params),
	KUNIT_CASE_PARAM(test_record_drained_without_a_pmi, test_cpu_gen_params),
	KUNIT_CASE_PARAM(test_record_drained_by_another_events_pmi, test_cpu_gen_params),
	KUNIT_CASE_PARAM(test_two_records_in_one_pmi, test_cpu_gen_params),
	KUNIT_CASE_PARAM(test_frequency_mode, test_cpu_gen_params),
	KUNIT_CASE(test_frequency_mode_without_pebs),
	KUNIT_CASE(test_frequency_mode_in_generic_handler),
	{}
};

static struct kunit_suite pebs_test_suite = {
	.name = "perf_hw_pebs",
	.init = pebs_test_init,
	.test_cases = pebs_test_cases,
};

kunit_test_suite(pebs_test_suite);
