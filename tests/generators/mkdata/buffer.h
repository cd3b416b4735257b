/* SPDX-License-Identifier: GPL-2.0 */
/* A growing run of bytes, filled in either byte order. */
#ifndef MKDATA_BUFFER_H
#define MKDATA_BUFFER_H

#include <byteswap.h>
#include <err.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

struct buffer {
	unsigned char *bytes;
	size_t size, capacity;
	bool swap;		/* numbers are put in the other byte order */
};

/* Returns the new bytes, which are not initialised. */
static inline void *buffer_extend(struct buffer *buf, size_t size)
{
	if (buf->size + size >= buf->capacity) {
		buf->capacity = 2 * (buf->size + size) + 64;
		buf->bytes = realloc(buf->bytes, buf->capacity);
		if (!buf->bytes)
			err(1, "realloc");
	}
	buf->size += size;
	return buf->bytes + buf->size - size;
}

static inline void put_bytes(struct buffer *buf, const void *bytes, size_t size)
{
	if (size)
		memcpy(buffer_extend(buf, size), bytes, size);
}

static inline void put_zeros(struct buffer *buf, size_t size)
{
	memset(buffer_extend(buf, size), 0, size);
}

static inline void put_u16(struct buffer *buf, __u16 value)
{
	value = buf->swap ? bswap_16(value) : value;
	put_bytes(buf, &value, sizeof(value));
}

static inline void put_u32(struct buffer *buf, __u32 value)
{
	value = buf->swap ? bswap_32(value) : value;
	put_bytes(buf, &value, sizeof(value));
}

static inline void put_u64(struct buffer *buf, __u64 value)
{
	value = buf->swap ? bswap_64(value) : value;
	put_bytes(buf, &value, sizeof(value));
}

/* A name in a record: terminated, and padded to 8 bytes. */
static inline void put_name(struct buffer *buf, const char *name)
{
	put_bytes(buf, name, strlen(name));
	put_zeros(buf, 8 - strlen(name) % 8);
}

/* A string in a feature section: its length, then the text padded to 64 bytes. */
static inline void put_string(struct buffer *buf, const char *text)
{
	size_t padding = 64 - strlen(text) % 64;

	put_u32(buf, strlen(text) + padding);
	put_bytes(buf, text, strlen(text));
	put_zeros(buf, padding);
}

#endif /* MKDATA_BUFFER_H */
