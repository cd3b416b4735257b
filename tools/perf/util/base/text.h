/* SPDX-License-Identifier: GPL-2.0 */
/* Names from a recording may hold bytes that a terminal or a spreadsheet would obey. */
#ifndef __PERF_MEM_TEXT_H
#define __PERF_MEM_TEXT_H

#include <stdbool.h>
#include <string.h>

/* The length of the control character at the start of @text, in ASCII or UTF-8, or 0. */
static inline size_t mem_text__control(const char *text)
{
	const unsigned char *c = (const unsigned char *)text;

	if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
		return 2;
	return c[0] && (c[0] < ' ' || c[0] == 0x7f);
}

/* Overwrites the control characters with question marks. */
static inline char *mem_text__tame(char *text)
{
	for (char *c = text; *c; c++)
		memset(c, '?', mem_text__control(c));
	return text;
}

/*
 * Whether a spreadsheet would run @text. Looking past apostrophes makes the guard
 * reversible, and some importers trim spaces first.
 */
static inline bool mem_text__is_formula(const char *text)
{
	text += strspn(text, "' ");
	return *text && strchr("=+-@\t\r\n", *text);
}

#endif /* __PERF_MEM_TEXT_H */
