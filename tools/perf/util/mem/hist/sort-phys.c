// SPDX-License-Identifier: GPL-2.0
/* The symbol_paddr and page_size sort keys. */
#include <inttypes.h>
#include <linux/kernel.h>
#include "util/event.h"
#include "util/mem-info.h"
#include "util/mem/sample.h"
#include "util/sort.h"

/* All unknown addresses make one row. */
static u64 known_paddr(struct hist_entry *he)
{
	const struct addr_map_symbol *data = mem_info__daddr(he->mem_info);

	return phys_addr__is_known(data->phys_addr, data->addr) ? data->phys_addr : 0;
}

static int64_t paddr_cmp(struct hist_entry *left, struct hist_entry *right)
{
	return known_paddr(right) - known_paddr(left);
}

static int paddr_snprintf(struct hist_entry *he, char *bf, size_t size, unsigned int width)
{
	u64 paddr = known_paddr(he);

	if (!paddr)
		return scnprintf(bf, size, "%-*s", width, "unknown");
	return scnprintf(bf, size, "%-#*" PRIx64, width, paddr);
}

struct sort_entry sort_mem_paddr = {
	.se_header	= "Data Physical Addr",
	.se_cmp		= paddr_cmp,
	.se_linear	= true,
	.se_snprintf	= paddr_snprintf,
	.se_width_idx	= HISTC_MEM_PADDR,
	.se_min_width	= 18,
	.se_sample_type	= PERF_SAMPLE_PHYS_ADDR,
};

static u64 data_page_size(struct hist_entry *he)
{
	return mem_info__daddr(he->mem_info)->data_page_size;
}

static int64_t page_size_cmp(struct hist_entry *left, struct hist_entry *right)
{
	return data_page_size(right) - data_page_size(left);
}

static int page_size_snprintf(struct hist_entry *he, char *bf, size_t size, unsigned int width)
{
	char name[PAGE_SIZE_NAME_LEN];

	return scnprintf(bf, size, "%-*s", width, page_size__name(data_page_size(he), name));
}

struct sort_entry sort_mem_page_size = {
	.se_header	= "Data Page Size",
	.se_cmp		= page_size_cmp,
	.se_linear	= true,
	.se_snprintf	= page_size_snprintf,
	.se_width_idx	= HISTC_MEM_PAGE_SIZE,
	.se_min_width	= 14,
	.se_sample_type	= PERF_SAMPLE_DATA_PAGE_SIZE,
};
