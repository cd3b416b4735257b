// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include "util/mem/row-writer.h"

/* Enough for any 64-bit number, and the widest padding. */
#define MAX_NUMBER	24

void row_writer__init(struct row_writer *out, int fd, const char *separator)
{
	out->fd = fd;
	out->error = 0;
	out->len = 0;
	out->exclusive = separator;
	out->separator = separator ?: " ";
	out->separator_len = strlen(out->separator);
}

static void write_out(struct row_writer *out, const char *bytes, size_t len)
{
	if (!out->error && writen(out->fd, bytes, len) != (ssize_t)len)
		out->error = errno ?: EIO;
}

int row_writer__flush(struct row_writer *out)
{
	write_out(out, out->buf, out->len);
	out->len = 0;
	return out->error;
}

void row_writer__spill(struct row_writer *out, const char *bytes, size_t len)
{
	row_writer__flush(out);
	write_out(out, bytes, len);
}

/* Returns where a number of @len characters will end. */
static char *reserve(struct row_writer *out, int len)
{
	if (out->len > sizeof(out->buf) - MAX_NUMBER - 1)
		row_writer__flush(out);
	out->len += len;
	return out->buf + out->len;
}

/* After reserve(), which leaves room for one byte. */
static void end_number(struct row_writer *out)
{
	if (out->separator_len == 1)
		out->buf[out->len++] = *out->separator;
	else
		row_writer__bytes(out, out->separator, out->separator_len);
}

static void add_decimal(struct row_writer *out, u64 value, bool negative, int width)
{
	int len = 1 + negative;
	char *pos, *start;

	for (u64 rest = value; rest >= 10; rest /= 10)
		len++;
	len = max(len, min(width, MAX_NUMBER));

	pos = reserve(out, len);
	start = pos - len;
	do {
		*--pos = '0' + value % 10;
		value /= 10;
	} while (value);
	if (negative)
		*--pos = '-';
	while (pos > start)
		*--pos = ' ';
	end_number(out);
}

void row_writer__int(struct row_writer *out, s64 value, int width)
{
	add_decimal(out, value < 0 ? -(u64)value : (u64)value, value < 0, width);
}

void row_writer__uint(struct row_writer *out, u64 value, int width)
{
	add_decimal(out, value, false, width);
}

/* The eight hex digits of @value, the first in the highest byte. */
static u64 hex_digits(u32 value)
{
	u64 nibbles = value, letters;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffffULL;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ffULL;
	nibbles = (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0fULL;
	letters = ((nibbles + 0x0606060606060606ULL) >> 4) & 0x0101010101010101ULL;

	return nibbles + 0x3030303030303030ULL + letters * ('a' - '9' - 1);
}

void row_writer__hex(struct row_writer *out, u64 value, int digits)
{
	int needed = (67 - __builtin_clzll(value | 1)) / 4;
	u64 text[2];
	char *start;

	digits = max(needed, min(digits, 16));
	value <<= 4 * (16 - digits);
	text[0] = htobe64(hex_digits(value >> 32));
	text[1] = htobe64(hex_digits(value));

	/* What is copied past the digits is inside MAX_NUMBER, and gets overwritten. */
	start = reserve(out, 2 + digits) - (2 + digits);
	memcpy(start, "0x", 2);
	memcpy(start + 2, text, sizeof(text));
	end_number(out);
}

void row_writer__field(struct row_writer *out, const char *text)
{
	row_writer__str(out, text);
	row_writer__bytes(out, out->separator, out->separator_len);
}

bool row_writer__is_plain(const struct row_writer *out, const char *text)
{
	return !strpbrk(text, "\n\r") && !(out->exclusive && strstr(text, out->separator));
}

void row_writer__escaped(struct row_writer *out, const char *text)
{
	const char *stand_in = strchr(out->separator, '.') ? "_" : ".";

	while (*text) {
		if (out->exclusive && !strncmp(text, out->separator, out->separator_len)) {
			row_writer__str(out, stand_in);
			text += out->separator_len;
		} else {
			row_writer__bytes(out, *text == '\n' || *text == '\r' ? stand_in : text, 1);
			text++;
		}
	}
}
