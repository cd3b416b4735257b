// SPDX-License-Identifier: GPL-2.0
/* The handlers of records, and the code that swaps them, trust their sizes. */
#include <byteswap.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/event.h"
#include "util/evlist.h"
#include "util/data/record-check.h"
#include "util/session.h"

#define FIXED(member)		{ sizeof((*(union perf_event *)0).member), false }
#define UP_TO(member)		{ offsetof(union perf_event, member), false }
#define ENDS_IN_NAME(member)	{ offsetof(union perf_event, member), true }

static const struct record_shape {
	u16 size;
	bool named;
} shapes[PERF_RECORD_HEADER_MAX] = {
	[PERF_RECORD_MMAP]		= ENDS_IN_NAME(mmap.filename),
	[PERF_RECORD_LOST]		= FIXED(lost),
	[PERF_RECORD_COMM]		= ENDS_IN_NAME(comm.comm),
	[PERF_RECORD_EXIT]		= FIXED(fork),
	[PERF_RECORD_THROTTLE]		= FIXED(throttle),
	[PERF_RECORD_UNTHROTTLE]	= FIXED(throttle),
	[PERF_RECORD_FORK]		= FIXED(fork),
	[PERF_RECORD_READ]		= UP_TO(read.time_enabled),
	[PERF_RECORD_MMAP2]		= ENDS_IN_NAME(mmap2.filename),
	[PERF_RECORD_AUX]		= FIXED(aux),
	[PERF_RECORD_ITRACE_START]	= FIXED(itrace_start),
	[PERF_RECORD_LOST_SAMPLES]	= FIXED(lost_samples),
	[PERF_RECORD_SWITCH_CPU_WIDE]	= FIXED(context_switch),
	[PERF_RECORD_NAMESPACES]	= FIXED(namespaces),
	[PERF_RECORD_KSYMBOL]		= ENDS_IN_NAME(ksymbol.name),
	[PERF_RECORD_BPF_EVENT]		= FIXED(bpf),
	[PERF_RECORD_CGROUP]		= ENDS_IN_NAME(cgroup.path),
	[PERF_RECORD_TEXT_POKE]		= UP_TO(text_poke.bytes),
	[PERF_RECORD_AUX_OUTPUT_HW_ID]	= FIXED(aux_output_hw_id),
	[PERF_RECORD_HEADER_ATTR]	= UP_TO(attr.attr.config2),
	[PERF_RECORD_HEADER_TRACING_DATA] = UP_TO(tracing_data.pad),
	[PERF_RECORD_HEADER_BUILD_ID]	= ENDS_IN_NAME(build_id.filename),
	[PERF_RECORD_ID_INDEX]		= FIXED(id_index),
	[PERF_RECORD_AUXTRACE_INFO]	= FIXED(auxtrace_info),
	[PERF_RECORD_AUXTRACE]		= FIXED(auxtrace),
	[PERF_RECORD_EVENT_UPDATE]	= UP_TO(event_update.name),
};

static bool attr_fits(const union perf_event *event, bool swap)
{
	u32 size = swap ? bswap_32(event->attr.attr.size) : event->attr.attr.size;

	return size >= PERF_ATTR_SIZE_VER0 && size <= event->header.size - sizeof(event->header);
}

/* The code that orders a task's maps counts on each ending after its start. */
static bool user_map_wraps(const union perf_event *event, bool swap)
{
	u64 start = swap ? bswap_64(event->mmap.start) : event->mmap.start;
	u64 len = swap ? bswap_64(event->mmap.len) : event->mmap.len;

	return (event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER &&
	       start + len < start;
}

bool perf_session__record_is_sound(struct perf_session *session, const union perf_event *event)
{
	const struct record_shape *shape = &shapes[event->header.type];
	bool swap = session->header.needs_swap;
	size_t size = event->header.size;

	if (size < shape->size)
		return false;
	if (shape->named && !memchr((void *)event + shape->size, 0, size - shape->size))
		return false;
	if ((event->header.type == PERF_RECORD_MMAP || event->header.type == PERF_RECORD_MMAP2) &&
	    user_map_wraps(event, swap))
		return false;
	if (event->header.type == PERF_RECORD_HEADER_ATTR)
		return attr_fits(event, swap);
	if (event->header.type >= PERF_RECORD_USER_TYPE_START)
		return true;

	/* The kernel's records are parsed by their event, and swapped in words. */
	return session->evlist->core.nr_entries && !(swap && size % sizeof(u64));
}
