/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record --heap. Without that option the recorder is NULL, and these do
 * nothing. Those that fail have said why.
 */
#ifndef __PERF_HEAP_RECORDER_H
#define __PERF_HEAP_RECORDER_H

#include <stddef.h>

struct evlist;
struct heap_recorder;
struct perf_event_mmap_page;
struct record_opts;

typedef int (*heap_write_fn)(void *priv, void *records, size_t size);

/*
 * Call it before the events are configured and @command is forked. It leaves
 * @recorder NULL, with a warning, if there is nothing that can be traced.
 */
int heap_recorder__new(struct heap_recorder **recorder, struct evlist *evlist,
		       struct record_opts *opts, const char *command);

/* Once the events are mapped, and before the command runs. */
int heap_recorder__start(struct heap_recorder *recorder, const struct perf_event_mmap_page *page,
			 heap_write_fn write, void *priv);

/* When the previous file has been closed. */
void heap_recorder__next_file(struct heap_recorder *recorder);

/* Before each pass of the main thread over the ring buffers. The recorder wakes that one. */
void heap_recorder__next_round(struct heap_recorder *recorder);

/* For the poll() of the other threads, which must not leave samples waiting either. */
static inline int heap_recorder__timeout(const struct heap_recorder *recorder)
{
	return recorder ? 20 : -1;
}

/*
 * These write the objects that some data will need, so call them before that is
 * written. The last record may continue in the same thread's next call.
 */
int heap_recorder__see_records(struct heap_recorder *recorder, const void *data, size_t size);
int heap_recorder__see_trace(struct heap_recorder *recorder, const void *data1, size_t size1,
			     const void *data2, size_t size2);

/* Writes what could not go ahead of the data, as that began in the middle of a record. */
int heap_recorder__records_written(struct heap_recorder *recorder);

/* After the last of the data. */
int heap_recorder__finish(struct heap_recorder *recorder);

void heap_recorder__delete(struct heap_recorder *recorder);

#endif /* __PERF_HEAP_RECORDER_H */
