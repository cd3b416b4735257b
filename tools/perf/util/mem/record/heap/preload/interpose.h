/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_INTERPOSE_H
#define __PERF_HEAP_INTERPOSE_H

#include <dlfcn.h>
#include <linux/compiler.h>
#include "send.h"

/* What the program would have called. */
struct allocator {
	void *(*malloc)(size_t size);
	void *(*calloc)(size_t nr, size_t size);
	void *(*realloc)(void *old, size_t size);
	void (*free)(void *block);
	int (*posix_memalign)(void **block, size_t alignment, size_t size);
	void *(*aligned_alloc)(size_t alignment, size_t size);
	void *(*memalign)(size_t alignment, size_t size);
	void *(*valloc)(size_t size);
	void *(*pvalloc)(size_t size);
	int (*dlclose)(void *handle);
};

#pragma GCC visibility push(hidden)

extern struct allocator next;
extern bool library_is_set_up;

bool set_up_library(void);
void operators__resolve(void);

#pragma GCC visibility pop

/* The constructors of other libraries run before ours, and may allocate. */
static inline bool is_ready(void)
{
	return library_is_set_up || set_up_library();
}

/* Only for the functions that the program calls, since it looks at their frame. */
static __always_inline void *allocated(void *block, size_t size, void *old)
{
	struct frame caller = CALLERS_FRAME();

	if (block)
		send__block(block, size, old, &caller);
	return block;
}

#endif /* __PERF_HEAP_INTERPOSE_H */
