/* SPDX-License-Identifier: GPL-2.0 */
/* What became of the samples of a recording. */
#ifndef __PERF_MEM_MODEL_TOTALS_H
#define __PERF_MEM_MODEL_TOTALS_H

#include "util/mem/format/ticks.h"
#include "mem/model/access.h"

struct mem_totals {
	u64 samples;			/* all that the file holds */
	u64 lost;			/* and those that it doesn't */
	u64 with_paddr;			/* of those delivered */
	u64 sources[MEM_SOURCE_MAX];	/* likewise */
	u64 first_time, last_time;	/* likewise */
	struct mem_heap_totals heap;
	struct tick_totals ticks;	/* zeroed unless the recorder of ticks wrote them */
	/* A report adds to these, so that its rows and they sum to samples. */
	u64 excluded[MEM_REASON_MAX];
	const char *why_empty;		/* if none was delivered */
};

#endif /* __PERF_MEM_MODEL_TOTALS_H */
