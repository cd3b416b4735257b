/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_RINGS_H
#define __PERF_TICKS_RINGS_H

#include <stdbool.h>

struct record_opts;

/* The size of each CPU's ring for the two watches. That of the samples is in the options. */
struct tick_rings {
	unsigned int code_pages, data_pages;
};

/* Makes all three as large as they should be, or as the locked-memory limit allows. */
struct tick_rings tick_rings__fit(struct record_opts *opts, bool watch_data);

#endif /* __PERF_TICKS_RINGS_H */
