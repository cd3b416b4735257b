/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory layout of the machine that made a recording: the node, kind and
 * tier of each physical range, and the node of each CPU.
 */
#ifndef __PERF_MEM_LAYOUT_H
#define __PERF_MEM_LAYOUT_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct feat_fd;
struct perf_env;

/* The kernel allows 1024 nodes and 8192 CPUs. */
#define MEM_LAYOUT_MAX_NODES	4096
#define MEM_LAYOUT_MAX_CPUS	65536
#define MEM_LAYOUT_MAX_RANGES	1048576

/* Stands for a node or a tier that is not known. */
#define MEM_LAYOUT_UNKNOWN	(-1)

/* These values are written to perf.data. */
enum mem_kind {
	MEM_KIND_UNKNOWN,
	MEM_KIND_DRAM,
	MEM_KIND_PMEM,
	MEM_KIND_CXL,
	MEM_KIND_CPULESS,
	MEM_KIND_MAX
};

/* Addresses from @start up to, but without, @end. Also the form in perf.data. */
struct phys_range {
	u64 start;
	u64 end;
	s32 node;	/* unknown where two nodes claim the range */
	s32 tier;	/* as in /sys/devices/virtual/memory_tiering: lower is faster */
	u32 kind;
	u32 twin;	/* 0, or 1 + the node in cpu_nodes whose CPUs @node lists too */
};

struct phys_span {
	u64 start;
	u64 end;
};

struct mem_layout {
	struct phys_range *ranges;	/* ascending and disjoint */
	s32 *cpu_nodes;
	struct phys_span zero_pages[2];	/* the small and the huge one; empty if not known */
	u32 nr_ranges;
	u32 nr_cpus;
	bool from_blocks;		/* the recording has only stock perf's blocks */
	bool has_stray_cpus;		/* some were offline, and their node is not known */
	bool refused;			/* damaged or past a limit, and reported as such */
};

/*
 * Returns the recording's layout, which may be empty, or NULL after saying why
 * it can't be used. In a pipe it is known only once the samples begin, so ask
 * again rather than keeping the pointer.
 */
const struct mem_layout *perf_env__mem_layout(struct perf_env *env);
/* The same, but an empty layout is an error too. */
const struct mem_layout *perf_env__require_mem_layout(struct perf_env *env);

/* NULL for an address that no range holds, and for 0, which means "no address". */
const struct phys_range *mem_layout__find(const struct mem_layout *layout, u64 paddr);
const char *mem_kind__name(enum mem_kind kind);
void mem_layout__delete(struct mem_layout *layout);

static inline int mem_layout__cpu_node(const struct mem_layout *layout, u32 cpu)
{
	return cpu < layout->nr_cpus ? layout->cpu_nodes[cpu] : MEM_LAYOUT_UNKNOWN;
}

/* The node, as mem_layout__cpu_node() gives it, of the CPUs that @range is local to. */
static inline int phys_range__cpu_node(const struct phys_range *range)
{
	return range->twin ? (int)range->twin - 1 : range->node;
}

static inline bool mem_layout__is_zero_page(const struct mem_layout *layout, u64 paddr)
{
	const struct phys_span *zero = layout->zero_pages;

	return (paddr >= zero[0].start && paddr < zero[0].end) ||
	       (paddr >= zero[1].start && paddr < zero[1].end);
}

/* Building a layout from claims, which may overlap and come in any order. */
struct mem_claim {
	struct phys_range range;
	/* A device sets the kind of its range, but the node only where no node claims it. */
	bool device;
};

struct mem_claims {
	struct mem_claim *entries;
	size_t nr;
	size_t allocated;
};

int mem_claims__add(struct mem_claims *claims, const struct phys_range *range, bool device);
int mem_layout__settle(struct mem_layout *layout, const struct mem_claims *claims);
/* A CPU that several nodes list, as with numa=fake, goes to the lowest. */
int mem_layout__set_cpu(struct mem_layout *layout, int cpu, int node);
/* Adds what the rest of the header tells about the CPUs. */
void mem_layout__match_cpus(struct mem_layout *layout, const struct perf_env *env);

/* layout-probe.c: the layout of the running machine. */
struct mem_layout *mem_layout__probe(const char *sysfs, const char *procfs);
void perf_env__find_zero_pages(struct perf_env *env);

/* layout-trailer.c: the layout in HEADER_MEM_TOPOLOGY. */
bool perf_env__has_recorded_nodes(const struct perf_env *env);
int mem_layout__write_section(struct feat_fd *ff);
int mem_layout__write_trailer(struct feat_fd *ff);
void mem_layout__read_trailer(struct feat_fd *ff);
void mem_layout__fprintf(const struct mem_layout *layout, FILE *fp);

/* sort-layout.c: fails if a sort key in use needs a layout that @env lacks. */
int sort__check_mem_layout(struct perf_env *env);

#endif /* __PERF_MEM_LAYOUT_H */
