/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_COUNTS_H
#define __PERF_TICKS_COUNTS_H

#include <memsample/memsample.h>
#include "util/mem/format/ticks.h"

/* Why a tick gave no sample. These go on from enum memsample_skip, where 0 is no reason. */
enum {
	TICK_SKIP_COMPAT = MEMSAMPLE_SKIP_UNKNOWN + 1,
	TICK_SKIP_SEGMENT,
	TICK_SKIP_FORBIDDEN,
	TICK_SKIP_EXITED,
	TICK_SKIP_CODE_CHANGED,
	TICK_SKIP_NO_BREAKPOINTS,
	TICK_SKIP_NO_REGISTER,
	TICK_SKIP_NOT_REACHED,
	TICK_SKIP_RING_FULL,
	TICK_NR_SKIPS,
};

/* Why a sample's page is unknown. */
enum tick_page {
	TICK_PAGE_KNOWN,
	TICK_PAGE_ABSENT,
	TICK_PAGE_CHANGED,
	TICK_PAGE_EXITED,
	TICK_PAGE_LATE,
	TICK_NR_PAGES,
};

struct tick_counts {
	u64 ticks[TICK_NR_SKIPS];
	u64 samples[TICK_NR_PAGES];
	u64 by_breakpoint;		/* of the ticks that gave a sample */
};

struct tick_totals tick_counts__totals(const struct tick_counts *counts);
void tick_counts__print(const struct tick_counts *counts);

#endif /* __PERF_TICKS_COUNTS_H */
