// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for the physical address and page size of a sample: the
 * addresses that user space can't make a software event report.
 */

#include <kunit/test.h>
#include <linux/execmem.h>
#include <linux/kthread.h>
#include <linux/perf_page_walk.h>
#include <linux/perf_page_walk_test.h>
#include <linux/sched/task_stack.h>
#include <linux/vmalloc.h>

#define DATA_FIELDS	(PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)
#define OFFSET		0x5a8

KUNIT_DEFINE_ACTION_WRAPPER(vfree_action, vfree, const void *);

static int image_variable = 1;

static void prepare(struct kunit *test, struct perf_sample_data *data)
{
	struct pt_regs regs = {};

	guard(rcu)();
	perf_prepare_sample(data, test->priv, &regs);
}

static void sample(struct kunit *test, struct perf_sample_data *data, unsigned long addr)
{
	perf_sample_data_init(data, addr, 1);
	prepare(test, data);
}

static void expect_page(struct kunit *test, unsigned long addr, u64 phys, u64 size)
{
	struct perf_sample_data data;

	sample(test, &data, addr);
	KUNIT_EXPECT_EQ_MSG(test, data.phys_addr, phys, "at %lx", addr);
	KUNIT_EXPECT_EQ_MSG(test, data.data_page_size, size, "at %lx", addr);
}

/* For memory whose page size is up to the architecture */
static void expect_phys(struct kunit *test, const void *addr, u64 phys)
{
	struct perf_sample_data data;

	sample(test, &data, (unsigned long)addr);
	KUNIT_EXPECT_EQ(test, data.phys_addr, phys);
	KUNIT_ASSERT_GE(test, data.data_page_size, PAGE_SIZE);
	KUNIT_EXPECT_TRUE(test, IS_ALIGNED(phys ^ (unsigned long)addr, data.data_page_size));
}

static u64 vmalloc_phys(const void *addr)
{
	return page_to_phys(vmalloc_to_page(addr)) + offset_in_page(addr);
}

static void test_linear_map(struct kunit *test)
{
	void *object = kunit_kmalloc(test, 64, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, object);
	expect_phys(test, object, virt_to_phys(object));
}

static void test_kernel_image(struct kunit *test)
{
	expect_phys(test, &image_variable, __pa_symbol(&image_variable));
}

static void test_vmalloc(struct kunit *test)
{
	void *area = vmalloc(3 * PAGE_SIZE);
	void *addr;

	KUNIT_ASSERT_NOT_NULL(test, area);
	for (addr = area + OFFSET; addr < area + 3 * PAGE_SIZE; addr += PAGE_SIZE)
		expect_page(test, (unsigned long)addr, vmalloc_phys(addr), PAGE_SIZE);

	/* The guard page, then the area itself once it is gone */
	expect_page(test, (unsigned long)addr, 0, 0);
	vfree(area);
	expect_page(test, (unsigned long)area, 0, 0);
}

static void test_huge_vmalloc(struct kunit *test)
{
	void *area = vmalloc_huge(PMD_SIZE, GFP_KERNEL);
	void *addr = area + PMD_SIZE / 2 + OFFSET;

	KUNIT_ASSERT_NOT_NULL(test, area);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, vfree_action, area), 0);
	if (!is_vm_area_hugepages(area))
		kunit_skip(test, "vmalloc used small pages");

	expect_page(test, (unsigned long)addr, vmalloc_phys(addr), PMD_SIZE);
}

#define CHURN_AREAS	64

struct churn {
	/* Odd while the area at @addr is mapped to @phys */
	unsigned int generation;
	unsigned long addr;
	u64 phys;
};

/* A huge mapping frees the table that a small one has left at its address. */
static int churn_vmalloc(void *arg)
{
	struct churn *churn = arg;

	for (unsigned int i = 0; !kthread_should_stop(); i++) {
		void *area = i % 2 ? vmalloc_huge(PMD_SIZE, GFP_KERNEL) : vmalloc(PMD_SIZE);

		if (!area)
			continue;
		WRITE_ONCE(churn->addr, (unsigned long)area + PMD_SIZE - OFFSET);
		WRITE_ONCE(churn->phys, vmalloc_phys(area + PMD_SIZE - OFFSET));
		/* Pairs with the acquire in the test. */
		smp_store_release(&churn->generation, churn->generation + 1);
		schedule_timeout_interruptible(1);
		/* Pairs with the smp_rmb() in the test. */
		smp_store_mb(churn->generation, churn->generation + 1);
		vfree(area);
		vm_unmap_aliases();
	}
	return 0;
}

static void test_vmalloc_areas_come_and_go(struct kunit *test)
{
	unsigned int generation = 0, checked = 0, wrong = 0;
	struct churn churn = {};
	struct task_struct *thread = kthread_run(churn_vmalloc, &churn, "perf_vmalloc");

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, thread);
	while (generation < 2 * CHURN_AREAS || !checked) {
		struct perf_sample_data data;
		u64 phys;

		/* Pairs with the release in churn_vmalloc(). */
		generation = smp_load_acquire(&churn.generation);
		phys = READ_ONCE(churn.phys);
		sample(test, &data, READ_ONCE(churn.addr));
		/* Pairs with the smp_store_mb() before the area is freed. */
		smp_rmb();
		if (generation % 2 && generation == READ_ONCE(churn.generation)) {
			checked++;
			wrong += data.phys_addr != phys;
		}
		cond_resched();
	}
	kthread_stop(thread);
	KUNIT_EXPECT_EQ_MSG(test, wrong, 0, "of %u", checked);
}

static void test_kernel_stack(struct kunit *test)
{
	void *addr = task_stack_page(current) + OFFSET;

	expect_phys(test, addr, is_vmalloc_addr(addr) ? vmalloc_phys(addr) : virt_to_phys(addr));
}

static void test_per_cpu(struct kunit *test)
{
	/* Too large for the first chunk, which may be in the linear map */
	void __percpu *area = __alloc_percpu(PCPU_MIN_UNIT_SIZE, 8);
	int cpu;

	KUNIT_ASSERT_TRUE(test, area);
	for_each_possible_cpu(cpu) {
		void *addr = per_cpu_ptr(area, cpu) + OFFSET;

		expect_phys(test, addr, per_cpu_ptr_to_phys(addr));
	}
	free_percpu(area);
}

static void test_module_memory(struct kunit *test)
{
	void *area;

	if (!IS_ENABLED(CONFIG_EXECMEM)) {
		kunit_skip(test, "needs CONFIG_EXECMEM");
		return;
	}

	area = execmem_alloc(EXECMEM_MODULE_DATA, PAGE_SIZE);
	KUNIT_ASSERT_NOT_NULL(test, area);
	expect_page(test, (unsigned long)area + OFFSET, vmalloc_phys(area + OFFSET), PAGE_SIZE);
	execmem_free(area);
}

static void test_user_pages(struct kunit *test)
{
	unsigned long small = perf_test_map_user(test, PAGE_SIZE) + OFFSET;
	unsigned long huge = perf_test_map_user(test, PMD_SIZE) + PMD_SIZE / 2 + OFFSET;

	expect_page(test, small, perf_test_user_phys(test, small), PAGE_SIZE);
	expect_page(test, huge, perf_test_user_phys(test, huge), PMD_SIZE);
}

static void test_user_address_without_mm(struct kunit *test)
{
	KUNIT_ASSERT_NULL(test, current->mm);
	expect_page(test, SZ_4M, 0, 0);
}

static void test_page_is_not_marked_referenced(struct kunit *test)
{
	unsigned long addr = perf_test_map_user(test, PAGE_SIZE);
	u64 phys = perf_test_user_phys(test, addr);
	struct folio *folio = pfn_folio(PHYS_PFN(phys));

	folio_clear_referenced(folio);
	expect_page(test, addr, phys, PAGE_SIZE);
	KUNIT_EXPECT_FALSE(test, folio_test_referenced(folio));
}

/* The tables ignore an address's top bits, so these would find the real page. */
static void test_non_canonical_aliases(struct kunit *test)
{
	unsigned long user = perf_test_map_user(test, PAGE_SIZE);
	unsigned long kernel = (unsigned long)&image_variable;
	int bit = IS_ENABLED(CONFIG_ARM64) ? 54 : 60;

	expect_page(test, user ^ BIT(bit), 0, 0);
	expect_page(test, kernel ^ BIT(bit), 0, 0);
	expect_page(test, user | GENMASK(63, bit - 2), 0, 0);
}

static void test_tagged_pointer(struct kunit *test)
{
	unsigned long addr = perf_test_map_user(test, PAGE_SIZE) + OFFSET;
	u64 phys = perf_test_user_phys(test, addr);
	/* Only arm64 ignores the top byte without being asked to. */
	bool ignored = IS_ENABLED(CONFIG_ARM64);

	expect_page(test, addr | 0x5aUL << 56, ignored ? phys : 0, ignored ? PAGE_SIZE : 0);
	expect_page(test, addr | 0xffUL << 56, ignored ? phys : 0, ignored ? PAGE_SIZE : 0);
}

static void test_unprivileged_event_sees_no_kernel_page(struct kunit *test)
{
	struct perf_event *event = test->priv;
	struct perf_sample_data data;

	event->attr.sample_type = PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE;
	for (int exclude = 0; exclude <= 1; exclude++) {
		event->attr.exclude_kernel = exclude;
		perf_sample_data_init(&data, (unsigned long)&image_variable, 1);
		data.ip = _THIS_IP_;
		data.sample_flags |= PERF_SAMPLE_IP;
		prepare(test, &data);
		KUNIT_EXPECT_EQ(test, !data.data_page_size, exclude);
		KUNIT_EXPECT_EQ(test, !data.code_page_size, exclude);
	}
}

static void test_address_from_hardware_is_kept(struct kunit *test)
{
	struct perf_sample_data data;

	perf_sample_data_init(&data, perf_test_map_user(test, PAGE_SIZE), 1);
	data.phys_addr = 0x123456000;
	data.sample_flags |= PERF_SAMPLE_PHYS_ADDR;
	prepare(test, &data);

	KUNIT_EXPECT_EQ(test, data.phys_addr, 0x123456000);
	KUNIT_EXPECT_EQ(test, data.data_page_size, PAGE_SIZE);
}

static int page_walk_test_init(struct kunit *test)
{
	struct perf_event *event = kunit_kzalloc(test, sizeof(*event), GFP_KERNEL);

	if (!event)
		return -ENOMEM;

	event->attr.sample_type = DATA_FIELDS;
	test->priv = event;
	return 0;
}

static struct kunit_case page_walk_test_cases[] = {
	KUNIT_CASE(test_linear_map),
	KUNIT_CASE(test_kernel_image),
	KUNIT_CASE(test_vmalloc),
	KUNIT_CASE(test_huge_vmalloc),
	KUNIT_CASE_SLOW(test_vmalloc_areas_come_and_go),
	KUNIT_CASE(test_kernel_stack),
	KUNIT_CASE(test_per_cpu),
	KUNIT_CASE(test_module_memory),
	KUNIT_CASE(test_user_pages),
	KUNIT_CASE(test_user_address_without_mm),
	KUNIT_CASE(test_page_is_not_marked_referenced),
	KUNIT_CASE(test_non_canonical_aliases),
	KUNIT_CASE(test_tagged_pointer),
	KUNIT_CASE(test_unprivileged_event_sees_no_kernel_page),
	KUNIT_CASE(test_address_from_hardware_is_kept),
	{}
};

static struct kunit_suite page_walk_test_suite = {
	.name = "perf_page_walk",
	.init = page_walk_test_init,
	.test_cases = page_walk_test_cases,
};

kunit_test_suite(page_walk_test_suite);
