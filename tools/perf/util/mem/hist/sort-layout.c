// SPDX-License-Identifier: GPL-2.0
/* The sort keys that place a physical address: its cache line, page, node and tier. */
#include <errno.h>
#include <inttypes.h>
#include <linux/log2.h>
#include "util/env.h"
#include "util/evsel.h"
#include "util/mem/format/layout.h"
#include "util/mem/hist/sort-number.h"
#include "util/mem/sample.h"

#define DEFAULT_LINE_SIZE	64
/* Not the sample's page size, which one frame can have several of, and SPE lacks. */
#define FRAME_SIZE		4096

/* The value of each key for what is unknown, which so makes one row. */
#define UNKNOWN			(~0ULL)

static struct perf_env *env_of(struct hist_entry *he)
{
	return evsel__env(hists_to_evsel(he->hists));
}

static u64 aligned_paddr(struct hist_entry *he, u64 size)
{
	const struct addr_map_symbol *data = mem_info__daddr(he->mem_info);

	return phys_addr__is_known(data->phys_addr, data->addr) ? data->phys_addr & -size : UNKNOWN;
}

/* That of the recording machine's first cache, which is at level 1. */
static u64 line_size(const struct perf_env *env)
{
	if (env->caches_cnt && is_power_of_2(env->caches[0].line_size))
		return env->caches[0].line_size;
	return DEFAULT_LINE_SIZE;
}

static u64 phys_cacheline_of(struct hist_entry *he)
{
	return aligned_paddr(he, line_size(env_of(he)));
}

static u64 phys_page_of(struct hist_entry *he)
{
	return aligned_paddr(he, FRAME_SIZE);
}

static const struct phys_range *range_of(struct hist_entry *he)
{
	const struct mem_layout *layout = perf_env__mem_layout(env_of(he));
	u64 paddr = aligned_paddr(he, 1);

	return layout && paddr != UNKNOWN ? mem_layout__find(layout, paddr) : NULL;
}

static u64 node_of(struct hist_entry *he)
{
	const struct phys_range *range = range_of(he);

	return range && range->node != MEM_LAYOUT_UNKNOWN ? (u64)range->node : UNKNOWN;
}

/* The kind is part of it: that is all that a recording by stock perf tells. */
static u64 tier_of(struct hist_entry *he)
{
	const struct phys_range *range = range_of(he);

	if (!range || (range->tier == MEM_LAYOUT_UNKNOWN && range->kind == MEM_KIND_UNKNOWN))
		return UNKNOWN;
	return (u64)(u32)range->tier << 32 | range->kind;
}

static const char *format_address(u64 paddr, char *text)
{
	sprintf(text, "0x%" PRIx64, paddr);
	return paddr == UNKNOWN ? "unknown" : text;
}

static const char *format_node(u64 node, char *text)
{
	sprintf(text, "%" PRIu64, node);
	return node == UNKNOWN ? "unknown" : text;
}

static const char *format_tier(u64 value, char *text)
{
	const char *kind = mem_kind__name(value == UNKNOWN ? MEM_KIND_UNKNOWN : (u32)value);
	s32 tier = value >> 32;

	scnprintf(text, PAGE_SIZE_NAME_LEN, "%d (%s)", tier, kind);
	return tier == MEM_LAYOUT_UNKNOWN ? kind : text;
}

#define DEFINE_KEY(...)	DEFINE_NUMBER_KEY(__VA_ARGS__, PERF_SAMPLE_PHYS_ADDR)

DEFINE_KEY(phys_cacheline, format_address, "Physical Cacheline", HISTC_MEM_PHYS_CACHELINE, 18);
DEFINE_KEY(phys_page, format_address, "Physical Page", HISTC_MEM_PHYS_PAGE, 18);
DEFINE_KEY(node, format_node, "Memory Node", HISTC_MEM_NODE, 11);
DEFINE_KEY(tier, format_tier, "Memory Tier", HISTC_MEM_TIER, 13);

int sort__check_mem_layout(struct perf_env *env)
{
	struct perf_hpp_fmt *fmt;

	perf_hpp_list__for_each_format(&perf_hpp_list, fmt) {
		if (fmt->name == sort_mem_node.se_header || fmt->name == sort_mem_tier.se_header)
			return perf_env__require_mem_layout(env) ? 0 : -ENODATA;
	}
	return 0;
}
