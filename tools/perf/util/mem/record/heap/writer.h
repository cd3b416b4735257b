/* SPDX-License-Identifier: GPL-2.0 */
/* Gathers entries into records, until perf record has a place for them. */
#ifndef __PERF_HEAP_WRITER_H
#define __PERF_HEAP_WRITER_H

#include <stdbool.h>
#include "util/mem/format/carrier.h"
#include "util/mem/format/heap.h"

struct heap_writer {
	struct mem_carrier carrier;
	/* By kind: how many entries there have been in all, and before this file. */
	u64 nr[HEAP_ENTRY_LOSSES + 1], nr_before[HEAP_ENTRY_LOSSES + 1];
};

/* Starts a file, with a record that says that it was made with --heap. */
void heap_writer__start_file(struct heap_writer *writer);

/* Returns the entry's serial, which is not 0. */
u64 heap_writer__add(struct heap_writer *writer, enum heap_entry_kind kind, const void *words,
		     size_t size);

/* Whether the entry with @serial is in this file. */
static inline bool heap_writer__has(const struct heap_writer *writer, enum heap_entry_kind kind,
				    u64 serial)
{
	return serial > writer->nr_before[kind];
}

/* The number by which other entries refer to it. */
static inline u64 heap_writer__number(const struct heap_writer *writer, enum heap_entry_kind kind,
				      u64 serial)
{
	return serial - 1 - writer->nr_before[kind];
}

#endif /* __PERF_HEAP_WRITER_H */
