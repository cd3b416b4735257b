// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/event.h"
#include "util/mem/format/carrier.h"

/* With one more entry, a record still fits the 16 bits of its size. */
#define FULL_RECORD	SZ_32K
#define UNIT_OFFSET	offsetof(struct perf_record_event_update, unit)

static void append(struct mem_carrier *carrier, const void *bytes, size_t size)
{
	struct perf_event_header *header;

	carrier->err = carrier->err ?: strbuf_add(&carrier->records, bytes, size);
	if (carrier->err)
		return;

	header = (void *)carrier->records.buf + carrier->last_record;
	header->size = carrier->records.len - carrier->last_record;
}

static void append_word(struct mem_carrier *carrier, u64 word)
{
	word = htole64(word);
	append(carrier, &word, sizeof(word));
}

void mem_carrier__start_record(struct mem_carrier *carrier)
{
	/* An id of 0 stands for the first event. */
	struct perf_record_event_update update = {
		.header.type	= PERF_RECORD_EVENT_UPDATE,
		.type		= PERF_EVENT_UPDATE__UNIT,
	};
	size_t length = strlen(carrier->unit);
	const u64 zeros = 0;

	carrier->last_record = carrier->records.len;
	append(carrier, &update, UNIT_OFFSET);
	append(carrier, carrier->unit, length);
	append(carrier, &zeros, sizeof(zeros) - length % sizeof(zeros));
	append_word(carrier, carrier->tag);
	append_word(carrier, carrier->version);
}

void mem_carrier__add(struct mem_carrier *carrier, u32 kind, const void *words, size_t size)
{
	u64 nr = size / sizeof(u64);

	if (!carrier->records.len || carrier->records.len - carrier->last_record > FULL_RECORD)
		mem_carrier__start_record(carrier);

	append_word(carrier, nr << 32 | kind);
	for (u64 i = 0; i < nr; i++)
		append_word(carrier, ((const u64 *)words)[i]);
}

/* After a compressed record, the next is not aligned. */
static u64 word_at(const void *words, size_t index)
{
	u64 word;

	memcpy(&word, words + index * sizeof(word), sizeof(word));
	return le64toh(word);
}

int mem_carrier__read(const union perf_event *event, u64 tag, u64 version, mem_carried_fn fn,
		      void *priv)
{
	const char *unit = (const char *)event + UNIT_OFFSET;
	u64 entry[SZ_64K / sizeof(u64)];
	size_t nr_words, at;

	if (event->header.size < UNIT_OFFSET || event->event_update.type != PERF_EVENT_UPDATE__UNIT)
		return 0;
	nr_words = (event->header.size - UNIT_OFFSET) / sizeof(u64);
	at = strnlen(unit, nr_words * sizeof(u64)) / sizeof(u64) + 1;
	if (at >= nr_words || word_at(unit, at++) != tag)
		return 0;

	if (at == nr_words || !word_at(unit, at))
		return -EBADMSG;
	if (word_at(unit, at++) > version)
		return -EPROTO;

	while (at < nr_words) {
		u64 head = word_at(unit, at++), nr = head >> 32;
		int err;

		if (nr > nr_words - at)
			return -EBADMSG;
		for (u32 i = 0; i < nr; i++)
			entry[i] = word_at(unit, at++);
		err = fn(priv, head, entry, nr);
		if (err)
			return err;
	}
	return 1;
}
