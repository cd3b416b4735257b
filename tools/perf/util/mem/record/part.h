/* SPDX-License-Identifier: GPL-2.0 */
/* A part of the recorder: something that perf record runs beside its loop over the rings. */
#ifndef __PERF_MEM_PART_H
#define __PERF_MEM_PART_H

#include <stdbool.h>
#include <stddef.h>

struct evlist;
struct mmap;
struct perf_event_mmap_page;
struct record_opts;

/* What the parts know of perf record. */
struct mem_recording {
	bool heap, no_smaps, no_breakpoints;	/* the options */

	struct evlist *evlist;
	struct record_opts *opts;
	const char *command;			/* or NULL */

	/* These get @to. Only @push compresses, and shows the records to the parts. */
	void *to;
	int (*write)(void *to, void *records, size_t size);
	int (*push)(struct mmap *map, void *to, void *records, size_t size);

	/* Set by a part whose records name code that no sample need have hit. */
	bool all_build_ids;
};

/*
 * The callbacks, in the order of their calls. Only the first is required, and
 * the last if it sets @part. Those that fail return a negative errno value, and
 * have said why.
 */
struct mem_part_ops {
	/*
	 * Before the events are configured and the command is forked. If it has
	 * nothing to do it leaves @part NULL, and gets no other call.
	 */
	int (*create)(void **part, struct mem_recording *recording);
	/* Just before the events are opened, and once they are mapped. @page may be NULL. */
	int (*prepare)(void *part);
	int (*start)(void *part, const struct perf_event_mmap_page *page);

	/* Empties all the rings into mem_recording::push, in perf record's stead. */
	int (*drain)(void *part, bool last);
	/*
	 * Whole records, which it may change, or a hardware trace, about to be written.
	 * Any thread may call.
	 */
	int (*see_records)(void *part, void *records, size_t size);
	int (*see_trace)(void *part, const void *data, size_t size);
	/* After each pass of the first thread over its rings. */
	int (*end_round)(void *part);
	/* How many milliseconds a thread may sleep at most, or -1. */
	int (*timeout)(void *part);
	/* After the last of a file's data. Unless @last, another file follows. */
	int (*end_file)(void *part, bool last);

	void (*destroy)(void *part);
};

extern const struct mem_part_ops mem_part_children, mem_part_ticks, mem_part_jobs,
				 mem_part_coverage, mem_part_heap, mem_part_residency;

#define mem_records__for_each(event, records, bytes)					\
	for (void *__at = (void *)(records), *__end = __at + (bytes);			\
	     __at < __end && ((event) = __at); __at += ((union perf_event *)__at)->header.size)

#endif /* __PERF_MEM_PART_H */
