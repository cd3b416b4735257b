// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>
#include "util/base/text.h"
#include "util/mem/digits.h"
#include "mem/output/format.h"

#define REPLACEMENT	"\xef\xbf\xbd"
/* Values nested deeper than this stay on their parent's line. */
#define LINE_DEPTH	2
/* Room for any number, even the largest double. */
#define CELL_ROOM	512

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

/* Returns the end of the text. */
static inline char *print_number(char *to, struct mem_cell cell)
{
	if (cell.type == MEM_CELL_REAL || cell.type == MEM_CELL_PERCENT) {
		/* Not "%.2f": a locale may give that a decimal comma. */
		double rounded = fabs(cell.real) + 0.005;

		return to + sprintf(to, "%s%.0f.%02d", cell.real < 0 ? "-" : "", floor(rounded),
				    (int)((rounded - floor(rounded)) * 100));
	}
	return cell.type == MEM_CELL_INT ? digits__int(to, cell.number, 0) :
	       cell.type == MEM_CELL_HEX ? digits__hex(to, cell.number, 0) :
					   digits__uint(to, cell.number, 0);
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
	} else {
		/* JSON has no hexadecimal numbers, so those are strings. */
		bool quote = cell.type == MEM_CELL_HEX;
		char text[CELL_ROOM], *end = print_number(text + quote, cell);

		if (quote) {
			*text = '"';
			*end++ = '"';
		}
		fwrite_unlocked(text, 1, end - text, out);
	}
}

static void put_field(FILE *out, const char *text)
{
	bool quote = strpbrk(text, ",\"\r\n");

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

void mem_csv__flush(struct mem_csv *csv)
{
	fwrite_unlocked(csv->line, 1, csv->len, csv->out);
	csv->len = 0;
}

/* Most texts are short and need no care. Returns the length of such a one, or else 0. */
static size_t copy_plain(char *to, const char *text)
{
	size_t len = 0;

	for (char c; (c = text[len]) >= ' ' && c <= '~' && c != '"' && c != ',' && len < CELL_ROOM;)
		to[len++] = c;
	return text[len] || (*text < 'A' && mem_text__is_formula(text)) ? 0 : len;
}

void mem_csv__cell(struct mem_csv *csv, struct mem_cell cell)
{
	size_t len;
	char *to;

	if (csv->len >= MEM_CSV_ROOM - CELL_ROOM)
		mem_csv__flush(csv);
	csv->line[csv->len] = ',';
	csv->len += csv->comma;
	csv->comma = true;
	if (mem_cell__is_null(cell))
		return;

	to = csv->line + csv->len;
	len = cell.type == MEM_CELL_TEXT ? copy_plain(to, cell.text) :
					   (size_t)(print_number(to, cell) - to);
	csv->len += len;
	if (!len) {
		mem_csv__flush(csv);
		put_field(csv->out, cell.text);
	}
}

void mem_csv__end(struct mem_csv *csv)
{
	mem_csv__flush(csv);
	fputs_unlocked("\r\n", csv->out);
	csv->comma = false;
}
