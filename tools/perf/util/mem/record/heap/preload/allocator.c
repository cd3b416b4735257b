// SPDX-License-Identifier: GPL-2.0
/*
 * The allocator's functions. Each passes its arguments, unchanged, to the one that
 * the program would have called. The library takes nothing from the heap, so every
 * object is where it would have been. An exception may pass through C++'s operators,
 * so nothing is left half done across a call.
 */
#include <elf.h>
#include "hooks.h"
#include "setup.h"
#include "symbols.h"

#define ARGUMENTS	uintptr_t a, uintptr_t b, uintptr_t c

/* These are part of the functions that the program calls, since they look at their frame. */
static __always_inline uintptr_t allocated(uintptr_t block, size_t size)
{
	if (block)
		send__alloc(block, size, CALLERS_FRAME());
	return block;
}

static __always_inline uintptr_t allocate(hook_fn next, size_t size, ARGUMENTS)
{
	return allocated(next(a, b, c), size);
}

static __always_inline uintptr_t release(hook_fn next, size_t size, ARGUMENTS)
{
	if (a)
		send__free(a);
	return next(a, b, c);
}

/* A size of 0 frees the block, and may or may not give another. */
static __always_inline uintptr_t resize(hook_fn next, size_t size, ARGUMENTS)
{
	uintptr_t block;

	if (!a || !size)
		return allocated(release(next, size, a, b, c), size);

	send__resizing(a);
	block = next(a, b, c);
	send__resized(block ?: a, block ? size : 0, a, CALLERS_FRAME());
	return block;
}

/* There is no next if a weak reference was tested before the hook was withdrawn. */
#define WRAP(id, when, how, size, symbol...)					\
static struct hook hook_##id __hook = { symbol, when };				\
__exported uintptr_t our_##id(uintptr_t a, uintptr_t b, uintptr_t c) asm(symbol);	\
uintptr_t our_##id(ARGUMENTS)							\
{										\
	if (likely(is_tracing() && hook_##id.next))				\
		return how(hook_##id.next, size, a, b, c);			\
	return hook_##id.next ? hook_##id.next(a, b, c) : 0;			\
}

/* Those of every allocator, those that only some have, and C++'s */
#define COMMON(name, how, size)		WRAP(name, HOOK_IF_DEFINED, how, size, #name)
#define SPECIAL(name, how, size)	WRAP(name, HOOK_IF_ALLOCATORS, how, size, #name)
#define OPERATOR(id, how, symbol)	WRAP(id, HOOK_IF_ALLOCATORS, how, a, symbol)

static size_t whole_pages(size_t size)
{
	size_t page = symbols__auxiliary(AT_PAGESZ);

	return (size + page - 1) & -page;
}

COMMON(malloc, allocate, a)
COMMON(calloc, allocate, (a * b))
COMMON(aligned_alloc, allocate, b)
COMMON(memalign, allocate, b)
COMMON(valloc, allocate, a)
COMMON(pvalloc, allocate, whole_pages(a))
COMMON(realloc, resize, b)
COMMON(free, release, 0)

HOOK(posix_memalign, HOOK_IF_DEFINED, uintptr_t, ARGUMENTS)
{
	int err;

	if (!is_tracing())
		return hook_posix_memalign.next(a, b, c);

	err = hook_posix_memalign.next(a, b, c);
	if (!err)
		allocated(*(uintptr_t *)a, c);
	return err;
}

/* C23's, and other names that allocators have for the above */
SPECIAL(free_sized, release, 0)
SPECIAL(free_aligned_sized, release, 0)
SPECIAL(cfree, release, 0)
SPECIAL(__libc_free, release, 0)

/* jemalloc's */
SPECIAL(mallocx, allocate, a)
SPECIAL(rallocx, resize, b)
SPECIAL(dallocx, release, 0)
SPECIAL(sdallocx, release, 0)

/* It resizes in place, as far as it can, and returns the size that came of it. */
HOOK(xallocx, HOOK_IF_ALLOCATORS, long, long a, long b, long c, long d)
{
	long size;

	if (!is_tracing() || !hook_xallocx.next)
		return hook_xallocx.next ? hook_xallocx.long_next(a, b, c, d, 0, 0, 0) : 0;

	send__resizing(a);
	size = hook_xallocx.long_next(a, b, c, d, 0, 0, 0);
	send__resized(a, size, a, CALLERS_FRAME());
	return size;
}

/* tcmalloc's */
SPECIAL(tc_malloc, allocate, a)
SPECIAL(tc_calloc, allocate, (a * b))
SPECIAL(tc_realloc, resize, b)
SPECIAL(tc_free, release, 0)
SPECIAL(tc_free_sized, release, 0)
SPECIAL(tc_delete, release, 0)
SPECIAL(tc_deletearray, release, 0)

/* mimalloc's */
SPECIAL(mi_malloc, allocate, a)
SPECIAL(mi_calloc, allocate, (a * b))
SPECIAL(mi_realloc, resize, b)
SPECIAL(mi_free, release, 0)
SPECIAL(mi_free_size, release, 0)

OPERATOR(new, allocate, "_Znwm")
OPERATOR(new_nothrow, allocate, "_ZnwmRKSt9nothrow_t")
OPERATOR(new_aligned, allocate, "_ZnwmSt11align_val_t")
OPERATOR(new_aligned_nothrow, allocate, "_ZnwmSt11align_val_tRKSt9nothrow_t")
OPERATOR(new_array, allocate, "_Znam")
OPERATOR(new_nothrow_array, allocate, "_ZnamRKSt9nothrow_t")
OPERATOR(new_aligned_array, allocate, "_ZnamSt11align_val_t")
OPERATOR(new_aligned_nothrow_array, allocate, "_ZnamSt11align_val_tRKSt9nothrow_t")
OPERATOR(delete, release, "_ZdlPv")
OPERATOR(delete_sized, release, "_ZdlPvm")
OPERATOR(delete_nothrow, release, "_ZdlPvRKSt9nothrow_t")
OPERATOR(delete_aligned, release, "_ZdlPvSt11align_val_t")
OPERATOR(delete_sized_aligned, release, "_ZdlPvmSt11align_val_t")
OPERATOR(delete_aligned_nothrow, release, "_ZdlPvSt11align_val_tRKSt9nothrow_t")
OPERATOR(delete_array, release, "_ZdaPv")
OPERATOR(delete_sized_array, release, "_ZdaPvm")
OPERATOR(delete_nothrow_array, release, "_ZdaPvRKSt9nothrow_t")
OPERATOR(delete_aligned_array, release, "_ZdaPvSt11align_val_t")
OPERATOR(delete_sized_aligned_array, release, "_ZdaPvmSt11align_val_t")
OPERATOR(delete_aligned_nothrow_array, release, "_ZdaPvSt11align_val_tRKSt9nothrow_t")
