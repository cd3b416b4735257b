/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ROW_WRITER_H
#define __PERF_ROW_WRITER_H

#include <stdbool.h>
#include <string.h>
#include <linux/sizes.h>
#include <linux/types.h>

/* Writes rows of fields, several times faster than printf(). */
struct row_writer {
	int		fd;
	int		error;		/* the errno of the first failed write */
	const char	*separator;
	size_t		separator_len;
	bool		exclusive;	/* the separator may not occur in a field */
	size_t		len;
	char		buf[SZ_64K];
};

/* Without @separator, fields end in a space, and the last one may hold spaces. */
void row_writer__init(struct row_writer *out, int fd, const char *separator);

/* Returns the error, if there ever was one. */
int row_writer__flush(struct row_writer *out);

/* These add a field and a separator. Decimals are padded with spaces, hex with zeros. */
void row_writer__int(struct row_writer *out, s64 value, int width);
void row_writer__uint(struct row_writer *out, u64 value, int width);
void row_writer__hex(struct row_writer *out, u64 value, int digits);
void row_writer__field(struct row_writer *out, const char *text);

void row_writer__spill(struct row_writer *out, const char *bytes, size_t len);

static inline void row_writer__bytes(struct row_writer *out, const char *bytes, size_t len)
{
	if (len > sizeof(out->buf) - out->len) {
		row_writer__spill(out, bytes, len);
		return;
	}
	memcpy(out->buf + out->len, bytes, len);
	out->len += len;
}

static inline void row_writer__str(struct row_writer *out, const char *text)
{
	row_writer__bytes(out, text, strlen(text));
}

/* Adds @text with a dot for each separator or line break, as perf report does. */
void row_writer__escaped(struct row_writer *out, const char *text);

/* True if row_writer__escaped() would change nothing. */
bool row_writer__is_plain(const struct row_writer *out, const char *text);

#endif /* __PERF_ROW_WRITER_H */
