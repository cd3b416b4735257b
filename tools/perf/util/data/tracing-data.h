/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_TRACING_DATA_H
#define __PERF_DATA_TRACING_DATA_H

#include <stddef.h>

struct evsel;
struct perf_session;

/*
 * Takes the next @size bytes of a stream, which are the formats of its
 * tracepoints. It is only a warning if they can't be parsed.
 */
int perf_session__take_tracing_data(struct perf_session *session, size_t size);

/* Makes a plain event of a tracepoint whose format is missing, and says so. */
int evsel__untype_tracepoint(struct evsel *evsel);

#endif /* __PERF_DATA_TRACING_DATA_H */
