// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the memory layout of the running machine. /proc/iomem is left alone:
 * it reads as zeros without privilege, and gives away where the kernel is.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <api/fs/fs.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/kernel-page-flags.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include "util/debug.h"
#include "util/env.h"
#include "util/mem/format/layout.h"

struct probed_node {
	/* From its first page to its last, holes and other nodes' memory included. */
	struct phys_range span;
	bool has_blocks;
};

struct probe {
	const char *sysfs;
	struct mem_layout *layout;
	struct mem_claims claims;
	unsigned long long block_size;
	struct probed_node nodes[MEM_LAYOUT_MAX_NODES];
};

/* @id is the number that ends @path. */
typedef int (*visit_fn)(struct probe *probe, const char *path, int id);

/* Visits the entries of sysfs that are named @prefix and a number. */
static int visit_numbered(struct probe *probe, const char *prefix, visit_fn visit)
{
	char pattern[PATH_MAX];
	glob_t found;
	int err = 0;

	scnprintf(pattern, sizeof(pattern), "%s/%s[0-9]*", probe->sysfs, prefix);
	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return 0;

	for (size_t i = 0; !err && i < found.gl_pathc; i++) {
		const char *path = found.gl_pathv[i];

		err = visit(probe, path, atoi(strpbrk(strrchr(path, '/'), "0123456789")));
	}
	globfree(&found);
	return err;
}

/* The caller frees the text. */
static char *read_text(const char *dir, const char *name)
{
	char path[PATH_MAX];
	char *text;
	size_t size;

	scnprintf(path, sizeof(path), "%s/%s", dir, name);
	return filename__read_str(path, &text, &size) < 0 ? NULL : text;
}

/* Decimal, or hexadecimal after 0x. */
static s64 read_number(const char *dir, const char *name, s64 otherwise)
{
	char *text = read_text(dir, name);
	s64 number = text && *text ? (s64)strtoull(text, NULL, 0) : otherwise;

	free(text);
	return number;
}

/* A list such as "0-3,8", of CPUs or of nodes. NULL if it is empty. */
static struct perf_cpu_map *read_list(const char *dir, const char *name)
{
	char *text = read_text(dir, name);
	struct perf_cpu_map *list = text && *strim(text) ? perf_cpu_map__new(text) : NULL;

	free(text);
	return list;
}

/* Zones give a node's bounds to the page, where a block may hold parts of two nodes. */
static int read_spans(struct probe *probe, const char *procfs)
{
	char *text = read_text(procfs, "zoneinfo"), *rest = text, *line;
	u64 page = sysconf(_SC_PAGESIZE), spanned = 0, pfn;
	unsigned int node = 0;

	while ((line = strsep(&rest, "\n"))) {
		struct phys_range *span;

		if (sscanf(line, "Node %u,", &node) == 1 ||
		    sscanf(line, " spanned %" SCNu64, &spanned) == 1 ||
		    sscanf(line, " start_pfn: %" SCNu64, &pfn) != 1)
			continue;
		if (node >= MEM_LAYOUT_MAX_NODES)
			break;

		span = &probe->nodes[node].span;
		span->start = span->end ? min(span->start, pfn * page) : pfn * page;
		span->end = max(span->end, (pfn + spanned) * page);
	}
	free(text);
	return node < MEM_LAYOUT_MAX_NODES ? 0 : -E2BIG;
}

static int add_cpus(struct probe *probe, const char *dir, const char *name, int node)
{
	struct perf_cpu_map *cpus = read_list(dir, name);
	struct perf_cpu cpu;
	s64 index;
	int err = 0;

	probe->nodes[node].span.kind = cpus ? MEM_KIND_DRAM : MEM_KIND_CPULESS;
	if (!cpus)
		return 0;

	perf_cpu_map__for_each_cpu(cpu, index, cpus)
		err = err ?: mem_layout__set_cpu(probe->layout, cpu.cpu, node);
	perf_cpu_map__put(cpus);
	return err;
}

static int visit_node(struct probe *probe, const char *path, int node)
{
	return node < MEM_LAYOUT_MAX_NODES ? add_cpus(probe, path, "cpulist", node) : -E2BIG;
}

/* The node in whose folder @path is. */
static int node_of(const struct probe *probe, const char *path)
{
	return atoi(path + strlen(probe->sysfs) + strlen("/devices/system/node/node"));
}

/* A CPU that goes offline leaves its node's list, but keeps its link there. */
static int visit_cpu(struct probe *probe, const char *path, int cpu)
{
	int node = node_of(probe, path);

	if (mem_layout__cpu_node(probe->layout, cpu) != MEM_LAYOUT_UNKNOWN)
		return 0;

	probe->nodes[node].span.kind = MEM_KIND_DRAM;
	return mem_layout__set_cpu(probe->layout, cpu, node);
}

static int visit_tier(struct probe *probe, const char *path, int tier)
{
	struct perf_cpu_map *nodes = read_list(path, "nodelist");
	struct perf_cpu node;
	s64 index;

	if (!nodes)
		return 0;

	perf_cpu_map__for_each_cpu(node, index, nodes) {
		if (node.cpu < MEM_LAYOUT_MAX_NODES)
			probe->nodes[node.cpu].span.tier = tier;
	}
	perf_cpu_map__put(nodes);
	return 0;
}

static int claim_region(struct probe *probe, const char *path, enum mem_kind kind)
{
	struct phys_range range = {
		.start = read_number(path, "resource", 0),
		.node = read_number(path, "numa_node", MEM_LAYOUT_UNKNOWN),
		.tier = MEM_LAYOUT_UNKNOWN,
		.kind = kind,
	};
	u64 target = read_number(path, "target_node", MEM_LAYOUT_UNKNOWN);

	if (range.start) {
		range.end = range.start + read_number(path, "size", 0);
		return mem_claims__add(&probe->claims, &range, true);
	}

	/* Only root may read the address, but a node of its own is just as telling. */
	if (target < MEM_LAYOUT_MAX_NODES && probe->nodes[target].span.kind == MEM_KIND_CPULESS)
		probe->nodes[target].span.kind = kind;
	return 0;
}

static int visit_region(struct probe *probe, const char *path, int id __maybe_unused)
{
	char *type = read_text(path, "devtype"), *mode = read_text(path, "mode");
	int err = 0;

	/* A persistent CXL region is an NVDIMM region too, and counts as one. */
	if (type && strstarts(type, "nd_pmem"))
		err = claim_region(probe, path, MEM_KIND_PMEM);
	else if (mode && strstarts(mode, "ram"))
		err = claim_region(probe, path, MEM_KIND_CXL);
	free(type);
	free(mode);
	return err;
}

static int visit_block(struct probe *probe, const char *path, int block)
{
	struct probed_node *node = &probe->nodes[node_of(probe, path)];
	struct phys_range range = node->span;

	range.start = block * probe->block_size;
	range.end = range.start + probe->block_size;
	if (node->span.end) {
		range.start = max(range.start, node->span.start);
		range.end = min(range.end, node->span.end);
	}
	node->has_blocks = true;
	return mem_claims__add(&probe->claims, &range, false);
}

static int probe_machine(struct probe *probe, const char *procfs)
{
	int err;

	for (int id = 0; id < MEM_LAYOUT_MAX_NODES; id++) {
		probe->nodes[id].span.node = id;
		probe->nodes[id].span.tier = MEM_LAYOUT_UNKNOWN;
	}

	err = read_spans(probe, procfs) ?:
	      visit_numbered(probe, "devices/system/node/node", visit_node) ?:
	      visit_numbered(probe, "devices/system/node/node[0-9]*/cpu", visit_cpu);
	/* A kernel without NUMA has no node folders, and calls everything node 0. */
	if (!err && !probe->layout->nr_cpus)
		err = add_cpus(probe, probe->sysfs, "devices/system/cpu/present", 0);

	err = err ?:
	      visit_numbered(probe, "devices/virtual/memory_tiering/memory_tier", visit_tier) ?:
	      visit_numbered(probe, "bus/nd/devices/region", visit_region) ?:
	      visit_numbered(probe, "bus/cxl/devices/region", visit_region);
	if (!err && probe->block_size)
		err = visit_numbered(probe, "devices/system/node/node[0-9]*/memory", visit_block);

	for (int id = 0; !err && id < MEM_LAYOUT_MAX_NODES; id++) {
		if (!probe->nodes[id].has_blocks)
			err = mem_claims__add(&probe->claims, &probe->nodes[id].span, false);
	}
	return err ?: mem_layout__settle(probe->layout, &probe->claims);
}

/* Takes the two mount points. Returns NULL if there is no layout to record. */
struct mem_layout *mem_layout__probe(const char *sysfs, const char *procfs)
{
	struct mem_layout *layout;
	struct probe *probe;
	char path[PATH_MAX];
	int err = -ENOMEM;

	if (!sysfs || !procfs)
		return NULL;

	layout = zalloc(sizeof(*layout));
	probe = zalloc(sizeof(*probe));
	if (layout && probe) {
		probe->sysfs = sysfs;
		probe->layout = layout;
		/* Missing without memory hotplug, which leaves the size at 0. */
		scnprintf(path, sizeof(path), "%s/devices/system/memory/block_size_bytes", sysfs);
		filename__read_xll(path, &probe->block_size);

		err = probe_machine(probe, procfs);
		free(probe->claims.entries);
	}
	free(probe);

	if (err) {
		pr_warning("The memory layout is not recorded: %s.\n",
			   err == -E2BIG ? "too many nodes, CPUs or blocks" : "out of memory");
		mem_layout__delete(layout);
		return NULL;
	}
	return layout;
}

/* Reads an entry of a /proc file that has 64 bits for each page. 0 if it can't. */
static u64 read_page_entry(const char *path, u64 page)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	u64 entry;

	if (fd < 0)
		return 0;
	if (pread(fd, &entry, sizeof(entry), page * sizeof(entry)) != sizeof(entry))
		entry = 0;
	close(fd);
	return entry;
}

/* Reads from memory that was never written, and asks which frame answered. */
static struct phys_span find_zero_page(u64 size, int advice, u64 wanted_flags)
{
	void *area = mmap(NULL, 2 * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned long addr = PERF_ALIGN((unsigned long)area, size);
	u64 page = sysconf(_SC_PAGESIZE), pfn;

	if (area == MAP_FAILED)
		return (struct phys_span){};

	madvise(area, 2 * size, advice);
	(void)READ_ONCE(*(char *)addr);
	pfn = read_page_entry("/proc/self/pagemap", addr / page) & GENMASK_ULL(54, 0);
	munmap(area, 2 * size);

	if (!pfn || (read_page_entry("/proc/kpageflags", pfn) & wanted_flags) != wanted_flags)
		return (struct phys_span){};
	return (struct phys_span){ pfn * page, pfn * page + size };
}

/*
 * Call this before sampling starts. The huge zero page is allocated on demand,
 * so later it might take frames that the workload has used. Having read it, perf
 * holds it in place until it exits. Frame numbers need CAP_SYS_ADMIN.
 */
void perf_env__find_zero_pages(struct perf_env *env)
{
	const u64 zero = BIT_ULL(KPF_ZERO_PAGE);
	struct mem_layout *layout = zalloc(sizeof(*layout));
	unsigned long long huge_size;

	if (!layout)
		return;

	layout->zero_pages[0] = find_zero_page(sysconf(_SC_PAGESIZE), MADV_NOHUGEPAGE, zero);
	if (layout->zero_pages[0].end &&
	    !sysfs__read_ull("kernel/mm/transparent_hugepage/hpage_pmd_size", &huge_size))
		layout->zero_pages[1] = find_zero_page(huge_size, MADV_HUGEPAGE,
						       zero | BIT_ULL(KPF_THP));
	env->mem_layout = layout;
}
