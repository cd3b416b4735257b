// SPDX-License-Identifier: GPL-2.0
/* Probes made-up sysfs trees, for hardware that the test machine lacks. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "debug.h"
#include "util/mem/format/layout.h"
#include "tests.h"
#include "util.h"

#define NODE	"devices/system/node/node"
#define TIER	"devices/virtual/memory_tiering/memory_tier"
#define NONE	MEM_LAYOUT_UNKNOWN
#define GIB	((u64)SZ_1G)

struct fake_file {
	const char *path, *text;
};

struct fake_machine {
	const struct fake_file *files;
	/* Spans in /proc/zoneinfo, whose unit depends on the machine that runs the test. */
	const struct phys_range *zones;
	const struct phys_range *expected;
	int last_cpu, last_cpu_node;
};

static FILE *create(const char *root, const char *name)
{
	char path[PATH_MAX];

	scnprintf(path, sizeof(path), "%s/%s", root, name);
	*strrchr(path, '/') = '\0';
	if (mkdir_p(path, 0700))
		return NULL;
	path[strlen(path)] = '/';
	return fopen(path, "w");
}

static int write_tree(const char *root, const struct fake_machine *machine)
{
	u64 page = sysconf(_SC_PAGESIZE);
	FILE *file;

	for (const struct fake_file *fake = machine->files; fake->path; fake++) {
		file = create(root, fake->path);
		TEST_ASSERT_VAL("can't create a file", file);
		fprintf(file, "%s\n", fake->text);
		fclose(file);
	}

	file = create(root, "zoneinfo");
	TEST_ASSERT_VAL("can't create zoneinfo", file);
	for (const struct phys_range *zone = machine->zones; zone->end; zone++) {
		fprintf(file, "Node %d, zone   Normal\n        spanned  %lu\n  start_pfn:  %lu\n",
			zone->node, (unsigned long)((zone->end - zone->start) / page),
			(unsigned long)(zone->start / page));
	}
	fclose(file);
	return TEST_OK;
}

static int compare_layout(const struct mem_layout *layout, const struct fake_machine *machine)
{
	u32 nr = 0;

	TEST_ASSERT_VAL("no layout", layout);
	if (verbose > 0)
		mem_layout__fprintf(layout, stderr);

	for (const struct phys_range *range = machine->expected; range->end; range++, nr++) {
		const struct phys_range *found = mem_layout__find(layout, range->end - 1);

		TEST_ASSERT_VAL("wrong range", found && !memcmp(found, range, sizeof(*range)));
	}
	TEST_ASSERT_EQUAL("wrong number of ranges", layout->nr_ranges, nr);
	TEST_ASSERT_EQUAL("wrong node of a CPU", mem_layout__cpu_node(layout, machine->last_cpu),
			  machine->last_cpu_node);
	TEST_ASSERT_EQUAL("too many CPUs", mem_layout__cpu_node(layout, machine->last_cpu + 1),
			  NONE);
	return TEST_OK;
}

static int check_machine(const struct fake_machine *machine)
{
	char root[] = "/tmp/perf-test-layout-XXXXXX";
	int result;

	TEST_ASSERT_VAL("can't make a folder", mkdtemp(root));
	result = write_tree(root, machine);
	if (result == TEST_OK) {
		struct mem_layout *layout = mem_layout__probe(root, root);

		result = compare_layout(layout, machine);
		mem_layout__delete(layout);
	}
	rm_rf(root);
	return result;
}

static int test__tiered(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct fake_file files[] = {
		{ "devices/system/memory/block_size_bytes", "40000000" },
		{ NODE "0/cpulist", "0-1" }, { NODE "0/memory0", "" }, { NODE "0/memory1", "" },
		{ NODE "0/memory_side_cache", "" },
		/* Its CPUs are offline. */
		{ NODE "2/cpulist", "" }, { NODE "2/cpu2", "" }, { NODE "2/cpu3", "" },
		{ NODE "2/memory1", "" }, { NODE "2/memory3", "" },
		{ NODE "5/cpulist", "" }, { NODE "5/memory8", "" },
		{ NODE "6/cpulist", "" }, { NODE "6/memory10", "" },
		{ NODE "10/cpulist", "" }, { NODE "10/memory12", "" },
		{ TIER "4/nodelist", "0,2,10" }, { TIER "22/nodelist", "5-6" },
		{ "bus/cxl/devices/region0/mode", "ram" },
		{ "bus/cxl/devices/region0/resource", "0x200000000" },
		{ "bus/cxl/devices/region0/size", "0x40000000" },
		/* As a user other than root sees it. */
		{ "bus/nd/devices/region0/devtype", "nd_pmem" },
		{ "bus/nd/devices/region0/target_node", "6" },
		/* Used for DAX, so it has no blocks. */
		{ "bus/nd/devices/region1/devtype", "nd_pmem" },
		{ "bus/nd/devices/region1/resource", "0x400000000" },
		{ "bus/nd/devices/region1/size", "2147483648" },
		{ "bus/nd/devices/region1/numa_node", "2" },
		{}
	};
	static const struct phys_range zones[] = {
		{ SZ_1M, GIB, .node = 0 }, { GIB, GIB + SZ_256M, .node = 0 },
		{ GIB + SZ_256M, 4 * GIB, .node = 2 },
		{}
	};
	static const struct phys_range expected[] = {
		{ SZ_1M, GIB + SZ_256M, 0, 4, MEM_KIND_DRAM, 0 },
		{ GIB + SZ_256M, 2 * GIB, 2, 4, MEM_KIND_DRAM, 0 },
		{ 3 * GIB, 4 * GIB, 2, 4, MEM_KIND_DRAM, 0 },
		{ 8 * GIB, 9 * GIB, 5, 22, MEM_KIND_CXL, 0 },
		{ 10 * GIB, 11 * GIB, 6, 22, MEM_KIND_PMEM, 0 },
		{ 12 * GIB, 13 * GIB, 10, 4, MEM_KIND_CPULESS, 0 },
		{ 16 * GIB, 18 * GIB, 2, NONE, MEM_KIND_PMEM, 0 },
		{}
	};

	return check_machine(&(struct fake_machine){ files, zones, expected, 3, 2 });
}

static int test__no_blocks(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct fake_file files[] = {
		{ NODE "0/cpulist", "0" }, { NODE "1/cpulist", "1" },
		{}
	};
	static const struct phys_range zones[] = {
		{ SZ_1M, 3 * GIB, .node = 0 }, { 2 * GIB, 4 * GIB, .node = 1 },
		{}
	};
	static const struct phys_range expected[] = {
		{ SZ_1M, 2 * GIB, 0, NONE, MEM_KIND_DRAM, 0 },
		{ 2 * GIB, 3 * GIB, NONE, NONE, MEM_KIND_UNKNOWN, 0 },
		{ 3 * GIB, 4 * GIB, 1, NONE, MEM_KIND_DRAM, 0 },
		{}
	};

	return check_machine(&(struct fake_machine){ files, zones, expected, 1, 1 });
}

static int test__no_numa(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct fake_file files[] = { { "devices/system/cpu/present", "0-7" }, {} };
	static const struct phys_range zones[] = { { SZ_1M, GIB, .node = 0 }, {} };
	static const struct phys_range expected[] = {
		{ SZ_1M, GIB, 0, NONE, MEM_KIND_DRAM, 0 },
		{}
	};

	return check_machine(&(struct fake_machine){ files, zones, expected, 7, 0 });
}

static struct test_case tests__mem_layout[] = {
	TEST_CASE("DRAM, CXL and persistent memory in tiers", tiered),
	TEST_CASE("Interleaved nodes without memory hotplug", no_blocks),
	TEST_CASE("A kernel without NUMA", no_numa),
	{ .name = NULL, }
};

struct test_suite suite__mem_layout = {
	.desc = "Memory layout",
	.test_cases = tests__mem_layout,
};
