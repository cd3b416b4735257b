// SPDX-License-Identifier: GPL-2.0
/*
 * usage: huge-workload PLACE [ACTION]
 *
 * Reads a table of 32 MiB at random for $MS (300) milliseconds of CPU time, and
 * prints how many MiB of huge pages it has. PLACE is where the table lies. With an
 * ACTION of perf mem pages, it does what the text of that advice says, and no more.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define MIB		(1024 * 1024UL)
#define SIZE		(32 * MIB)
#define PAGE		4096UL
#define NR_PAGES	(SIZE / PAGE)
#define COLLAPSE	25	/* MADV_COLLAPSE, which older C libraries lack */

static const char *place, *action = "";
/* Something in each page of the table. */
static atomic_char *pages[NR_PAGES];
static atomic_char *hot;
static char variable[SIZE + 2 * MIB];

static int is(const char *word, const char *other)
{
	return !strcmp(word, other);
}

static void fill(char *memory, size_t size)
{
	static size_t filled;

	if (!memory || memory == MAP_FAILED)
		err(1, "%s", place);
	memset(memory, 1, size);
	for (size_t at = 0; at < size; at += PAGE)
		pages[filled++ % NR_PAGES] = (void *)(memory + at);
}

static char *map(size_t size, int flags, int fd)
{
	flags |= fd < 0 ? MAP_ANONYMOUS : 0;
	return mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);
}

static char *advised(char *memory, int if_so)
{
	if (if_so && madvise(memory, SIZE, MADV_HUGEPAGE))
		err(1, "madvise");
	return memory;
}

static int open_tmpfs(void)
{
	int fd = open("/dev/shm/huge-workload", O_RDWR | O_CREAT | O_EXCL, 0600);

	if (fd < 0 || ftruncate(fd, SIZE))
		err(1, "/dev/shm");
	return fd;
}

static __attribute__((noipa)) void *fill_in_blocks(void *size)
{
	for (size_t done = 0; done < SIZE; done += (size_t)size)
		fill(malloc((size_t)size), (size_t)size);
	return NULL;
}

static void fill_in_thread(size_t size)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, fill_in_blocks, (void *)size))
		errx(1, "pthread_create");
	pthread_join(thread, NULL);
}

/* Returns whether the place is one of malloc()'s. */
static int allocate(void)
{
	if (is(place, "block")) {
		char *block = malloc(SIZE + PAGE);

		fill(advised(block + -(uintptr_t)block % PAGE, is(action, "madvise")), SIZE);
	} else if (is(place, "second-block")) {
		pages[0] = malloc(SIZE / 2);
		*pages[0] = 1;
		free(pages[0]);
		fill(malloc(SIZE), SIZE);
	} else if (is(place, "heap")) {
		fill_in_blocks((void *)PAGE);
		hot = malloc(1);
	} else if (is(place, "slabs")) {
		fill_in_blocks((void *)MIB);
	} else if (is(place, "arena") || is(place, "thread-slabs")) {
		fill_in_thread(is(place, "arena") ? PAGE : MIB);
	} else {
		return 0;
	}
	return 1;
}

static void map_table(void)
{
	int reserved = is(action, "hugetlb") || is(action, "postgres");
	char *memory;

	if (is(place, "pieces") && !is(action, "pieces")) {
		for (size_t done = 0; done < SIZE; done += MIB / 2)
			fill(map(MIB / 2, MAP_PRIVATE, -1), MIB / 2);
		return;
	}
	if (is(place, "prctl") && !is(action, "allow_process"))
		prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);

	if (is(place, "variable"))
		memory = variable + (*action ? -(uintptr_t)variable % (2 * MIB) : 0);
	else if (is(place, "tmpfs"))
		memory = map(SIZE, MAP_SHARED, open_tmpfs());
	else
		memory = map(SIZE, (is(place, "shared") ? MAP_SHARED : MAP_PRIVATE) |
			     (reserved ? MAP_HUGETLB : 0), -1);

	if (is(place, "declined") && !is(action, "allow"))
		madvise(memory, SIZE, MADV_NOHUGEPAGE);
	fill(advised(memory, is(place, "prctl") ||
		     (*action && !is(action, "collapse") && !reserved)), SIZE);

	advised(memory, is(place, "late"));
	if (is(action, "collapse"))
		madvise(memory, SIZE, COLLAPSE);
}

static __attribute__((noipa)) void update(long ms)
{
	clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000);
	size_t x = 1;

	while (clock() < end) {
		for (int i = 0; i < 20000; i++)
			x = x * 6364136223846793005UL + *pages[x >> 32 & (NR_PAGES - 1)];
		for (int i = 0; hot && i < 20000; i++)
			++*hot;
	}
}

static __attribute__((noipa)) void use_stack(long ms)
{
	char table[SIZE];

	fill(table, SIZE);
	update(ms);
}

static long huge_mib(void)
{
	FILE *smaps = fopen("/proc/self/smaps_rollup", "r");
	char line[256];
	long kib = 0;

	while (smaps && fgets(line, sizeof(line), smaps)) {
		if (strstr(line, "Huge") || strstr(line, "PmdMapped"))
			kib += atol(strchr(line, ':') + 1);
	}
	return kib / 1024;
}

int main(int argc, char **argv)
{
	long ms = atol(getenv("MS") ?: "300");

	if (argc < 2)
		errx(2, "usage: huge-workload PLACE [ACTION]");
	place = argv[1];
	action = argv[2] ?: "";

	if (is(place, "stack") && !is(action, "stack")) {
		use_stack(ms);
	} else {
		if (!allocate())
			map_table();
		update(ms);
	}
	printf("%ld\n", huge_mib());
	return is(place, "tmpfs") && unlink("/dev/shm/huge-workload");
}
