/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_PERF_PAGE_WALK_H
#define _LINUX_PERF_PAGE_WALK_H

#include <linux/perf_event.h>

/* The sample fields that come from the page tables */
#define PERF_SAMPLE_PAGE_FIELDS \
	(PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)

void perf_sample_save_pages(struct perf_sample_data *data, const struct perf_event *event,
			    u64 fields);
void perf_sample_save_pages_ahead(struct perf_sample_data *data, bool write);

#endif /* _LINUX_PERF_PAGE_WALK_H */
