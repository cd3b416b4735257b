// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include "util/hist.h"
#include "util/mem-info.h"
#include "util/mem/hist/sort-names.h"
#include "util/sort.h"
#include "util/symbol_conf.h"

int (*sort_names__resolve)(struct mem_info *mi, struct perf_sample *sample, struct evsel *evsel);

static const char *site_of(struct hist_entry *he)
{
	return *mem_info__alloc_site(he->mem_info) ?: "[no object]";
}

static int64_t alloc_site_cmp(struct hist_entry *left, struct hist_entry *right)
{
	return strcmp(site_of(right), site_of(left));
}

static u64 alloc_site_hash(struct hist_entry *he)
{
	return (uintptr_t)*mem_info__alloc_site(he->mem_info);
}

static int alloc_site_snprintf(struct hist_entry *he, char *bf, size_t size, unsigned int width)
{
	return scnprintf(bf, size, "%-*s", width, site_of(he));
}

static const char *name_of(struct hist_entry *he)
{
	return he->mem_info ? *mem_info__name(he->mem_info) : NULL;
}

s64 sort_names__cmp(struct hist_entry *left, struct hist_entry *right)
{
	return strcmp(name_of(right) ?: "", name_of(left) ?: "");
}

int sort_names__append(struct hist_entry *he, char *bf, size_t size, int length)
{
	const char *name = name_of(he), *separator = symbol_conf.field_sep;
	int end = name ? length + scnprintf(bf + length, size - length, " %s", name) : length;

	for (int i = length; i < end; i++) {
		if (iscntrl(bf[i]) || (separator && bf[i] == *separator))
			bf[i] = '.';
	}
	return end;
}

void sort_names__widen(struct hists *hists, struct hist_entry *he)
{
	if (name_of(he))
		hists__new_col_len(hists, HISTC_MEM_DADDR_SYMBOL,
				   sizeof("[.] 0x0123456789abcdef") + strlen(name_of(he)));
	hists__new_col_len(hists, HISTC_MEM_ALLOC_SITE, strlen(site_of(he)));
}

struct sort_entry sort_mem_alloc_site = {
	.se_header	= "Allocation Site",
	.se_cmp		= alloc_site_cmp,
	.se_hash	= alloc_site_hash,
	.se_snprintf	= alloc_site_snprintf,
	.se_width_idx	= HISTC_MEM_ALLOC_SITE,
	.se_min_width	= 15,
	.se_sample_type	= PERF_SAMPLE_ADDR,
};
