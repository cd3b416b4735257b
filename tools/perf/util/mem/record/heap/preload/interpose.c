// SPDX-License-Identifier: GPL-2.0
/*
 * The library that perf record --heap preloads. Each function passes its
 * arguments, unchanged, to the one that the program would have called. The
 * library takes nothing from the heap, so every object is where it would have been.
 */
#include <dlfcn.h>
#include <errno.h>
#include <elf.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/compiler.h>
#include "interpose.h"

struct allocator next;
bool library_is_set_up;

/* The first allocation comes before any second thread, which itself takes one. */
static enum { UNRESOLVED, RESOLVING, RESOLVED } state;

/* For what dlsym() allocates while we look for the allocator. */
static char early_heap[32 * 1024] __aligned(16);
static size_t early_used;

static void *early_alloc(size_t size)
{
	void *block = early_heap + early_used;

	if (size >= sizeof(early_heap) - early_used)
		return NULL;
	early_used += (size + 15) & ~15UL;
	return block;
}

static bool is_early(const void *block)
{
	return (uintptr_t)block - (uintptr_t)early_heap < sizeof(early_heap);
}

/* A program that only takes its address may have the symbol too, but undefined. */
static bool program_has_malloc(void)
{
	void *first = dlsym(RTLD_DEFAULT, "malloc");
	const Elf64_Sym *symbol = NULL;
	Dl_info info;

	return dladdr1(first, &info, (void **)&symbol, RTLD_DL_SYMENT) &&
	       info.dli_fbase != file_of(early_heap) && symbol && symbol->st_shndx != SHN_UNDEF;
}

#define RESOLVE(name)	(next.name = dlsym(RTLD_NEXT, #name))

static void resolve(void)
{
	state = RESOLVING;
	unwind__init();
	RESOLVE(malloc);
	RESOLVE(calloc);
	RESOLVE(realloc);
	RESOLVE(posix_memalign);
	RESOLVE(aligned_alloc);
	RESOLVE(memalign);
	RESOLVE(valloc);
	RESOLVE(pvalloc);
	RESOLVE(dlclose);
	operators__resolve();
	/* The last one succeeds, which leaves nothing for dlerror() to tell. */
	RESOLVE(free);
	state = RESOLVED;
}

bool set_up_library(void)
{
	if (state == UNRESOLVED)
		resolve();
	if (state == RESOLVED && environ && !library_is_set_up) {
		library_is_set_up = true;
		send__connect(program_has_malloc());
	}
	return state == RESOLVED;
}

static void __attribute__((constructor)) on_load(void)
{
	set_up_library();
	send__watch_forks();
}

#pragma GCC visibility push(default)

void *malloc(size_t size)
{
	return is_ready() ? allocated(next.malloc(size), size, NULL) : early_alloc(size);
}

void *calloc(size_t nr, size_t size)
{
	if (!is_ready())
		return early_alloc(nr * size);
	return allocated(next.calloc(nr, size), nr * size, NULL);
}

void free(void *block)
{
	if (block && !is_early(block) && is_ready()) {
		send__release(HEAP_MESSAGE_FREE, block);
		next.free(block);
	}
}

static void *realloc_early(void *old, size_t size)
{
	size_t available = old ? early_heap + early_used - (char *)old : 0;
	void *block = malloc(size);

	if (block && old)
		memcpy(block, old, size < available ? size : available);
	return block;
}

void *realloc(void *old, size_t size)
{
	void *block;

	if (!is_ready() || is_early(old))
		return realloc_early(old, size);

	if (old)
		send__release(size ? HEAP_MESSAGE_RESIZING : HEAP_MESSAGE_FREE, old);
	block = next.realloc(old, size);
	if (!block && size)
		allocated(old, 0, old);
	return allocated(block, size, size ? old : NULL);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
	int err = is_ready() ? next.posix_memalign(block, alignment, size) : ENOMEM;

	if (!err)
		allocated(*block, size, NULL);
	return err;
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return is_ready() ? allocated(next.aligned_alloc(alignment, size), size, NULL) : NULL;
}

void *memalign(size_t alignment, size_t size)
{
	return is_ready() ? allocated(next.memalign(alignment, size), size, NULL) : NULL;
}

void *valloc(size_t size)
{
	return is_ready() ? allocated(next.valloc(size), size, NULL) : NULL;
}

void *pvalloc(size_t size)
{
	size_t page = getpagesize();

	return is_ready() ? allocated(next.pvalloc(size), (size + page - 1) & -page, NULL) : NULL;
}

int dlclose(void *handle)
{
	int err = is_ready() ? next.dlclose(handle) : -1;

	unwind__forget();
	return err;
}

/* AddressSanitizer would refuse to run behind another library. We do call its allocator. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
