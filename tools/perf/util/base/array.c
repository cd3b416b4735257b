// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/base/array.h"

/* From this size on, an array has a mapping of its own. */
#define HUGE_SIZE	SZ_2M

struct header {
	size_t bytes;		/* with the header */
	size_t unused[7];	/* keeps entries within their cache lines */
};

static size_t bytes_for(size_t nr, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(nr, size, &bytes) || bytes > SIZE_MAX / 2)
		return 0;

	bytes += sizeof(struct header);
	return bytes < HUGE_SIZE ? bytes : roundup(bytes, HUGE_SIZE);
}

static void *array_in(struct header *header, size_t bytes)
{
	if (!header || header == MAP_FAILED)
		return NULL;

	if (bytes >= HUGE_SIZE)
		madvise(header, bytes, MADV_HUGEPAGE);
	header->bytes = bytes;
	return header + 1;
}

void *mem_array__new(size_t nr, size_t size)
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	size_t bytes = bytes_for(nr, size);

	if (bytes < HUGE_SIZE)
		return bytes ? array_in(calloc(1, bytes), bytes) : NULL;
	return array_in(mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0), bytes);
}

void *mem_array__grow(void *array, size_t nr, size_t size)
{
	struct header *old = array ? (struct header *)array - 1 : NULL;
	size_t bytes = bytes_for(nr, size);
	void *new;

	if (old && old->bytes >= HUGE_SIZE && bytes)
		return array_in(mremap(old, old->bytes, bytes, MREMAP_MAYMOVE), bytes);

	new = mem_array__new(nr, size);
	if (new && old) {
		memcpy(new, array, old->bytes - sizeof(*old));
		free(old);
	}
	return new;
}

void mem_array__free(void *array)
{
	struct header *header = array ? (struct header *)array - 1 : NULL;

	if (header && header->bytes >= HUGE_SIZE)
		munmap(header, header->bytes);
	else
		free(header);
}
