/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SORT_TEXT_ID_H
#define __PERF_SORT_TEXT_ID_H

#include <linux/types.h>

struct hist_entry;

u64 sort__constant_text_id(struct hist_entry *he);
u64 sort__dso_text_id(struct hist_entry *he);
u64 sort__dso_daddr_text_id(struct hist_entry *he);
u64 sort__data_src_text_id(struct hist_entry *he);
u64 sort__data_page_size_text_id(struct hist_entry *he);
u64 sort__weight_text_id(struct hist_entry *he);
u64 sort__ins_lat_text_id(struct hist_entry *he);

#endif /* __PERF_SORT_TEXT_ID_H */
