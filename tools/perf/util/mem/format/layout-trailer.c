// SPDX-License-Identifier: GPL-2.0
/*
 * Carries the memory layout after the blocks of HEADER_MEM_TOPOLOGY, where a
 * perf that doesn't know it never looks. A feature bit of its own would clash
 * with the next one that mainline takes.
 *
 * The section's version stays 1. Numbers are in the file's byte order, and each
 * end is exclusive:
 *
 *	char tag[8];		"MEMLAYO1"; a trailer with another is ignored
 *	u32  nr_ranges, nr_cpus;
 *	u64  zero_pages[2][2];	start and end of the small one, then of the huge
 *				one; 0 without --phys-data and CAP_SYS_ADMIN
 *	struct {
 *		u64 start, end;	ascending and disjoint
 *		s32 node, tier;	-1 if not known
 *		u32 kind;	1 dram, 2 pmem, 3 cxl, 4 cpuless, else unknown
 *		u32 twin;	0, or 1 + the node whose CPUs this one lists too
 *	} ranges[nr_ranges];
 *	s32  cpu_nodes[nr_cpus];	-1 if not known; padded to 8 bytes
 */
#include <byteswap.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/stringify.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/env.h"
#include "util/header.h"
#include "util/mem/format/layout.h"
#include "util/memswap.h"

/* Bytes, not a number, so the same in either byte order. Another format takes another tag. */
#define TRAILER_TAG	"MEMLAYO1"

struct trailer {
	char tag[8];
	u32 nr_ranges;
	u32 nr_cpus;
	struct phys_span zero_pages[2];
};

/* What a feature record in a pipe can hold; see __do_write_buf(). */
#define PIPE_RECORD_MAX	(0xffff - sizeof(struct perf_event_header))

static size_t body_size(u32 nr_ranges, u32 nr_cpus)
{
	return nr_ranges * sizeof(struct phys_range) + roundup(nr_cpus, 2) * sizeof(s32);
}

static bool fits(const struct feat_fd *ff, const struct mem_layout *layout)
{
	size_t size = sizeof(struct trailer) + body_size(layout->nr_ranges, layout->nr_cpus);

	return !ff->buf || ff->offset + size <= PIPE_RECORD_MAX;
}

static int write_layout(struct feat_fd *ff, const struct mem_layout *layout)
{
	struct trailer trailer = { .nr_ranges = layout->nr_ranges, .nr_cpus = layout->nr_cpus };
	size_t cpus_size = layout->nr_cpus * sizeof(s32);
	int err;

	memcpy(trailer.tag, TRAILER_TAG, sizeof(trailer.tag));
	memcpy(trailer.zero_pages, layout->zero_pages, sizeof(trailer.zero_pages));
	err = do_write(ff, &trailer, sizeof(trailer));
	if (!err && layout->nr_ranges)
		err = do_write(ff, layout->ranges, layout->nr_ranges * sizeof(*layout->ranges));
	if (!err && layout->nr_cpus)
		err = write_padded(ff, layout->cpu_nodes, cpus_size, roundup(cpus_size, 8));
	return err;
}

/* As in perf inject. The recorder never fills these in. */
bool perf_env__has_recorded_nodes(const struct perf_env *env)
{
	return env->memory_nodes || env->nr_numa_nodes;
}

/*
 * perf inject gives a pipe the NUMA topology of the machine that it runs on. A
 * trailer, even an empty one, keeps a reader from going by that.
 */
static int write_recorded_layout(struct feat_fd *ff)
{
	const struct mem_layout *recorded = perf_env__mem_layout(&ff->ph->env);

	if (recorded && fits(ff, recorded))
		return write_layout(ff, recorded);

	if (recorded)
		pr_warning("The memory layout is too large for a pipe, and is left out.\n");
	return write_layout(ff, &(struct mem_layout){});
}

int mem_layout__write_trailer(struct feat_fd *ff)
{
	struct perf_env *env = &ff->ph->env;
	struct mem_layout *probed;
	int err = 0;

	if (perf_env__has_recorded_nodes(env))
		return write_recorded_layout(ff);

	probed = mem_layout__probe(sysfs__mountpoint(), procfs__mountpoint());
	if (!probed)
		return 0;

	if (env->mem_layout)
		memcpy(probed->zero_pages, env->mem_layout->zero_pages, sizeof(probed->zero_pages));
	if (fits(ff, probed))
		err = write_layout(ff, probed);
	else
		pr_warning("The memory layout is too large for a pipe: kinds and tiers are lost.\n");
	mem_layout__delete(probed);
	return err;
}

/* Writes the section from the header's own blocks, if it has any, and not from sysfs. */
int mem_layout__write_section(struct feat_fd *ff)
{
	const struct perf_env *env = &ff->ph->env;
	u64 head[] = { 1, env->memory_bsize, env->nr_memory_nodes };
	int err = do_write(ff, head, sizeof(head));

	for (int i = 0; !err && i < env->nr_memory_nodes; i++) {
		const struct memory_node *node = &env->memory_nodes[i];
		u64 node_head[] = { node->node, node->size, node->size };

		err = do_write(ff, node_head, sizeof(node_head)) ?:
		      write_padded(ff, node->set, BITS_TO_LONGS(node->size) * sizeof(long),
				   BITS_TO_U64(node->size) * sizeof(u64));
	}
	return err ?: mem_layout__write_trailer(ff);
}

/* The section up to the trailer: three words, and for each node three more and its bitmap. */
static u64 blocks_size(const struct perf_env *env)
{
	u64 words = 3;

	for (int i = 0; i < env->nr_memory_nodes; i++)
		words += 3 + BITS_TO_U64(env->memory_nodes[i].size);
	return words * sizeof(u64);
}

static u64 bytes_left(const struct feat_fd *ff)
{
	return ff->size - min_t(u64, ff->offset, ff->size);
}

static bool take(struct feat_fd *ff, void *to, size_t size)
{
	if (size > bytes_left(ff))
		return false;
	if (ff->buf)
		memcpy(to, ff->buf + ff->offset, size);
	else if (readn(ff->fd, to, size) != (ssize_t)size)
		return false;

	ff->offset += size;
	return true;
}

static void swap_layout(struct mem_layout *layout)
{
	mem_bswap_64(layout->zero_pages, sizeof(layout->zero_pages));
	for (u32 i = 0; i < layout->nr_ranges; i++) {
		mem_bswap_64(&layout->ranges[i], 2 * sizeof(u64));
		mem_bswap_32(&layout->ranges[i].node, 4 * sizeof(u32));
	}
	mem_bswap_32(layout->cpu_nodes, layout->nr_cpus * sizeof(s32));
}

static bool valid_node(s32 node)
{
	return node >= MEM_LAYOUT_UNKNOWN && node < MEM_LAYOUT_MAX_NODES;
}

/* This and read_layout() return what is wrong, or NULL. */
static const char *check_layout(struct mem_layout *layout)
{
	static const char bad_node[] = "it has a node id past the limit of "
				       __stringify(MEM_LAYOUT_MAX_NODES) " nodes";
	u64 previous_end = 0;

	for (u32 i = 0; i < layout->nr_ranges; i++) {
		struct phys_range *range = &layout->ranges[i];

		if (range->start < previous_end || range->start >= range->end)
			return "its ranges overlap or are out of order";
		if (!valid_node(range->node) || range->twin > MEM_LAYOUT_MAX_NODES)
			return bad_node;
		if (range->tier < MEM_LAYOUT_UNKNOWN)
			return "it has a negative tier";
		/* A later perf may know more kinds. */
		if (range->kind >= MEM_KIND_MAX)
			range->kind = MEM_KIND_UNKNOWN;
		previous_end = range->end;
	}
	for (u32 i = 0; i < layout->nr_cpus; i++) {
		if (!valid_node(layout->cpu_nodes[i]))
			return bad_node;
	}
	return NULL;
}

static const char *read_layout(struct feat_fd *ff, struct mem_layout *layout)
{
	static const char truncated[] = "it is truncated";

	if (!take(ff, &layout->nr_ranges, sizeof(u32)) ||
	    !take(ff, &layout->nr_cpus, sizeof(u32)) ||
	    !take(ff, layout->zero_pages, sizeof(layout->zero_pages)))
		return truncated;
	if (ff->ph->needs_swap) {
		layout->nr_ranges = bswap_32(layout->nr_ranges);
		layout->nr_cpus = bswap_32(layout->nr_cpus);
	}

	if (layout->nr_ranges > MEM_LAYOUT_MAX_RANGES)
		return "it is past the limit of " __stringify(MEM_LAYOUT_MAX_RANGES) " ranges";
	if (layout->nr_cpus > MEM_LAYOUT_MAX_CPUS)
		return "it is past the limit of " __stringify(MEM_LAYOUT_MAX_CPUS) " CPUs";
	if (body_size(layout->nr_ranges, layout->nr_cpus) > bytes_left(ff))
		return truncated;

	layout->ranges = calloc(layout->nr_ranges, sizeof(*layout->ranges));
	layout->cpu_nodes = calloc(layout->nr_cpus, sizeof(s32));
	if (!layout->ranges || !layout->cpu_nodes)
		return "out of memory";
	if (!take(ff, layout->ranges, layout->nr_ranges * sizeof(*layout->ranges)) ||
	    !take(ff, layout->cpu_nodes, layout->nr_cpus * sizeof(s32)))
		return truncated;

	if (ff->ph->needs_swap)
		swap_layout(layout);
	return check_layout(layout);
}

/* Called where the blocks end. With no trailer, perf_env__mem_layout() uses the blocks. */
void mem_layout__read_trailer(struct feat_fd *ff)
{
	struct perf_env *env = &ff->ph->env;
	char tag[sizeof(TRAILER_TAG) - 1];
	const char *fault;

	mem_layout__delete(env->mem_layout);
	env->mem_layout = NULL;
	/* For a file, not every perf counts what it has read of the section. */
	if (!ff->buf)
		ff->offset = blocks_size(env);
	if (!take(ff, tag, sizeof(tag)) || memcmp(tag, TRAILER_TAG, sizeof(tag)))
		return;

	env->mem_layout = zalloc(sizeof(*env->mem_layout));
	if (!env->mem_layout)
		return;

	/* Reports that have no use for the layout go on. */
	fault = read_layout(ff, env->mem_layout);
	if (fault) {
		pr_err("The recording's memory layout can't be used: %s.\n", fault);
		env->mem_layout->refused = true;
		return;
	}
	mem_layout__match_cpus(env->mem_layout, env);
}

static void fprintf_id(const char *label, int id, FILE *fp)
{
	if (id == MEM_LAYOUT_UNKNOWN)
		fprintf(fp, " %s unknown", label);
	else
		fprintf(fp, " %s %d", label, id);
}

/* Prints what the trailer adds to the blocks. */
void mem_layout__fprintf(const struct mem_layout *layout, FILE *fp)
{
	if (!layout || layout->refused || layout->from_blocks)
		return;

	fprintf(fp, "# memory layout (%u ranges):\n", layout->nr_ranges);
	for (u32 i = 0; i < layout->nr_ranges; i++) {
		const struct phys_range *range = &layout->ranges[i];

		fprintf(fp, "#  0x%012" PRIx64 "-0x%012" PRIx64 " %s",
			range->start, range->end - 1, mem_kind__name(range->kind));
		fprintf_id("node", range->node, fp);
		fprintf_id("tier", range->tier, fp);
		fputc('\n', fp);
	}
}
