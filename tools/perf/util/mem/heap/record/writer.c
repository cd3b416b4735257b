// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/event.h"
#include "util/mem/heap/record/writer.h"

#define MAX_RECORD_SIZE	SZ_32K

static struct perf_event_header *last_record(struct heap_writer *writer)
{
	return (void *)writer->records.buf + writer->last_record;
}

static void append(struct heap_writer *writer, const void *bytes, size_t size)
{
	writer->err = writer->err ?: strbuf_add(&writer->records, bytes, size);
	if (!writer->err)
		last_record(writer)->size = writer->records.len - writer->last_record;
}

static void append_word(struct heap_writer *writer, u64 word)
{
	word = htole64(word);
	append(writer, &word, sizeof(word));
}

static void start_record(struct heap_writer *writer)
{
	/* An id of 0 stands for the first event. */
	struct perf_record_event_update update = {
		.header.type	= PERF_RECORD_EVENT_UPDATE,
		.type		= PERF_EVENT_UPDATE__UNIT,
	};
	size_t length = strlen(writer->unit);
	const u64 zeros = 0;

	writer->last_record = writer->records.len;
	append(writer, &update, offsetof(typeof(update), unit));
	append(writer, writer->unit, length);
	append(writer, &zeros, sizeof(zeros) - length % sizeof(zeros));
	append_word(writer, HEAP_FORMAT_TAG);
	append_word(writer, HEAP_FORMAT_VERSION);
}

void heap_writer__start_file(struct heap_writer *writer)
{
	memcpy(writer->nr_before, writer->nr, sizeof(writer->nr));
	writer->records.len = 0;
	start_record(writer);
}

u64 heap_writer__add(struct heap_writer *writer, enum heap_entry_kind kind, const void *words,
		     size_t size)
{
	u64 nr_words = size / sizeof(u64);

	if (!writer->records.len || writer->records.len - writer->last_record > MAX_RECORD_SIZE)
		start_record(writer);

	append_word(writer, nr_words << 32 | kind);
	for (u64 i = 0; i < nr_words; i++)
		append_word(writer, ((const u64 *)words)[i]);
	return ++writer->nr[kind];
}
