/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How heap objects travel in a perf.data: the entries for util/mem/format/carrier.h.
 * They are never compressed, and come in the same round as the first sample that
 * needs them, or earlier. A reader skips kinds and words that it doesn't know.
 *
 * Processes, stacks and objects come before any entry that refers to them. Times are
 * those of the samples. An object holds strictly between its time and its earliest
 * end, or until a younger one overlaps it. After a newer version or a damaged entry,
 * perf names no more objects, and the report fails with a message.
 */
#ifndef __PERF_HEAP_FORMAT_H
#define __PERF_HEAP_FORMAT_H

#include <linux/types.h>

#define HEAP_FORMAT_TAG		0x5041454846524550ULL	/* "PERFHEAP" */
#define HEAP_FORMAT_VERSION	1
#define HEAP_FORMAT_MAX_FRAMES	64
#define HEAP_NO_STACK		(~0ULL)
/* How the name of the preloaded library starts, in the records of its mappings. */
#define HEAP_LIBRARY_PREFIX	"libperf-heap-"

/* Processes, stacks and objects are each numbered from 0, in the order of the file. */
enum heap_entry_kind {
	HEAP_ENTRY_PROCESS = 1,
	HEAP_ENTRY_PROCESS_END,
	HEAP_ENTRY_STACK,		/* return addresses, innermost first */
	HEAP_ENTRY_OBJECT,
	HEAP_ENTRY_OBJECT_END,
	HEAP_ENTRY_LOSSES,
};

struct heap_entry_process {
	u64 pid, time;			/* of its fork or exec */
};

/* Of a process or an object. The earliest end counts. */
struct heap_entry_end {
	u64 number, time;
};

struct heap_entry_object {
	u64 process, stack;		/* the stack may be HEAP_NO_STACK */
	u64 start, size;
	u64 time, tid;
	u64 lineage;			/* the same before and after a realloc() */
};

/* Since the previous such entry. */
struct heap_losses {
	u64 messages;			/* allocations and frees that perf record missed */
	u64 doubted;			/* samples in a block that one of those may have freed */
	u64 late;			/* samples older than what it remembered */
};

#endif /* __PERF_HEAP_FORMAT_H */
