/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records what is resident in the sampled processes. With a NULL recorder these
 * do nothing. Those that fail have said why.
 */
#ifndef __PERF_RESIDENCY_RECORDER_H
#define __PERF_RESIDENCY_RECORDER_H

#include <stddef.h>

struct evlist;
struct record_opts;
struct residency_recorder;

typedef int (*residency_write_fn)(void *priv, void *records, size_t size);

/* Once the events are open. Leaves @recorder NULL if no report could use the result. */
int residency_recorder__start(struct residency_recorder **recorder, struct evlist *evlist,
			      const struct record_opts *opts, residency_write_fn write, void *priv);

/* For what is taken from the ring buffers. The last record may continue in the next call. */
int residency_recorder__see_records(struct residency_recorder *recorder, const void *data,
				    size_t size);

/* After each pass over the ring buffers. */
int residency_recorder__end_round(struct residency_recorder *recorder);

/* Shortens a @timeout for poll(): a process must be heard of while it still runs. */
int residency_recorder__timeout(struct residency_recorder *recorder, int timeout);

/* After the last of a file's data. */
int residency_recorder__end_file(struct residency_recorder *recorder);

void residency_recorder__delete(struct residency_recorder *recorder);

#endif /* __PERF_RESIDENCY_RECORDER_H */
