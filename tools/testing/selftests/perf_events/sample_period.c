// SPDX-License-Identifier: GPL-2.0
/* Each sample carries its own period and its event's id. */

#include <sys/ioctl.h>

#include "../kselftest_harness.h"
#include "mappings.h"
#include "sampler.h"

#define FIELDS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_PERIOD)
#define FAULTS	2000
#define MS	1000000ULL

struct totals {
	__u64 samples, periods, shortest, longest;
};

FIXTURE(period) {
	struct sampler first, second;
};

FIXTURE_SETUP(period)
{
}

FIXTURE_TEARDOWN(period)
{
	sampler_close(&self->first);
	sampler_close(&self->second);
}

static struct perf_event_attr faults_attr(__u64 fields)
{
	return sampler_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, FIELDS | fields);
}

static void take_faults(void)
{
	size_t page = getpagesize();
	char *area = map_small(FAULTS * page);

	for (int i = 0; i < FAULTS; i++)
		store_byte(area + i * page, 1);
	munmap(area, FAULTS * page);
}

/* Adds up the event's new samples, which must be sound and its own. */
static void collect(struct __test_metadata *_metadata, struct sampler *sampler,
		    struct totals *totals)
{
	__u64 id = sampler_id(sampler);
	struct sample sample;

	while (sampler_next(sampler, &sample)) {
		ASSERT_EQ(id, sample.identifier);
		ASSERT_EQ(id, sample.stream_id);
		ASSERT_EQ(sample.header.size, sample.parsed);
		if (!totals->samples++ || sample.period < totals->shortest)
			totals->shortest = sample.period;
		if (sample.period > totals->longest)
			totals->longest = sample.period;
		totals->periods += sample.period;
	}
	ASSERT_EQ(0, sampler->lost);
}

static void finish(struct __test_metadata *_metadata, struct sampler *sampler,
		   struct totals *totals)
{
	ASSERT_EQ(0, ioctl(sampler->fd, PERF_EVENT_IOC_DISABLE, 0));
	collect(_metadata, sampler, totals);
	ASSERT_NE(0, totals->samples);
}

/* With PERF_SAMPLE_PERIOD, a software event of fixed period reports every occurrence. */
static void expect_every_fault(struct __test_metadata *_metadata, struct sampler *sampler,
			       struct totals totals)
{
	finish(_metadata, sampler, &totals);
	EXPECT_GE(totals.samples, FAULTS);
	EXPECT_EQ(1, totals.longest);
	EXPECT_EQ(sampler_count(sampler), totals.periods);
}

/*
 * The core raises the period at a tick, or at a sample if its clock has moved.
 * An unstable clock stands still while the tick is late, as it is in a guest on
 * a busy host. So no number of faults is sure to be enough: take them until then.
 */
static bool period_has_grown(struct __test_metadata *_metadata, struct sampler *sampler,
			     struct totals *totals)
{
	collect(_metadata, sampler, totals);
	return totals->longest > 1;
}

/* In frequency mode, the count stops somewhere within a period. */
static void expect_frequency(struct __test_metadata *_metadata, struct sampler *sampler,
			     struct totals totals)
{
	finish(_metadata, sampler, &totals);
	EXPECT_LE(llabs((long long)(totals.periods - sampler_count(sampler))), totals.longest);
}

static void open_by_frequency(struct __test_metadata *_metadata, struct sampler *sampler)
{
	struct perf_event_attr attr = faults_attr(0);

	attr.freq = 1;
	attr.sample_freq = 100;
	ASSERT_EQ(0, sampler_open(sampler, &attr, 0, -1, 32));
}

TEST_F(period, fixed_and_changed)
{
	struct perf_event_attr attr = faults_attr(0);
	__u64 period = 7;

	attr.sample_period = 100;
	ASSERT_EQ(0, sampler_open(&self->first, &attr, 0, -1, 64));
	take_faults();
	ASSERT_EQ(0, ioctl(self->first.fd, PERF_EVENT_IOC_PERIOD, &period));
	take_faults();
	expect_every_fault(_metadata, &self->first, (struct totals){});
}

TEST_F(period, frequency)
{
	struct totals totals = {};

	open_by_frequency(_metadata, &self->first);
	while (!period_has_grown(_metadata, &self->first, &totals))
		take_faults();
	expect_frequency(_metadata, &self->first, totals);
}

/* One fault is sampled for each event in turn, and nothing may carry over. */
TEST_F(period, two_events_of_one_kind)
{
	struct perf_event_attr attr = faults_attr(PERF_SAMPLE_CALLCHAIN);
	struct totals first = {}, second = {};

	attr.sample_max_stack = 2;
	ASSERT_EQ(0, sampler_open(&self->first, &attr, 0, -1, 64));
	open_by_frequency(_metadata, &self->second);
	do {
		take_faults();
		collect(_metadata, &self->first, &first);
	} while (!period_has_grown(_metadata, &self->second, &second));
	expect_every_fault(_metadata, &self->first, first);
	expect_frequency(_metadata, &self->second, second);
}

/* Runs until the clock event has taken some samples, however slow the machine. */
static struct totals run_clock(struct __test_metadata *_metadata, struct sampler *sampler)
{
	__u64 start = sampler->ring->data_head;
	struct totals totals = {};

	ASSERT_EQ(0, ioctl(sampler->fd, PERF_EVENT_IOC_ENABLE, 0));
	while (__atomic_load_n(&sampler->ring->data_head, __ATOMIC_RELAXED) - start < 512)
		;
	finish(_metadata, sampler, &totals);
	return totals;
}

TEST_F(period, clock_across_a_change)
{
	struct perf_event_attr attr = sampler_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
						   FIELDS);
	__u64 periods[] = { 1 * MS, 5 * MS, 2 * MS }, sum = 0;

	attr.sample_period = periods[0];
	attr.disabled = 1;
	ASSERT_EQ(0, sampler_open(&self->first, &attr, 0, -1, 8));

	for (int i = 0; i < ARRAY_SIZE(periods); i++) {
		struct totals totals;

		ASSERT_EQ(0, ioctl(self->first.fd, PERF_EVENT_IOC_PERIOD, &periods[i]));
		totals = run_clock(_metadata, &self->first);
		EXPECT_EQ(periods[i], totals.shortest);
		EXPECT_EQ(periods[i], totals.longest);
		sum += totals.periods;
	}

	/* A late timer skips ticks, so on a busy machine the count can be far ahead. */
	EXPECT_LE(sum, sampler_count(&self->first) + sum / 10);
}

TEST_HARNESS_MAIN
