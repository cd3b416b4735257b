// SPDX-License-Identifier: GPL-2.0
/*
 * mem-uses [wait]: touches one kind of memory in each function. With "wait",
 * it first sets them all up, prints a line, and waits for one.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define SIZE	(96 << 10)
#define TABLE	(32 << 20)

#define TOUCHER(name)							\
static __attribute__((noipa)) void name(char *start, size_t size)	\
{									\
	for (size_t i = 8192; i < size - 8192; i += 4096)		\
		__atomic_store_n(start + i, 1, __ATOMIC_RELAXED);	\
}

TOUCHER(touch_bss)
TOUCHER(touch_stack)
TOUCHER(touch_arena)
TOUCHER(touch_moved)
TOUCHER(touch_plain)

static char variable[SIZE];

static void *worker(void *wait)
{
	char local[SIZE], *block = malloc(SIZE);

	if (wait) {
		puts("ready");
		fflush(stdout);
		getchar();
	}
	touch_stack(local, SIZE);
	touch_arena(block, SIZE);
	return block;
}

int main(int argc, char **argv)
{
	char *plain = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_t thread;

	if (pthread_create(&thread, NULL, worker, argv[1]) || pthread_join(thread, NULL))
		return 1;

	touch_bss(variable, SIZE);
	touch_plain(plain, SIZE);
	touch_moved((char *)realloc(malloc(TABLE / 64), TABLE) + TABLE / 4, TABLE / 2);
	return 0;
}
