/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SORT_HASH_H
#define __PERF_SORT_HASH_H

#include <linux/types.h>

struct hist_entry;

u64 sort__comm_hash(struct hist_entry *he);
u64 sort__dso_hash(struct hist_entry *he);
u64 sort__dso_daddr_hash(struct hist_entry *he);
u64 sort__sym_hash(struct hist_entry *he);

#endif /* __PERF_SORT_HASH_H */
