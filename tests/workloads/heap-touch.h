/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A touch() is a page fault, so "-e faults" samples each one. It is announced as
 * "PID ADDRESS START SIZE TID LINE", with zeros for memory that is in no block.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>

#define NOINLINE	__attribute__((noipa))
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))

/* Some allocators have these. */
#pragma weak mallocx
#pragma weak rallocx
#pragma weak dallocx
#pragma weak sdallocx
#pragma weak tc_free
#pragma weak free_sized
void *mallocx(size_t size, int flags);
void *rallocx(void *block, size_t size, int flags);
void dallocx(void *block, int flags);
void sdallocx(void *block, size_t size, int flags);
void tc_free(void *block);
void free_sized(void *block, size_t size);

struct block {
	char *start;
	size_t size;
	int tid, line;
};

#define BLOCK(call, size) ((struct block){ (char *)(call), size, gettid(), __LINE__ })

static size_t page, big;

static void must(int ok, const char *what)
{
	if (!ok) {
		perror(what);
		exit(1);
	}
}

/* Each touch gets another address, by which the test knows it. */
static void touch_page(char *address, struct block block)
{
	static unsigned int count;
	char *first = (char *)((uintptr_t)address & -page), line[128];

	address = first + 64 + __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) % (page - 64);
	must(!madvise(first, page, MADV_DONTNEED), "madvise");
	__atomic_store_n(address, 1, __ATOMIC_RELAXED);
	must(write(1, line, sprintf(line, "%d %p 0x%lx %zu %d %d\n", getpid(), address,
				    (unsigned long)block.start, block.size, block.tid,
				    block.line)) > 0, "write");
}

static struct block touch(struct block block)
{
	must(!!block.start, "allocation");
	touch_page(block.start + block.size / 2, block);
	return block;
}

struct scenario {
	const char *name;
	void (*run)(void);
};

#define SCENARIO(name) { #name, name }

static int run_scenario(const struct scenario *scenarios, size_t nr, const char *name)
{
	page = getpagesize();
	big = 4 * page;
	for (size_t i = 0; name && i < nr; i++) {
		if (!strcmp(name, scenarios[i].name)) {
			scenarios[i].run();
			return 0;
		}
	}
	fprintf(stderr, "no such scenario\n");
	return 2;
}
