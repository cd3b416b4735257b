// SPDX-License-Identifier: GPL-2.0
/* What a memsample event accepts, and what its samples and counters say. */
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "mappings.h"
#include "memsample_test.h"

#define MAX_SAMPLE_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"

FIXTURE(events) {
	struct perf_event_attr attr;
	long max_sample_rate;
};

FIXTURE_SETUP(events)
{
	if (!have_memsample())
		SKIP(return, "needs CONFIG_PERF_MEMSAMPLE and root");
	self->attr = memsample_attr(0, 0);
	self->max_sample_rate = read_number(MAX_SAMPLE_RATE);
}

FIXTURE_TEARDOWN(events)
{
	write_number(MAX_SAMPLE_RATE, self->max_sample_rate);
}

#define EXPECT_REFUSED(error, change) do {			\
	struct perf_event_attr attr = memsample_attr(0, 0);	\
								\
	change;							\
	EXPECT_EQ(-(error), open_event(&attr, 0, -1));		\
} while (0)

TEST_F(events, refuses_what_it_cannot_do)
{
	EXPECT_REFUSED(EINVAL, (attr.exclude_user = 1, attr.exclude_kernel = 0));
	EXPECT_REFUSED(EINVAL, attr.exclude_host = 1);
	EXPECT_REFUSED(EINVAL, attr.config = 4);
	EXPECT_REFUSED(EINVAL, attr.config1 = 30);
	EXPECT_REFUSED(EINVAL, attr.sample_period = read_number(PMU_DIR "caps/min_period") - 1);
	EXPECT_REFUSED(EOPNOTSUPP, attr.sample_period = 0);
	EXPECT_REFUSED(EOPNOTSUPP, (attr.sample_type |= PERF_SAMPLE_BRANCH_STACK,
				    attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY));
}

TEST_F(events, invents_nothing_that_perf_c2c_asks_for)
{
	struct perf_event_attr attr = memsample_attr(0, PERF_SAMPLE_WEIGHT | SAMPLE_PAGE_FIELDS);
	union perf_mem_data_src source;
	struct sample sample;

	attr.precise_ip = 3;
	attr.exclude_guest = 1;
	attr.exclude_kernel = 0;
	loaded = 1;
	work();
	sample = next_sample(_metadata, record(_metadata, attr, 0, -1), work);

	EXPECT_EQ(pagemap_phys((void *)sample.addr), sample.phys_addr);
	EXPECT_EQ(getpagesize(), sample.data_page_size);
	EXPECT_EQ(0, sample.weight);
	EXPECT_EQ(PERF_RECORD_MISC_USER, sample.header.misc & PERF_RECORD_MISC_CPUMODE_MASK);
#ifdef __x86_64__
	EXPECT_TRUE(sample.header.misc & PERF_RECORD_MISC_EXACT_IP);
#endif
	source.val = sample.data_src;
	EXPECT_EQ(PERF_MEM_LVL_NA, (int)source.mem_lvl);
	EXPECT_EQ(PERF_MEM_LVLNUM_NA, (int)source.mem_lvl_num);
	EXPECT_EQ(PERF_MEM_SNOOP_NA, (int)source.mem_snoop);
	EXPECT_EQ(PERF_MEM_TLB_NA, (int)source.mem_dtlb);
	EXPECT_EQ(0, (int)source.mem_lock);
}

TEST_F(events, loads_and_stores_are_sampled_apart_in_one_group)
{
	struct perf_event_attr attr = memsample_attr(STORES, 0);
	struct sampler *sampler = record(_metadata, memsample_attr(LOADS, PERF_SAMPLE_ID), 0, -1);
	int loads = 0, stores = 0, sibling;

	attr.sample_type = sampler->sample_type;
	sibling = syscall(__NR_perf_event_open, &attr, 0, -1, sampler->fd, 0);
	ASSERT_EQ(0, ioctl(sibling, PERF_EVENT_IOC_SET_OUTPUT, sampler->fd));

	while (loads < ENOUGH || stores < ENOUGH) {
		struct sample sample = next_sample(_metadata, sampler, work);
		bool of_leader = sample.id == sampler_id(sampler);

		ASSERT_EQ(of_leader, sample.ip == (unsigned long)the_load);
		*(of_leader ? &loads : &stores) += 1;
	}
}

static void increment(void)
{
	long times = ROUND;

#if defined(__x86_64__)
	asm volatile("1: nop; lock incq (%1); dec %0; jnz 1b"
		     : "+r" (times) : "r" (&stored) : "cc", "memory");
#elif defined(__aarch64__)
	asm volatile(".arch_extension lse\n"
		     "1: nop; stadd %0, [%1]; subs %0, %0, 1; b.ne 1b"
		     : "+r" (times) : "r" (&stored) : "cc", "memory");
#endif
}

TEST_F(events, an_atomic_update_is_locked_and_of_each_kind_that_was_asked_for)
{
	static const int ops[] = {
		[0]		 = PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE,
		[LOADS]		 = PERF_MEM_OP_LOAD,
		[STORES]	 = PERF_MEM_OP_STORE,
		[LOADS | STORES] = PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE,
	};

#ifdef __aarch64__
	if (!(getauxval(AT_HWCAP) & HWCAP_ATOMICS))
		SKIP(return, "needs LSE atomics");
#endif
	for (size_t config = 0; config < ARRAY_SIZE(ops); config++) {
		struct sampler *sampler = record(_metadata, memsample_attr(config, 0), 0, -1);
		union perf_mem_data_src source;
		struct sample sample;

		while (!sampler_next(sampler, &sample) || sample.addr != (unsigned long)&stored)
			increment();
		source.val = sample.data_src;
		EXPECT_EQ(ops[config], (int)source.mem_op);
		EXPECT_EQ(PERF_MEM_LOCK_LOCKED, (int)source.mem_lock);
		sampler_close(sampler);
	}
}

static void expect_period(struct __test_metadata *_metadata, struct sampler *sampler, __u64 period)
{
	/* One tick from before a change may still be waiting for its instruction. */
	drain(sampler);
	next_sample(_metadata, sampler, work);

	for (int i = 0; i < ENOUGH; i++)
		ASSERT_EQ(period, next_sample(_metadata, sampler, work).period);
}

static int set_period(struct sampler *sampler, __u64 value)
{
	return ioctl(sampler->fd, PERF_EVENT_IOC_PERIOD, &value) ? -errno : 0;
}

TEST_F(events, period_is_in_nanoseconds_and_can_change)
{
	struct sampler *sampler = record(_metadata, self->attr, 0, -1);

	expect_period(_metadata, sampler, PERIOD);
	EXPECT_EQ(-EINVAL, set_period(sampler, 99999));
	ASSERT_EQ(0, set_period(sampler, 8 * PERIOD));
	expect_period(_metadata, sampler, 8 * PERIOD);

	/* A tick is never more than an eighth early. */
	EXPECT_GE(sampler_count(sampler), ENOUGH * 7 * PERIOD);
}

TEST_F(events, frequency_sets_the_period_and_can_change)
{
	struct sampler *sampler;

	self->attr.freq = 1;
	self->attr.sample_freq = 4000;
	ASSERT_TRUE(write_number(MAX_SAMPLE_RATE, 100000));
	sampler = record(_metadata, self->attr, 0, -1);

	expect_period(_metadata, sampler, 250000);
	ASSERT_EQ(0, set_period(sampler, 2000));
	expect_period(_metadata, sampler, 500000);
	ASSERT_EQ(0, set_period(sampler, 50000));
	expect_period(_metadata, sampler, 100000);
	EXPECT_EQ(-EINVAL, set_period(sampler, 100001));
}

/* Otherwise a task that lives for less than a period would never be sampled. */
TEST_F(events, the_first_tick_can_come_early)
{
	struct perf_event_attr attr = memsample_attr(0, PERF_SAMPLE_READ);
	struct sampler *sampler;
	__u64 count;

	attr.sample_period = 100 * PERIOD;
	do {
		sampler = record(_metadata, attr, 0, -1);
		count = next_sample(_metadata, sampler, work).count;
		sampler_close(sampler);
	} while (count > attr.sample_period / 2);
}

TEST_F(events, time_in_the_kernel_is_charged_to_no_sample)
{
	struct sampler *sampler = record(_metadata, self->attr, 0, -1);
	long before = pmu_stat("kernel_mode");
	struct sample sample;

	while (pmu_stat("kernel_mode") < before + ENOUGH)
		;
	work();
	while (sampler_next(sampler, &sample)) {
		ASSERT_EQ(PERIOD, sample.period);
		ASSERT_GT((long)sample.ip, 0);
	}
	expect_period(_metadata, sampler, PERIOD);
}

/* How many ticks have come to an end, of any kind */
static long outcomes(void)
{
	static const char * const names[] = {
		"samples", "kernel_mode", "compat", "stepping", "no_register", "not_reached",
		"bad_address", "no_access", "skip_hint", "skip_vector", "skip_masked",
		"skip_form", "skip_unknown",
	};
	long sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		sum += pmu_stat(names[i]);
	return sum;
}

TEST_F(events, every_tick_is_accounted_for_and_a_sample_takes_one_trap_at_most)
{
	long ticks = pmu_stat("ticks"), traps = pmu_stat("traps"), samples = pmu_stat("samples");
	long ended = outcomes(), recorded = 0;
	struct sampler *sampler = record(_metadata, self->attr, 0, -1);
	struct sample sample;

	while (pmu_stat("traps") < traps + 4 * ENOUGH) {
		for (int i = 0; i < 10; i++)
			work();
	}
	ioctl(sampler->fd, PERF_EVENT_IOC_DISABLE, 0);
	while (sampler_next(sampler, &sample))
		recorded++;
	sampler_close(sampler);

	EXPECT_EQ(recorded, pmu_stat("samples") - samples);
	EXPECT_LE(pmu_stat("traps") - traps, recorded);
	EXPECT_EQ(pmu_stat("ticks") - ticks, outcomes() - ended);
}

TEST_F(events, throttling_stops_the_samples_for_a_while)
{
	struct sampler *sampler;

	ASSERT_TRUE(write_number(MAX_SAMPLE_RATE, 100));
	sampler = record(_metadata, self->attr, 0, -1);
	while (sampler->throttles < 5)
		next_sample(_metadata, sampler, work);
}

/* Before Linux 6.16 a tick releases only the leader. A sibling waits for a context switch. */
static bool throttles_whole_groups(void)
{
	struct utsname kernel;

	return !uname(&kernel) && strverscmp(kernel.release, "6.16") >= 0;
}

/* A kernel may throttle the whole group when one member is too fast. */
TEST_F(events, a_throttled_group_comes_back_whole)
{
	struct perf_event_attr attr = memsample_attr(STORES, 0);
	struct sampler *sampler;
	int seen[2] = {}, sibling;

	ASSERT_TRUE(write_number(MAX_SAMPLE_RATE, 100));
	sampler = record(_metadata, memsample_attr(LOADS, 0), 0, -1);
	sibling = syscall(__NR_perf_event_open, &attr, 0, -1, sampler->fd, 0);
	ASSERT_EQ(0, ioctl(sibling, PERF_EVENT_IOC_SET_OUTPUT, sampler->fd));

	while (seen[0] < 10 || seen[1] < 10) {
		bool store = next_sample(_metadata, sampler, work).ip == (unsigned long)the_store;

		seen[store] += sampler->throttles > 0;
		if (!throttles_whole_groups())
			nap();
	}
}

TEST_F(events, refresh_limits_the_samples)
{
	struct sampler *sampler;
	struct sample sample;

	self->attr.disabled = 1;
	sampler = record(_metadata, self->attr, 0, -1);
	for (int round = 0; round < 3; round++) {
		ASSERT_EQ(0, ioctl(sampler->fd, PERF_EVENT_IOC_REFRESH, 5));
		for (int seen = 0; seen < 5; seen += sampler_next(sampler, &sample))
			work();
		for (int i = 0; i < 100; i++)
			work();
		ASSERT_FALSE(sampler_next(sampler, &sample));
	}
}

static sigjmp_buf escape;

static void escape_fault(int signal)
{
	siglongjmp(escape, 1);
}

/* The ticks of the spin pick the access that follows it. */
static void spin_then_store(long *to)
{
	long times = ROUND;

#if defined(__x86_64__)
	asm volatile("1: dec %0; jnz 1b; mov %0, (%1)" : "+r" (times) : "r" (to) : "cc", "memory");
#elif defined(__aarch64__)
	asm volatile("1: subs %0, %0, 1; b.ne 1b; str %0, [%1]"
		     : "+r" (times) : "r" (to) : "cc", "memory");
#endif
}

static void expect_dropped(struct __test_metadata *_metadata, long *outside)
{
	struct sampler *sampler = record(_metadata, memsample_attr(0, SAMPLE_PAGE_FIELDS), 0, -1);
	long before = pmu_stat("bad_address");
	struct sample sample;

	signal(SIGSEGV, escape_fault);
	while (pmu_stat("bad_address") < before + 10) {
		if (!sigsetjmp(escape, 1))
			spin_then_store(outside);
		while (sampler_next(sampler, &sample))
			ASSERT_LT(sample.addr, 1ULL << 48);
	}
}

TEST_F(events, an_address_outside_user_space_is_dropped)
{
	expect_dropped(_metadata, (long *)0xffff888000001000);
}

/* A kernel for 52-bit addresses also runs on arm64 CPUs that have only 48. */
TEST_F(events, an_address_with_more_bits_than_the_cpu_has_is_dropped)
{
	char *high = (char *)(1UL << 50);

	if (mmap(high, getpagesize(), READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == high)
		SKIP(return, "needs a CPU with 48-bit addresses");
	expect_dropped(_metadata, (long *)(high + (unsigned long)&stored));
}

TEST_F(events, a_store_is_not_given_the_frame_that_it_is_about_to_copy)
{
	struct sampler *sampler = record(_metadata, memsample_attr(0, SAMPLE_PAGE_FIELDS), 0, -1);
	char *page = map_small(getpagesize());
	struct sample sample;

	for (int seen = 0; seen < 10;) {
		/* This maps the zero page. */
		madvise(page, getpagesize(), MADV_DONTNEED);
		load_byte(page);
		spin_then_store((long *)page + 1);

		while (sampler_next(sampler, &sample)) {
			if (sample.addr != (unsigned long)page + sizeof(long))
				continue;
			/* A tick that lands after the fault sees the copy. */
			ASSERT_TRUE(!sample.phys_addr ||
				    sample.phys_addr == pagemap_phys((void *)sample.addr));
			seen += !sample.phys_addr;
		}
	}
}

/* Returns the first sample of work()'s load, when it is made through @from. */
static struct sample sample_load(struct __test_metadata *_metadata, void *from)
{
	struct perf_event_attr attr = memsample_attr(LOADS, SAMPLE_PAGE_FIELDS);
	struct sampler *sampler = record(_metadata, attr, 0, -1);
	struct sample sample;

	do {
		while (!sampler_next(sampler, &sample))
			copy(&stored, from, ROUND);
	} while (!is_of_work(&sample));
	return sample;
}

TEST_F(events, a_load_from_a_read_only_huge_page_has_its_frame)
{
	char *huge = map_pmd_range(), *from = huge + pmd_size() / 2 + 8;
	struct sample sample;

	madvise(huge, pmd_size(), MADV_HUGEPAGE);
	store_byte(from, 1);
	if (madvise(huge, pmd_size(), MADV_COLLAPSE))
		SKIP(return, "needs a transparent huge page");
	ASSERT_EQ(0, mprotect(huge, pmd_size(), PROT_READ));

	sample = sample_load(_metadata, from);
	EXPECT_EQ(pagemap_phys(from), sample.phys_addr);
	EXPECT_EQ(pmd_size(), sample.data_page_size);
}

TEST_F(events, a_load_from_address_0_has_its_frame)
{
	struct sample sample;

	if (mmap(NULL, getpagesize(), READ_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0))
		SKIP(return, "needs to map page 0");

	sample = sample_load(_metadata, NULL);
	EXPECT_EQ(0, sample.addr);
	EXPECT_NE(0, sample.phys_addr);
	EXPECT_EQ(pagemap_phys(NULL), sample.phys_addr);
}

#ifdef __aarch64__
TEST_F(events, a_pointer_loses_its_tag)
{
	struct sample sample;

	store_byte((char *)&loaded, 1);
	sample = sample_load(_metadata, (void *)((unsigned long)&loaded | 0x5aUL << 56));
	EXPECT_EQ((unsigned long)&loaded, sample.addr);
	EXPECT_EQ(pagemap_phys(&loaded), sample.phys_addr);
}
#endif

TEST_HARNESS_MAIN
