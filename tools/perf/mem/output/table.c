// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/format.h"
#include "mem/output/table.h"

#define ELLIPSIS	".."

static const char *next_character(const char *text)
{
	return text + (mem_utf8_length(text) ?: 1);
}

static bool is_printable(const char *text)
{
	const u8 *bytes = (const u8 *)text;

	/* The last test is for the C1 controls, U+0080 to U+009F. */
	return mem_utf8_length(text) && bytes[0] >= ' ' && bytes[0] != 0x7f &&
	       !(bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

static void put_characters(FILE *out, const char *text, int nr)
{
	for (; nr > 0; nr--, text = next_character(text)) {
		if (is_printable(text))
			fwrite_unlocked(text, 1, mem_utf8_length(text), out);
		else
			putc_unlocked('?', out);
	}
}

void mem_view__text(FILE *out, const char *text, int width)
{
	int room = abs(width), kept = room - (int)strlen(ELLIPSIS), len = 0;

	for (const char *c = text; *c; c = next_character(c))
		len++;

	if (len <= room || kept <= 0) {
		put_characters(out, text, min(len, room));
		if (width > len)
			fprintf(out, "%*s", width - len, "");
	} else if (text[0] == '/') {
		for (; len > kept; len--)
			text = next_character(text);
		fputs(ELLIPSIS, out);
		put_characters(out, text, kept);
	} else {
		put_characters(out, text, kept);
		fputs(ELLIPSIS, out);
	}
}

char *mem_table__render(const struct mem_table *table, size_t row, bool open, bool all)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;

	table->row(table->priv, row, out);
	if (open && table->details)
		table->details(table->priv, row, all, out);
	if (fclose(out)) {
		free(text);
		return NULL;
	}
	return text;
}
