// SPDX-License-Identifier: GPL-2.0
/*
 * pages-workload MODE MIB STEPS: one way to use a table from malloc(), for STEPS million steps.
 * As in "300ms", STEPS is a CPU time instead, which gives as many samples on any CPU.
 *
 *   chase    follows pointers at random
 *   update   adds to random elements, many at a time
 *   stream   sums it from end to end
 *   hot      fills it, and then reads only 16 of its pages
 *   grown    as chase, in a table that realloc() has moved, beside one that is never read
 *
 * pages-workload shapes: maps memory of known shapes at known addresses, and
 * keeps faulting in a page until its standard input ends.
 */
#define _GNU_SOURCE
#include <err.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define MIB		(1024 * 1024UL)
#define PAGE		4096UL
#define LINE_WORDS	8
#define HOT_PAGES	16
#define MILLION		1000000
#define noinline	__attribute__((noipa))

static size_t next_random(size_t x)
{
	return x * 6364136223846793005ULL + 1442695040888963407ULL;
}

static size_t *filled(size_t *table, size_t size)
{
	if (!table)
		err(1, "malloc");
	return memset(table, 1, size);
}

/* With a power of 2 of lines, the generator visits each once. */
static noinline void link_lines(size_t *table, size_t size)
{
	size_t lines = size / sizeof(*table) / LINE_WORDS;

	for (size_t line = 0; line < lines; line++)
		table[line * LINE_WORDS] = next_random(line) % lines * LINE_WORDS;
}

/* Each of these takes a million steps from @at, and returns where to go on. */
static noinline size_t chase(size_t *table, size_t size, size_t at)
{
	for (int i = 0; i < MILLION; i++)
		at = table[at];
	return at;
}

static noinline size_t update(size_t *table, size_t size, size_t at)
{
	size_t mask = size / sizeof(*table) - 1;

	for (int i = 0; i < MILLION; i++, at = next_random(at))
		table[at >> 32 & mask] += at;
	return at;
}

static noinline size_t stream(size_t *table, size_t size, size_t at)
{
	size_t mask = size / sizeof(*table) - 1, sum = 0;

	for (int i = 0; i < MILLION; i++)
		sum += table[at++ & mask];
	table[0] = sum;
	return at;
}

static void repeat(typeof(chase) *walk, size_t *table, size_t size, const char *steps)
{
	clock_t end = clock() + atol(steps) * (CLOCKS_PER_SEC / 1000);
	size_t at = 0;

	for (long done = 0; strstr(steps, "ms") ? clock() < end : done < atol(steps); done++)
		at = walk(table, size, at);
}

static char *map_at(uintptr_t address, size_t size, int advice)
{
	char *memory = mmap((void *)address, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	/* Fails on a kernel without huge pages, which the tests find out for themselves. */
	madvise(memory, size, advice);
	return memory;
}

static noinline void touch(char *memory, size_t size, size_t stride)
{
	for (size_t at = 0; at < size; at += stride)
		__atomic_store_n(&memory[at], 1, __ATOMIC_RELAXED);
}

static int shapes(void)
{
	char *named = map_at(0x500000000, MIB, MADV_NOHUGEPAGE);
	struct pollfd input = { .fd = 0, .events = POLLIN };

	touch(map_at(0x100000000, 16 * MIB, MADV_NOHUGEPAGE), 16 * MIB, PAGE);
	/* Two that the kernel merges into one. */
	touch(map_at(0x200000000, 32 * MIB, MADV_NOHUGEPAGE), 32 * MIB, 8 * PAGE);
	touch(map_at(0x202000000, 64 * MIB, MADV_NOHUGEPAGE), 6 * MIB, PAGE);
	touch(map_at(0x400000000, 4 * MIB, MADV_HUGEPAGE), 4 * MIB, PAGE);
	/* A mapping with nothing resident is left out, so its second page stays. */
	touch(named + PAGE, PAGE, PAGE);
	printf("%s\n", prctl(PR_SET_VMA, PR_SET_VMA_ANON_NAME, named, MIB, "my cache") ?
	       "unnamed" : "named");
	fflush(stdout);

	do {
		madvise(named, PAGE, MADV_DONTNEED);
		touch(named, PAGE, PAGE);
	} while (!poll(&input, 1, 5));
	return 0;
}

int main(int argc, char **argv)
{
	size_t size, *table;

	if (argc == 2 && !strcmp(argv[1], "shapes"))
		return shapes();
	if (argc != 4)
		errx(2, "usage: pages-workload shapes | MODE MIB STEPS");

	size = atol(argv[2]) * MIB;
	if (!strcmp(argv[1], "grown")) {
		table = filled(malloc(MIB), MIB);
		touch(malloc(size), size, PAGE);
		table = realloc(table, size);
	} else {
		table = malloc(size);
	}
	filled(table, size);

	if (!strcmp(argv[1], "chase") || !strcmp(argv[1], "grown")) {
		link_lines(table, size);
		repeat(chase, table, size, argv[3]);
	} else if (!strcmp(argv[1], "update")) {
		repeat(update, table, size, argv[3]);
	} else if (!strcmp(argv[1], "stream")) {
		repeat(stream, table, size, argv[3]);
	} else if (!strcmp(argv[1], "hot")) {
		repeat(update, table, HOT_PAGES * PAGE, argv[3]);
	} else {
		errx(2, "no mode %s", argv[1]);
	}
	return 0;
}
