/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HIST_SORT_H
#define __PERF_HIST_SORT_H

#include <linux/types.h>

struct hist_entry;
struct hists;

struct hist_row {
	struct hist_entry	*he;
	u64			key;	/* scratch space for sorting */
};

enum hist_order {
	HIST_ORDER__INPUT,	/* that of hists->entries_in */
	HIST_ORDER__OUTPUT,	/* that of hists->entries */
};

void hist_rows__sort_into_tree(struct hist_row *rows, size_t nr, struct hists *hists,
			       enum hist_order order);
void hist_rows__prefetch(const struct hist_row *rows, size_t nr, size_t current_row);

#endif /* __PERF_HIST_SORT_H */
