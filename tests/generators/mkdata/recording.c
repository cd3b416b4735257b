// SPDX-License-Identifier: GPL-2.0
/* The container: a file, a stream or a folder, compressed or not. */
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "internal.h"

#define MAGIC			0x32454c4946524550ULL	/* "PERFILE2" */
#define FILE_HEADER_SIZE	104
#define PIPE_HEADER_SIZE	16
#define SECTION_SIZE		16
#define MAX_IDS_PER_EVENT	256
#define EVENT_UPDATE_NAME	2

static void output_open(struct output *out, const char *path, bool swap)
{
	out->file = strcmp(path, "-") ? fopen(path, "w") : stdout;
	if (!out->file)
		err(1, "%s", path);
	out->ring.swap = swap;
}

void output_write(struct output *out, const void *bytes, size_t size)
{
	if (size && fwrite(bytes, size, 1, out->file) != 1)
		err(1, "write");
	out->written += size;
}

static void output_close(struct output *out)
{
	if (fclose(out->file))
		err(1, "write");
	ZSTD_freeCCtx(out->zstd);
	free(out->ring.bytes);
}

static void put_record_header(struct buffer *buf, __u32 type, __u16 misc, size_t size)
{
	put_u32(buf, type);
	put_u16(buf, misc);
	put_u16(buf, size);
}

/* One zstd stream runs through the whole file, and is never ended. */
static void write_compressed(struct output *out, __u32 type)
{
	ZSTD_inBuffer plain = { out->ring.bytes, out->ring.size };
	struct buffer record = { .swap = out->ring.swap };
	char bytes[MAX_RECORD_SIZE - 32];
	size_t left;

	if (!out->zstd)
		out->zstd = ZSTD_createCCtx();
	do {
		ZSTD_outBuffer packed = { bytes, sizeof(bytes) };
		size_t padding = 0;

		left = ZSTD_compressStream2(out->zstd, &packed, &plain, ZSTD_e_flush);
		if (ZSTD_isError(left))
			errx(1, "zstd: %s", ZSTD_getErrorName(left));

		record.size = 0;
		if (type == RECORD_COMPRESSED2) {
			padding = -packed.pos % 8;
			put_record_header(&record, type, 0, 16 + packed.pos + padding);
			put_u64(&record, packed.pos);
		} else {
			put_record_header(&record, type, 0, 8 + packed.pos);
		}
		put_bytes(&record, bytes, packed.pos);
		put_zeros(&record, padding);
		output_write(out, record.bytes, record.size);
	} while (left);
	free(record.bytes);
}

static void drain_ring(const struct recording *rec, struct output *out)
{
	if (rec->format.compress && out->ring.size)
		write_compressed(out, rec->format.compress);
	else
		output_write(out, out->ring.bytes, out->ring.size);
	out->ring.size = 0;
}

void recording_emit(struct recording *rec, __u32 cpu)
{
	struct buffer *record = &rec->record;
	struct output *out = &rec->main;
	__u16 size = record->swap ? bswap_16(record->size) : record->size;

	if (record->size > MAX_RECORD_SIZE)
		errx(1, "a record of type %u has %zu bytes", rec->record_type, record->size);
	memcpy(record->bytes + 6, &size, sizeof(size));

	if (rec->record_type >= RECORD_ATTR) {
		drain_ring(rec, out);
		output_write(out, record->bytes, record->size);
		return;
	}
	if (rec->format.threads)
		out = &rec->threads[cpu % rec->format.threads];
	if (out->ring.size + record->size > RING_SIZE)
		drain_ring(rec, out);
	put_bytes(&out->ring, record->bytes, record->size);
}

static void write_pipe_header(struct recording *rec)
{
	unsigned int end_mark = FEATURE_FIRST_UNKNOWN;
	struct buffer *buf = &rec->record;

	put_u64(buf, MAGIC);
	put_u64(buf, PIPE_HEADER_SIZE);
	output_write(&rec->main, buf->bytes, buf->size);

	for (unsigned int i = 0; i < rec->nr_events; i++) {
		put_attr(rec, record_begin(rec, RECORD_ATTR, 0), i);
		put_ids(rec, buf, i);
		record_end(rec, NULL);
	}
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		put_u64(record_begin(rec, RECORD_FEATURE, 0), feature);
		if (!put_feature(rec, buf, feature))
			continue;
		record_end(rec, NULL);
		if (feature >= end_mark)
			end_mark = feature + 1;
	}
	/* The list ends with the first number that the writer doesn't know. */
	put_u64(record_begin(rec, RECORD_FEATURE, 0), end_mark);
	record_end(rec, NULL);

	for (unsigned int i = 0; i < rec->nr_events; i++) {
		put_u64(record_begin(rec, RECORD_EVENT_UPDATE, 0), EVENT_UPDATE_NAME);
		put_u64(buf, event_id(rec, i, 0));
		put_name(buf, rec->events[i].name);
		record_end(rec, NULL);
	}
	output_write(&rec->main, rec->build_ids.bytes, rec->build_ids.size);
}

/* Like perf, this names the features from the start, long before they are written. */
static void write_file_header(struct recording *rec, __u64 data_size)
{
	__u64 ids_size = 8 * rec->ids_per_event, attr_size = rec->format.attr_size + SECTION_SIZE;
	__u64 attrs_offset = FILE_HEADER_SIZE + rec->nr_events * ids_size;
	struct buffer buf = { .swap = rec->format.swap };
	__u64 features[FEATURE_BITS / 64] = {};

	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		features[feature / 64] |= (__u64)put_feature(rec, &buf, feature) << feature % 64;
		buf.size = 0;
	}
	rec->data_offset = attrs_offset + rec->nr_events * attr_size;

	put_u64(&buf, MAGIC);
	put_u64(&buf, FILE_HEADER_SIZE);
	put_u64(&buf, attr_size);
	put_u64(&buf, attrs_offset);
	put_u64(&buf, rec->nr_events * attr_size);
	put_u64(&buf, rec->data_offset);
	put_u64(&buf, data_size);
	put_zeros(&buf, SECTION_SIZE);
	put_bitmap(rec, &buf, features, ARRAY_SIZE(features));

	for (unsigned int i = 0; i < rec->nr_events; i++)
		put_ids(rec, &buf, i);
	for (unsigned int i = 0; i < rec->nr_events; i++) {
		put_attr(rec, &buf, i);
		put_u64(&buf, FILE_HEADER_SIZE + i * ids_size);
		put_u64(&buf, ids_size);
	}
	output_write(&rec->main, buf.bytes, buf.size);
	free(buf.bytes);
}

static void write_features(struct recording *rec)
{
	struct buffer table = { .swap = rec->format.swap }, sections = table;
	size_t sizes[FEATURE_BITS], nr = 0;
	__u64 offset;

	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		size_t start = sections.size;

		if (put_feature(rec, &sections, feature))
			sizes[nr++] = sections.size - start;
	}
	offset = rec->main.written + nr * SECTION_SIZE;
	for (size_t i = 0; i < nr; offset += sizes[i++]) {
		put_u64(&table, offset);
		put_u64(&table, sizes[i]);
	}
	output_write(&rec->main, table.bytes, table.size);
	output_write(&rec->main, sections.bytes, sections.size);
	free(table.bytes);
	free(sections.bytes);
}

static void start(struct recording *rec)
{
	rec->started = true;
	rec->ids_per_event = rec->machine.nr_cpus ?: 1;
	if (rec->ids_per_event > MAX_IDS_PER_EVENT)
		rec->ids_per_event = MAX_IDS_PER_EVENT;

	if (rec->format.pipe)
		write_pipe_header(rec);
	else
		write_file_header(rec, 0);
	record_begin(rec, RECORD_FINISHED_INIT, 0);
	record_end(rec, NULL);
}

struct buffer *record_begin(struct recording *rec, __u32 type, __u16 misc)
{
	if (!rec->started)
		start(rec);
	rec->record_type = type;
	rec->record.size = 0;
	put_record_header(&rec->record, type, misc, 0);
	return &rec->record;
}

static void open_folder(struct recording *rec, const char *folder)
{
	char path[PATH_MAX];

	if (mkdir(folder, 0755) && errno != EEXIST)
		err(1, "%s", folder);
	snprintf(path, sizeof(path), "%s/data", folder);
	output_open(&rec->main, path, rec->format.swap);

	rec->threads = calloc(rec->format.threads, sizeof(*rec->threads));
	if (!rec->threads)
		err(1, "calloc");
	for (unsigned int i = 0; i < rec->format.threads; i++) {
		snprintf(path, sizeof(path), "%s/data.%u", folder, i);
		output_open(&rec->threads[i], path, rec->format.swap);
	}
}

struct recording *recording_open(const char *path, const struct recording_format *format)
{
	struct recording *rec = calloc(1, sizeof(*rec));

	if (!rec)
		err(1, "calloc");
	rec->format = *format;
	rec->format.attr_size = format->attr_size ?: 136;
	rec->record.swap = format->swap;
	rec->machine = (struct recording_machine){
		.arch = "x86_64",
		.nr_cpus = 4,
		.block_size = 128 << 20,
	};
	if (format->threads)
		open_folder(rec, path);
	else
		output_open(&rec->main, path, format->swap);
	return rec;
}

void recording_close(struct recording *rec)
{
	if (!rec->started)
		start(rec);
	for (unsigned int i = 0; i < rec->format.threads; i++) {
		drain_ring(rec, &rec->threads[i]);
		output_close(&rec->threads[i]);
	}
	drain_ring(rec, &rec->main);

	if (!rec->format.pipe && !rec->format.killed) {
		__u64 data_size = rec->main.written - rec->data_offset;

		write_features(rec);
		if (fseek(rec->main.file, 0, SEEK_SET))
			err(1, "only the pipe format can be written to a pipe");
		write_file_header(rec, data_size);
	}
	output_close(&rec->main);

	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++)
		free(rec->features[feature].extra.bytes);
	free(rec->cpu_nodes.entries.bytes);
	free(rec->memory_nodes.entries.bytes);
	free(rec->pmus.entries.bytes);
	free(rec->pmu_caps.entries.bytes);
	free(rec->aux_index.entries.bytes);
	free(rec->build_ids.bytes);
	free(rec->record.bytes);
	free(rec->threads);
	free(rec);
}
