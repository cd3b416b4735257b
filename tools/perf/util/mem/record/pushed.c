// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/event.h"
#include "util/mem/record/pushed.h"

int pushed_records__walk(struct cut_record *cut, const void *data, size_t size,
			 void (*see)(void *priv, union perf_event *event), void *priv)
{
	const struct perf_event_header *header = cut->bytes;
	size_t at = 0;

	if (header) {
		at = min_t(size_t, size, header->size - cut->size);
		memcpy(cut->bytes + cut->size, data, at);
		cut->size += at;
		if (cut->size == header->size) {
			see(priv, cut->bytes);
			zfree(&cut->bytes);
		}
	}

	/* Records are multiples of 8 bytes, so no header is ever cut. */
	for (; at + sizeof(*header) <= size; at += header->size) {
		header = data + at;
		if (header->size < sizeof(*header))
			break;
		if (header->size <= size - at) {
			see(priv, (void *)header);
			continue;
		}
		cut->bytes = malloc(header->size);
		if (!cut->bytes)
			return -ENOMEM;
		cut->size = size - at;
		memcpy(cut->bytes, header, cut->size);
	}
	return 0;
}
