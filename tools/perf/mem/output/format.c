// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include "util/base/text.h"
#include "util/mem/digits.h"
#include "mem/output/format.h"

#define REPLACEMENT	"\xef\xbf\xbd"
/* Values nested deeper than this stay on their parent's line. */
#define LINE_DEPTH	2

int mem_utf8_length(const char *text)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *bytes = (const u8 *)text;
	u32 code;
	int len;

	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;

	len = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	code = bytes[0] & (0x7f >> len);
	for (int i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest[len] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return len;
}

/* Copies one character, and returns the rest of @text. */
static const char *put_character(FILE *out, const char *text)
{
	int len = mem_utf8_length(text);

	if (!len) {
		fputs_unlocked(REPLACEMENT, out);
		return text + 1;
	}
	while (len--)
		putc_unlocked(*text++, out);
	return text;
}

/* Copies the ASCII that needs no care in either format, and returns the rest of @text. */
static const char *put_plain(FILE *out, const char *text)
{
	while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
		putc_unlocked(*text++, out);
	return text;
}

static void put_digits(FILE *out, const char *start, const char *end)
{
	while (start < end)
		putc_unlocked(*start++, out);
}

/* @how is one of the functions of digits.h. */
#define put_number(out, how, value) ({				\
	char __text[DIGITS_MAX];				\
	put_digits(out, __text, how(__text, value, 0));		\
})

static void put_string(FILE *out, const char *text)
{
	putc_unlocked('"', out);
	while (*(text = put_plain(out, text))) {
		size_t control = mem_text__control(text);

		if (control) {
			/* In UTF-8, the last byte of a control character is its number. */
			text += control;
			fprintf(out, "\\u%04x", (u8)text[-1]);
			continue;
		}
		if (*text == '"' || *text == '\\')
			putc_unlocked('\\', out);
		text = put_character(out, text);
	}
	putc_unlocked('"', out);
}

static void json_break(struct mem_json *json, unsigned int indent)
{
	if (!json->compact && json->depth <= LINE_DEPTH)
		fprintf(json->out, "\n%*s", 2 * indent, "");
}

static FILE *json_member(struct mem_json *json, const char *key)
{
	if (json->comma)
		putc_unlocked(',', json->out);
	json->comma = true;
	if (json->depth)
		json_break(json, json->depth);
	if (key) {
		put_string(json->out, key);
		putc_unlocked(':', json->out);
	}
	return json->out;
}

static void json_open(struct mem_json *json, const char *key, bool array)
{
	putc_unlocked(array ? '[' : '{', json_member(json, key));
	json->arrays = json->arrays << 1 | array;
	json->depth++;
	json->comma = false;
}

void mem_json__object(struct mem_json *json, const char *key)
{
	json_open(json, key, false);
}

void mem_json__array(struct mem_json *json, const char *key)
{
	json_open(json, key, true);
}

void mem_json__end(struct mem_json *json)
{
	if (json->comma)
		json_break(json, json->depth - 1);
	putc_unlocked(json->arrays & 1 ? ']' : '}', json->out);
	json->arrays >>= 1;
	json->comma = --json->depth;
	if (!json->depth)
		putc_unlocked('\n', json->out);
}

void mem_json__null(struct mem_json *json, const char *key)
{
	fputs_unlocked("null", json_member(json, key));
}

void mem_json__bool(struct mem_json *json, const char *key, bool value)
{
	fputs_unlocked(value ? "true" : "false", json_member(json, key));
}

void mem_json__int(struct mem_json *json, const char *key, s64 value)
{
	put_number(json_member(json, key), digits__int, value);
}

void mem_json__uint(struct mem_json *json, const char *key, u64 value)
{
	put_number(json_member(json, key), digits__uint, value);
}

void mem_json__hex(struct mem_json *json, const char *key, u64 value)
{
	putc_unlocked('"', json_member(json, key));
	put_number(json->out, digits__hex, value);
	putc_unlocked('"', json->out);
}

/* Not "%.2f": a locale may give that a decimal comma. */
static void put_real(FILE *out, double value)
{
	double whole = floor(fabs(value) + 0.005);

	fprintf(out, "%s%.0f.%02d", value < 0 ? "-" : "", whole,
		(int)((fabs(value) + 0.005 - whole) * 100));
}

void mem_json__real(struct mem_json *json, const char *key, double value)
{
	if (isfinite(value))
		put_real(json_member(json, key), value);
	else
		mem_json__null(json, key);
}

void mem_json__text(struct mem_json *json, const char *key, const char *text)
{
	if (text)
		put_string(json_member(json, key), text);
	else
		mem_json__null(json, key);
}

static FILE *csv_field(struct mem_csv *csv)
{
	if (csv->comma)
		putc_unlocked(',', csv->out);
	csv->comma = true;
	return csv->out;
}

void mem_csv__end(struct mem_csv *csv)
{
	fputs_unlocked("\r\n", csv->out);
	csv->comma = false;
}

void mem_csv__header(struct mem_csv *csv, const char *names)
{
	fputs_unlocked(names, csv->out);
	mem_csv__end(csv);
}

void mem_csv__int(struct mem_csv *csv, s64 value)
{
	put_number(csv_field(csv), digits__int, value);
}

void mem_csv__uint(struct mem_csv *csv, u64 value)
{
	put_number(csv_field(csv), digits__uint, value);
}

void mem_csv__hex(struct mem_csv *csv, u64 value)
{
	put_number(csv_field(csv), digits__hex, value);
}

void mem_csv__real(struct mem_csv *csv, double value)
{
	FILE *out = csv_field(csv);

	if (isfinite(value))
		put_real(out, value);
}

void mem_csv__text(struct mem_csv *csv, const char *text)
{
	FILE *out = csv_field(csv);
	bool quote;

	if (!text)
		return;

	quote = strpbrk(text, ",\"\r\n");
	if (quote)
		putc_unlocked('"', out);
	if (mem_text__is_formula(text))
		putc_unlocked('\'', out);
	while (*(text = put_plain(out, text))) {
		size_t control = mem_text__control(text);

		if (*text == '"')
			putc_unlocked('"', out);
		if (control && !strchr("\t\r\n", *text)) {
			fputs_unlocked(REPLACEMENT, out);
			text += control;
		} else {
			text = put_character(out, text);
		}
	}
	if (quote)
		putc_unlocked('"', out);
}
