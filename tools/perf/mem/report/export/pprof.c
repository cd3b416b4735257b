// SPDX-License-Identifier: GPL-2.0
/*
 * The fields of a protocol buffer may come in any order. So a string, a function
 * or a location is written when it is first met, and only its number is kept.
 */
#include <errno.h>
#include <math.h>
#include <string.h>
#ifdef HAVE_ZLIB_SUPPORT
#include <zlib.h>
#endif
#include <linux/kernel.h>
#include "mem/output/format.h"
#include "mem/report/export/pprof.h"

/* The numbers of the fields, by message. */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION };
enum { PROFILE_FUNCTION = 5, PROFILE_STRING, PROFILE_DURATION = 10 };
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

/* It only tells pprof that all names are there, and that it need look for no binary. */
#define ONLY_MAPPING	1

/* Room for the largest one, which is a sample. */
struct message {
	u8 bytes[16 * (PPROF_MAX_FRAMES + 8)];
	size_t len;
};

struct sample_sum {
	struct sample_key {
		u32 locations[PPROF_MAX_FRAMES];	/* up to the first 0 */
		u32 comm, op;
	} key;
	u64 count;
	double cost;
};

static void put_varint(struct message *message, u64 number)
{
	for (; number >= 0x80; number >>= 7)
		message->bytes[message->len++] = number | 0x80;
	message->bytes[message->len++] = number;
}

static void put_number(struct message *message, int field, u64 number)
{
	put_varint(message, field << 3 | WIRE_NUMBER);
	put_varint(message, number);
}

static void put_length(struct message *message, int field, size_t len)
{
	put_varint(message, field << 3 | WIRE_BYTES);
	put_varint(message, len);
}

/* A message of two numbers, as a label, a line and a type of values all are. */
static void put_pair(struct message *message, int field, int first_field, u64 first,
		     int second_field, u64 second)
{
	struct message pair = {};

	put_number(&pair, first_field, first);
	put_number(&pair, second_field, second);
	put_length(message, field, pair.len);
	memcpy(message->bytes + message->len, pair.bytes, pair.len);
	message->len += pair.len;
}

static void append(struct pprof *pprof, const void *bytes, size_t len)
{
	if (strbuf_add(&pprof->bytes, bytes, len))
		pprof->err = -ENOMEM;
}

static void add_field(struct pprof *pprof, int field, const void *bytes, size_t len)
{
	struct message head = {};

	put_length(&head, field, len);
	append(pprof, head.bytes, head.len);
	append(pprof, bytes, len);
}

/* A string that is not UTF-8 makes a strict reader refuse the whole profile. */
static void add_string(struct pprof *pprof, const char *text)
{
	struct message head = {};

	put_length(&head, PROFILE_STRING, strlen(text));
	append(pprof, head.bytes, head.len);
	for (int len; *text; text += len ?: 1) {
		len = mem_utf8_length(text);
		append(pprof, len ? text : "?", len ?: 1);
	}
}

/* The place of @kept in @set, counted from 1. Without memory it is NULL, and has 0. */
static u32 id_of(struct pprof *pprof, const struct mem_set *set, const struct mem_kept *kept)
{
	if (!kept)
		pprof->err = -ENOMEM;
	return kept ? mem_set__index(set, kept) + 1 : 0;
}

static u32 string_id(struct pprof *pprof, const char *text)
{
	u32 known = pprof->strings.nr;
	u32 id = id_of(pprof, &pprof->strings, mem_kept__text(&pprof->strings, text ?: ""));

	if (id > known)
		add_string(pprof, text ?: "");
	return id - 1;
}

/* Sets @id, and returns whether the pair is new. */
static bool intern(struct pprof *pprof, struct mem_set *set, u64 first, u32 second, u32 *id)
{
	u32 known = set->nr;

	*id = id_of(pprof, set, mem_kept__findnew(set, first << 32 | second));
	return *id > known;
}

static u32 function_id(struct pprof *pprof, const struct pprof_frame *frame)
{
	u32 name = string_id(pprof, frame->name), file = string_id(pprof, frame->file), id;
	struct message function = {};

	if (intern(pprof, &pprof->functions, name, file, &id)) {
		put_number(&function, FUNCTION_ID, id);
		put_number(&function, FUNCTION_NAME, name);
		put_number(&function, FUNCTION_FILE, file);
		add_field(pprof, PROFILE_FUNCTION, function.bytes, function.len);
	}
	return id;
}

static u32 location_id(struct pprof *pprof, const struct pprof_frame *frame)
{
	u32 function = function_id(pprof, frame), id;
	struct message location = {};

	if (intern(pprof, &pprof->locations, function, frame->line, &id)) {
		put_number(&location, LOCATION_ID, id);
		put_number(&location, LOCATION_MAPPING, ONLY_MAPPING);
		put_pair(&location, LOCATION_LINE, LINE_FUNCTION, function,
			 LINE_NUMBER, frame->line);
		add_field(pprof, PROFILE_LOCATION, location.bytes, location.len);
	}
	return id;
}

void pprof__init(struct pprof *pprof)
{
	*pprof = (struct pprof){ .bytes = STRBUF_INIT };
	mem_set__init(&pprof->samples, sizeof(struct sample_sum), sizeof(struct sample_key));
	/* The format wants it as number 0. */
	string_id(pprof, "");
}

void pprof__exit(struct pprof *pprof)
{
	mem_kept__exit(&pprof->strings);
	mem_set__exit(&pprof->functions);
	mem_set__exit(&pprof->locations);
	mem_set__exit(&pprof->samples);
	strbuf_release(&pprof->bytes);
}

int pprof__add(struct pprof *pprof, const struct pprof_sample *sample)
{
	struct sample_key key = {};
	struct sample_sum *sum;

	key.comm = string_id(pprof, sample->comm);
	key.op = string_id(pprof, sample->op);
	for (int i = 0; i < sample->nr_frames; i++)
		key.locations[i] = location_id(pprof, &sample->frames[i]);

	sum = mem_set__findnew(&pprof->samples, &key);
	if (IS_ERR(sum))
		return PTR_ERR(sum);
	sum->count++;
	sum->cost += sample->cost;
	return pprof->err;
}

static void add_sample(struct pprof *pprof, const struct sample_sum *sum)
{
	struct message sample = {};

	for (int i = 0; i < PPROF_MAX_FRAMES && sum->key.locations[i]; i++)
		put_number(&sample, SAMPLE_LOCATION, sum->key.locations[i]);
	put_number(&sample, SAMPLE_VALUE, sum->count);
	put_number(&sample, SAMPLE_VALUE, llround(sum->cost));
	if (sum->key.comm)
		put_pair(&sample, SAMPLE_LABEL, LABEL_KEY, string_id(pprof, "comm"),
			 LABEL_TEXT, sum->key.comm);
	if (sum->key.op)
		put_pair(&sample, SAMPLE_LABEL, LABEL_KEY, string_id(pprof, "op"),
			 LABEL_TEXT, sum->key.op);
	add_field(pprof, PROFILE_SAMPLE, sample.bytes, sample.len);
}

#ifdef HAVE_ZLIB_SUPPORT
static int write_bytes(struct strbuf *bytes, FILE *out)
{
	z_stream stream = { .next_in = (u8 *)bytes->buf, .avail_in = bytes->len };
	u8 buffer[BUFSIZ];
	int status;

	/* 16 more window bits ask for gzip's header. */
	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return -ENOMEM;
	do {
		stream.next_out = buffer;
		stream.avail_out = sizeof(buffer);
		status = deflate(&stream, Z_FINISH);
		fwrite(buffer, 1, sizeof(buffer) - stream.avail_out, out);
	} while (status == Z_OK);
	deflateEnd(&stream);
	return 0;
}
#else
/* pprof also reads a profile that is not compressed. */
static int write_bytes(struct strbuf *bytes, FILE *out)
{
	fwrite(bytes->buf, 1, bytes->len, out);
	return 0;
}
#endif

int pprof__write(struct pprof *pprof, const char *type, const char *unit, u64 duration, FILE *out)
{
	struct message head = {};

	/* pprof shows the last type unless it is told otherwise. */
	put_pair(&head, PROFILE_SAMPLE_TYPE, VALUE_TYPE, string_id(pprof, "samples"),
		 VALUE_UNIT, string_id(pprof, "count"));
	put_pair(&head, PROFILE_SAMPLE_TYPE, VALUE_TYPE, string_id(pprof, type),
		 VALUE_UNIT, string_id(pprof, unit));
	put_pair(&head, PROFILE_MAPPING, MAPPING_ID, ONLY_MAPPING, MAPPING_HAS_FUNCTIONS, true);
	put_number(&head, PROFILE_DURATION, duration);
	append(pprof, head.bytes, head.len);

	for (u32 i = 0; i < pprof->samples.nr; i++)
		add_sample(pprof, mem_set__entry(&pprof->samples, i));
	return pprof->err ?: write_bytes(&pprof->bytes, out);
}
