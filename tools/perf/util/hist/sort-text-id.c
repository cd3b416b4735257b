// SPDX-License-Identifier: GPL-2.0
/* The se_text_id() of sort keys: each must cover all that its se_snprintf() reads. */
#include "util/hist.h"
#include "util/map.h"
#include "util/mem-info.h"
#include "util/hist/sort-text-id.h"

u64 sort__constant_text_id(struct hist_entry *he __maybe_unused)
{
	return 0;
}

static u64 dso_text_id(struct map *map)
{
	struct dso *dso = map ? map__dso(map) : NULL;

	return (uintptr_t)dso;
}

u64 sort__dso_text_id(struct hist_entry *he)
{
	return dso_text_id(he->ms.map);
}

u64 sort__dso_daddr_text_id(struct hist_entry *he)
{
	return he->mem_info ? dso_text_id(mem_info__daddr(he->mem_info)->ms.map) : 0;
}

u64 sort__data_src_text_id(struct hist_entry *he)
{
	return he->mem_info ? mem_info__data_src(he->mem_info)->val : HPP_NO_TEXT_ID;
}

u64 sort__data_page_size_text_id(struct hist_entry *he)
{
	return mem_info__daddr(he->mem_info)->data_page_size;
}

u64 sort__weight_text_id(struct hist_entry *he)
{
	return he->weight;
}

u64 sort__ins_lat_text_id(struct hist_entry *he)
{
	return he->ins_lat;
}
