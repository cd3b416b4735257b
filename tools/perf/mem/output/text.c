// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <linux/kernel.h>
#include "mem/output/format.h"
#include "mem/output/text.h"

#define ELLIPSIS	".."
#define ELLIPSIS_WIDTH	((int)sizeof(ELLIPSIS) - 1)

/* With less room than this, a name or a note says nothing. */
#define MIN_TEXT	6
/* What the browser leaves of 80. A narrower screen scrolls. */
#define MIN_COLUMNS	77

static int row_columns = MEM_VIEW_UNLIMITED;

int mem_view__columns(void)
{
	return row_columns;
}

void mem_view__set_columns(int room)
{
	row_columns = max(room, MIN_COLUMNS);
}

const char *mem_text__next(const char *text)
{
	return text + (mem_utf8_length(text) ?: 1);
}

int mem_text__first_width(const char *text)
{
	/* Reports are UTF-8 whatever the user's locale is. */
	static locale_t utf8;
	int len = mem_utf8_length(text), width = -1;
	locale_t old;
	wchar_t wide;

	if (len <= 1)
		return len && *text >= ' ' && *text != 0x7f ? 1 : -1;

	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	old = uselocale(utf8);
	if (mbtowc(&wide, text, len) == len)
		width = wcwidth(wide);
	uselocale(old);
	return width;
}

int mem_view__width(const char *text)
{
	int width = 0;

	for (; *text; text = mem_text__next(text))
		width += abs(mem_text__first_width(text));
	return width;
}

const char *mem_text__skip(const char *text, int *columns)
{
	for (; *text; text = mem_text__next(text)) {
		int width = abs(mem_text__first_width(text));

		if (width > *columns)
			break;
		*columns -= width;
	}
	return text;
}

const char *mem_text__drop(const char *text, int columns)
{
	text = mem_text__skip(text, &columns);
	return *text && columns ? mem_text__next(text) : text;
}

/* Prints what fits in @room, and returns its columns. */
static int put_start(FILE *out, const char *text, int room)
{
	int spare = room;
	const char *end = mem_text__skip(text, &spare);

	for (; text < end; text = mem_text__next(text)) {
		if (mem_text__first_width(text) >= 0)
			fwrite_unlocked(text, 1, mem_utf8_length(text), out);
		else
			putc_unlocked('?', out);
	}
	return room - spare;
}

static int put_text(FILE *out, const char *text, int width, bool keep_end)
{
	int room = abs(width), kept = room - ELLIPSIS_WIDTH, whole = mem_view__width(text), used;

	if (whole <= room || (kept <= 0 && !keep_end)) {
		used = put_start(out, text, room);
	} else if (keep_end) {
		text = mem_text__drop(text, whole - kept);
		used = put_start(out, ELLIPSIS, room);
		used += put_start(out, text, room - used);
	} else {
		used = put_start(out, text, kept);
		used += put_start(out, ELLIPSIS, ELLIPSIS_WIDTH);
	}

	if (width > used)
		fprintf(out, "%*s", width - used, "");
	return max(width, used);
}

int mem_view__text(FILE *out, const char *text, int width)
{
	return put_text(out, text, width, text[0] == '/');
}

int mem_view__text_end(FILE *out, const char *text, int width)
{
	return put_text(out, text, width, true);
}

size_t mem_text__count_lines(const char *text)
{
	size_t nr = 0;

	for (; (text = strchr(text, '\n')); text++)
		nr++;
	return nr;
}

const char *mem_text__skip_lines(const char *text, size_t nr)
{
	for (; nr && *text; text++)
		nr -= *text == '\n';
	return text;
}

struct mem_percent_text mem_percent__text(double part, double whole)
{
	struct mem_percent_text percent = { "-" };

	if (part > 0 && part < 0.01 * whole)
		return (struct mem_percent_text){ "<1%" };
	if (part < whole && part > 0.99 * whole)
		return (struct mem_percent_text){ ">99%" };
	if (whole > 0)
		scnprintf(percent.text, sizeof(percent.text), "%.0f%%", 100 * part / whole);
	return percent;
}

void mem_view__put_name(FILE *out, int used, const char *name, const char *note)
{
	int room = max(mem_view__columns() - used, MIN_TEXT);

	room -= mem_view__text(out, name, -room) + strlen(" ()");
	if (note && room >= min(mem_view__width(note), MIN_TEXT) && room > 0) {
		fputs(" (", out);
		mem_view__text(out, note, -room);
		fputc(')', out);
	}
}

void mem_view__name(FILE *out, int used, const char *name, const char *note)
{
	mem_view__put_name(out, used, name, note);
	fputc('\n', out);
}

void mem_view__hang(FILE *out, const char *head, const char *indent, const char *text)
{
	int room = min(mem_view__columns(), MEM_VIEW_COLUMNS), used = 0;
	char *copy = strdup(text), *rest = copy;

	for (const char *word; (word = strsep(&rest, " "));) {
		if (used && used + 1 + mem_view__width(word) > room) {
			fputc('\n', out);
			used = 0;
			head = indent;
		}
		used += fprintf(out, "%s", used ? " " : head);
		used += mem_view__text(out, word, -MEM_VIEW_UNLIMITED);
	}
	fputc('\n', out);
	free(copy);
}

void mem_view__wrap(FILE *out, const char *indent, const char *text)
{
	mem_view__hang(out, indent, indent, text);
}
