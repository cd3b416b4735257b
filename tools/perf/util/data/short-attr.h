/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An older perf refuses a file whose attr is longer than its own, even if the
 * extra fields are zero. So those are left out of what we write.
 */
#ifndef __PERF_DATA_SHORT_ATTR_H
#define __PERF_DATA_SHORT_ATTR_H

#include <linux/types.h>
#include "util/synthetic-events.h"

/* The attrs of a file have one size: the least that holds each of them. */
u32 evlist__short_attr_size(struct evlist *evlist);

/* Gives @process a copy of a PERF_RECORD_HEADER_ATTR, with the least size that holds it. */
int perf_event__process_short_attr(const struct perf_tool *tool, const union perf_event *event,
				   perf_event__handler_t process);

#endif /* __PERF_DATA_SHORT_ATTR_H */
