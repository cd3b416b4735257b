// SPDX-License-Identifier: GPL-2.0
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

static void put_number(FILE *out, struct mem_cell cell)
{
	char text[DIGITS_MAX], *end;

	if (cell.type == MEM_CELL_REAL || cell.type == MEM_CELL_PERCENT) {
		/* Not "%.2f": a locale may give that a decimal comma. */
		double rounded = fabs(cell.real) + 0.005;

		fprintf(out, "%s%.0f.%02d", cell.real < 0 ? "-" : "", floor(rounded),
			(int)((rounded - floor(rounded)) * 100));
		return;
	}

	end = cell.type == MEM_CELL_INT ? digits__int(text, cell.number, 0) :
	      cell.type == MEM_CELL_HEX ? digits__hex(text, cell.number, 0) :
					  digits__uint(text, cell.number, 0);
	for (char *digit = text; digit < end; digit++)
		putc_unlocked(*digit, out);
}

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

void mem_json__cell(struct mem_json *json, const char *key, struct mem_cell cell)
{
	FILE *out = json_member(json, key);

	if (mem_cell__is_null(cell)) {
		fputs_unlocked("null", out);
	} else if (cell.type == MEM_CELL_BOOL) {
		fputs_unlocked(cell.number ? "true" : "false", out);
	} else if (cell.type == MEM_CELL_TEXT) {
		put_string(out, cell.text);
	} else if (cell.type == MEM_CELL_HEX) {
		putc_unlocked('"', out);
		put_number(out, cell);
		putc_unlocked('"', out);
	} else {
		put_number(out, cell);
	}
}

static void put_field(FILE *out, const char *text)
{
	bool quote = false;

	/* For texts this short, faster than strpbrk(). */
	for (const char *c = text; *c; c++)
		quote |= *c == ',' || *c == '"' || *c == '\r' || *c == '\n';
	if (quote)
		putc_unlocked('"', out);
	if (*text < 'A' && mem_text__is_formula(text))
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

void mem_csv__cell(struct mem_csv *csv, struct mem_cell cell)
{
	if (csv->comma)
		putc_unlocked(',', csv->out);
	csv->comma = true;

	if (mem_cell__is_null(cell))
		return;
	if (cell.type == MEM_CELL_TEXT)
		put_field(csv->out, cell.text);
	else
		put_number(csv->out, cell);
}

void mem_csv__end(struct mem_csv *csv)
{
	fputs_unlocked("\r\n", csv->out);
	csv->comma = false;
}
