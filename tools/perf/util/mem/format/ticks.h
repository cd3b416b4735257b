/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ticks in a perf.data. The event is a cpu-clock whose config1, which the kernel
 * ignores, is TICKS_EVENT_TAG and the MEM_OPERATION_* bits that it samples. A
 * sample's raw data is 32 bits of TICK_SAMPLE_* flags. The totals are one entry
 * in util/mem/format/carrier.h, at the end of a file.
 */
#ifndef __PERF_MEM_FORMAT_TICKS_H
#define __PERF_MEM_FORMAT_TICKS_H

#include <stdbool.h>
#include <linux/perf_event.h>
#include "util/mem/options.h"
#include "util/sample.h"

#define TICKS_EVENT_TAG		0x7469636b7300ULL	/* "ticks" */
#define TICK_SAMPLE_BREAKPOINT	0x1

struct mem_carrier;
union perf_event;

static inline bool tick_attr__is_ticks(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK &&
	       (attr->config1 & ~(u64)MEM_OPERATION_ANY) == TICKS_EVENT_TAG;
}

/* The first release's ticks have no flags. */
static inline bool tick_attr__has_flags(const struct perf_event_attr *attr)
{
	return tick_attr__is_ticks(attr) && (attr->sample_type & PERF_SAMPLE_RAW);
}

/*
 * For a sample of ticks. If a breakpoint took it, it is of a later execution than the
 * one that its tick fell on, and the hits of one breakpoint are consecutive executions.
 */
static inline bool tick_sample__by_breakpoint(const struct perf_sample *sample)
{
	return sample->raw_size == sizeof(u32) &&
	       (*(const u8 *)sample->raw_data & TICK_SAMPLE_BREAKPOINT);
}

/* What became of the ticks since the recording began. This layout is written to perf.data. */
struct tick_totals {
	u64 sampled;
	u64 no_access;		/* their time went to something other than memory */
	u64 lost;		/* may have been accesses, but gave no sample */
};

static inline bool tick_totals__mostly_lost(const struct tick_totals *totals)
{
	return totals->lost > totals->sampled + totals->no_access;
}

/* Sets @carrier's tag and version too. */
void tick_totals__write(const struct tick_totals *totals, struct mem_carrier *carrier);
/* For a PERF_RECORD_EVENT_UPDATE. Returns as mem_carrier__read() does: 1 if it had them. */
int tick_totals__read(const union perf_event *event, struct tick_totals *totals);

#endif /* __PERF_MEM_FORMAT_TICKS_H */
