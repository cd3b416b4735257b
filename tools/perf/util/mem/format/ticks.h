/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ticks in a perf.data. The event is a cpu-clock whose config1, which the kernel
 * ignores, is TICKS_EVENT_TAG and the MEM_OPERATION_* bits that it samples.
 */
#ifndef __PERF_MEM_FORMAT_TICKS_H
#define __PERF_MEM_FORMAT_TICKS_H

#include <stdbool.h>
#include <linux/perf_event.h>
#include "util/mem/options.h"

#define TICKS_EVENT_TAG		0x7469636b7300ULL	/* "ticks" */

static inline bool tick_attr__is_ticks(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK &&
	       (attr->config1 & ~(u64)MEM_OPERATION_ANY) == TICKS_EVENT_TAG;
}

#endif /* __PERF_MEM_FORMAT_TICKS_H */
