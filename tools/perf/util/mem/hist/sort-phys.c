// SPDX-License-Identifier: GPL-2.0
/* The symbol_paddr and page_size sort keys. */
#include "util/mem/digits.h"
#include "util/mem/hist/sort-number.h"
#include "util/mem/sample.h"

/* All unknown addresses make one row. */
static u64 paddr_of(struct hist_entry *he)
{
	const struct addr_map_symbol *data = mem_info__daddr(he->mem_info);

	return phys_addr__is_known(data->phys_addr, data->addr) ? data->phys_addr : 0;
}

static const char *format_paddr(u64 paddr, char *text)
{
	*digits__hex(text, paddr, 0) = '\0';
	return paddr ? text : "unknown";
}

static u64 page_size_of(struct hist_entry *he)
{
	return mem_info__daddr(he->mem_info)->data_page_size;
}

DEFINE_NUMBER_KEY(paddr, format_paddr, "Data Physical Addr", HISTC_MEM_PADDR, 18,
		  PERF_SAMPLE_PHYS_ADDR);
DEFINE_NUMBER_KEY(page_size, page_size__name, "Data Page Size", HISTC_MEM_PAGE_SIZE, 14,
		  PERF_SAMPLE_DATA_PAGE_SIZE);
