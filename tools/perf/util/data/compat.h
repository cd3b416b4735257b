/* SPDX-License-Identifier: GPL-2.0 */
/* Recordings that another version of perf wrote. */
#ifndef __PERF_DATA_COMPAT_H
#define __PERF_DATA_COMPAT_H

#include <linux/types.h>

struct perf_event_attr;
struct perf_session;
union perf_event;

/* The numbers that Linux gave out after 6.12. This version may know them or not. */
enum {
	LATER_RECORD_CALLCHAIN_DEFERRED	= 22,
	LATER_RECORD_COMPRESSED2	= 83,
	LATER_RECORD_BPF_METADATA	= 84,
	/* A type from here on is taken for damage, unless it is simpleperf's. */
	LATER_RECORD_LIMIT		= 128,
};

/*
 * Fits an attr, of which only the first sizeof(*attr) bytes were read, to this
 * version. Returns -EBADMSG, after saying why, if its samples can't be parsed.
 */
int perf_event_attr__adopt(struct perf_event_attr *attr);

/* Says that a sample's registers can't be parsed, and returns -EPROTO. */
int perf_sample__refuse_regs(u64 abi);

/*
 * Returns the record as this version would have written it, NULL if it is to be
 * skipped, or ERR_PTR(-EBADMSG). Only the header is in the host's byte order,
 * before and after. A rewritten record lasts until the next call.
 */
union perf_event *perf_session__adopt_record(struct perf_session *session,
					     union perf_event *event);

#endif /* __PERF_DATA_COMPAT_H */
