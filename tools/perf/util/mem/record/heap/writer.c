// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include "util/mem/record/heap/writer.h"

void heap_writer__start_file(struct heap_writer *writer)
{
	memcpy(writer->nr_before, writer->nr, sizeof(writer->nr));
	writer->carrier.tag = HEAP_FORMAT_TAG;
	writer->carrier.version = HEAP_FORMAT_VERSION;
	writer->carrier.records.len = 0;
	mem_carrier__start_record(&writer->carrier);
}

u64 heap_writer__add(struct heap_writer *writer, enum heap_entry_kind kind, const void *words,
		     size_t size)
{
	mem_carrier__add(&writer->carrier, kind, words, size);
	return ++writer->nr[kind];
}
