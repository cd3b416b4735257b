// SPDX-License-Identifier: GPL-2.0
/* A histogram that is hashed and sorted once has the rows that the trees give. */
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/machine.h"
#include "util/mem-info.h"
#include "util/sample.h"
#include "util/sort.h"
#include "util/symbol_conf.h"
#include "tests/hists_common.h"
#include "tests/tests.h"

#define NR_SAMPLES	20000

static const struct {
	const char	*keys;
	bool		hashed;
} cases[] = {
	{ "phys_daddr", true },
	{ "phys_daddr,data_page_size", true },
	{ "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked", true },
	{ "dso,sym,symbol_iaddr", true },
	{ "comm,cpu,phys_daddr", true },
	{ "pid,weight", true },
	{ "sym,phys_daddr", false },
};

static void random_sample(struct perf_sample *sample)
{
	static const u32 pids[] = { FAKE_PID_PERF1, FAKE_PID_PERF2, FAKE_PID_BASH };
	static const u64 ips[] = {
		FAKE_IP_PERF_MAIN, FAKE_IP_PERF_CMD_RECORD, FAKE_IP_LIBC_MALLOC, FAKE_IP_LIBC_FREE,
		FAKE_IP_KERNEL_SCHEDULE, 0x10, 0x20,
	};
	static const u64 areas[] = { 0, FAKE_MAP_LIBC, 0x7f0000000000, 0xffff888000000000 };
	/* Differences between sums must not be cut to 32 bits. */
	static const u64 weights[] = { 1, 2, 3, 300, 1ULL << 31, 1ULL << 32 };
	static const u64 sources[] = {
		PERF_MEM_S(LVL, L1) | PERF_MEM_S(TLB, HIT),
		PERF_MEM_S(LVL, L1) | PERF_MEM_S(LOCK, LOCKED),
		PERF_MEM_S(LVL, L3) | PERF_MEM_S(SNOOP, HITM),
	};

	sample->cpumode = PERF_RECORD_MISC_USER;
	sample->cpu = random() % 4;
	sample->pid = pids[random() % ARRAY_SIZE(pids)];
	sample->tid = sample->pid;
	sample->ip = ips[random() % ARRAY_SIZE(ips)];
	sample->addr = areas[random() % ARRAY_SIZE(areas)] + random() % 64 * 8;
	sample->phys_addr = random() % NR_SAMPLES * 64;
	sample->data_page_size = 4096 << random() % 2 * 9;
	sample->weight = weights[random() % ARRAY_SIZE(weights)];
	sample->data_src = sources[random() % ARRAY_SIZE(sources)];
}

static int build_histogram(struct evsel *evsel, struct machine *machine, bool sort_once)
{
	int err = 0;

	perf_hpp_list.sort_once = sort_once;
	srandom(1);
	for (int i = 0; i < NR_SAMPLES && !err; i++) {
		struct perf_sample sample = {};

		random_sample(&sample);
		err = add_fake_mem_sample(machine, evsel, &sample, i % 8 == 3);
	}

	err = err ?: hists__collapse_resort(evsel__hists(evsel), NULL);
	if (!err)
		evsel__output_resort(evsel, NULL);
	perf_hpp_list.sort_once = false;
	return err;
}

static int compare_rows(struct hists *expected, struct hists *actual)
{
	struct rb_node *left = rb_first_cached(&expected->entries);
	struct rb_node *right = rb_first_cached(&actual->entries);

	TEST_ASSERT_VAL("too few rows to tell", expected->nr_entries > 4);
	TEST_ASSERT_VAL("row counts differ", expected->nr_entries == actual->nr_entries);
	TEST_ASSERT_VAL("totals differ",
			expected->stats.total_period == actual->stats.total_period);

	for (; left && right; left = rb_next(left), right = rb_next(right)) {
		struct hist_entry *a = rb_entry(left, struct hist_entry, rb_node);
		struct hist_entry *b = rb_entry(right, struct hist_entry, rb_node);

		TEST_ASSERT_VAL("keys differ", !hist_entry__cmp(a, b));
		TEST_ASSERT_VAL("filters differ", a->filtered == b->filtered);
		TEST_ASSERT_VAL("periods differ", a->stat.period == b->stat.period);
		TEST_ASSERT_VAL("counts differ", a->stat.nr_events == b->stat.nr_events);
	}
	TEST_ASSERT_VAL("trees differ in length", !left && !right);
	return TEST_OK;
}

static size_t current_case;

static int check_case(struct machine *machine, struct evlist *evlist)
{
	struct evsel *trees = evlist__first(evlist), *table = evlist__last(evlist);

	TEST_ASSERT_VAL("no memory", !build_histogram(trees, machine, false));
	TEST_ASSERT_VAL("no memory", !build_histogram(table, machine, true));
	TEST_ASSERT_VAL("the trees were not used", !evsel__hists(trees)->table);
	TEST_ASSERT_VAL("the wrong kind of histogram was used",
			!evsel__hists(table)->table != cases[current_case].hashed);
	return compare_rows(evsel__hists(trees), evsel__hists(table));
}

static int test__hists_table(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	int ret = TEST_OK;

	symbol_conf.use_callchain = false;
	symbol_conf.cumulate_callchain = false;
	sort__mode = SORT_MODE__MEMORY;
	for (current_case = 0; current_case < ARRAY_SIZE(cases) && ret == TEST_OK; current_case++) {
		sort_order = cases[current_case].keys;
		field_order = NULL;
		pr_debug("--sort=%s\n", sort_order);
		ret = with_fake_machine("cpu-clock,task-clock", check_case);
	}
	sort__mode = SORT_MODE__NORMAL;
	return ret;
}

DEFINE_SUITE("Hash table of hist entries", hists_table);
