/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_RECORD_CHECK_H
#define __PERF_RECORD_CHECK_H

#include <stdbool.h>

struct perf_session;
union perf_event;

/*
 * Whether a record has room for the fields of its type, and ends its name.
 * Only its header is in the host's byte order.
 */
bool perf_session__record_is_sound(struct perf_session *session, const union perf_event *event);

#endif /* __PERF_RECORD_CHECK_H */
