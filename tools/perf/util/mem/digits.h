/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers as text, for output that has millions of them: printf() would take
 * most of the time. Each function returns the end of its text, and adds no NUL.
 */
#ifndef __PERF_MEM_DIGITS_H
#define __PERF_MEM_DIGITS_H

#include <endian.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/types.h>

#define DIGITS_MAX		24	/* the room that a number needs at @to */
#define DIGITS_MAX_WIDTH	8	/* of a padded decimal */

/* Pads on the left with spaces. */
static inline char *digits__uint(char *to, u64 value, int width)
{
	int len = 1;
	char *pos;

	for (u64 rest = value; rest >= 10; rest /= 10)
		len++;
	len = max(len, width);

	pos = to + len;
	memset(to, ' ', DIGITS_MAX_WIDTH);
	do {
		*--pos = '0' + value % 10;
		value /= 10;
	} while (value);
	return to + len;
}

static inline char *digits__int(char *to, s64 value, int width)
{
	char *end;

	if (value >= 0)
		return digits__uint(to, value, width);

	*to = ' ';
	end = digits__uint(to + 1, -(u64)value, width - 1);
	to[strspn(to, " ") - 1] = '-';
	return end;
}

/* The eight hex digits of @value, the first in the highest byte. */
static inline u64 hex_digits(u32 value)
{
	u64 nibbles = value, letters;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffffULL;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ffULL;
	nibbles = (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0fULL;
	letters = ((nibbles + 0x0606060606060606ULL) >> 4) & 0x0101010101010101ULL;

	return nibbles + 0x3030303030303030ULL + letters * ('a' - '9' - 1);
}

/* "0x", and at least @digits digits, of 16 at most. */
static inline char *digits__hex(char *to, u64 value, int digits)
{
	u64 text[2];

	digits = max(digits, (67 - __builtin_clzll(value | 1)) / 4);
	value <<= 4 * (16 - digits);
	text[0] = htobe64(hex_digits(value >> 32));
	text[1] = htobe64(hex_digits(value));
	memcpy(to, "0x", 2);
	memcpy(to + 2, text, sizeof(text));
	return to + 2 + digits;
}

#endif /* __PERF_MEM_DIGITS_H */
