// SPDX-License-Identifier: GPL-2.0
/* Programs whose time a plain timer misses or misplaces. Some print what each part took. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include "workload.h"

#define SHORT_LIFE_US	1000
#define CHAIN_WORDS	0x4000
#define PAGE		4096
#define SECRET		0x5ec2e75ec2e7cafeUL

static long short_word, long_word, short_took;

#define DEFINE_STORES(name)							\
static __attribute__((noipa)) void name(long *word, long us)			\
{										\
	for (long end = cpu_time() + us; cpu_time() < end;) {			\
		for (int i = 0; i < 10000; i++)					\
			__atomic_fetch_add(word, 1, __ATOMIC_RELAXED);		\
	}									\
}

DEFINE_STORES(in_short_threads)
DEFINE_STORES(in_a_long_thread)

static void *live_briefly(void *unused)
{
	long start = cpu_time();

	in_short_threads(&short_word, SHORT_LIFE_US);
	short_took += cpu_time() - start;
	return NULL;
}

static void *live_long(void *ms)
{
	in_a_long_thread(&long_word, (long)ms * 1000);
	printf("in_a_long_thread %ld\n", cpu_time() * 1000);
	return NULL;
}

/* One thread for @ms, beside as much work in threads that live a quarter of a period. */
void run_short(long ms, long unused)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, live_long, (void *)ms))
		die("pthread_create");
	while (short_took < ms * 1000)
		run_threads(live_briefly, 1);
	pthread_join(thread, NULL);
	printf("in_short_threads %ld\n", short_took * 1000);
}

static void *chain[CHAIN_WORDS];

static void **make_chain(void)
{
	for (int i = 0; i < CHAIN_WORDS; i++)
		chain[i] = &chain[(i * 4097 + 1) % CHAIN_WORDS];
	return chain;
}

/* Each load overwrites its own address, so every sample takes a breakpoint. */
static __attribute__((noipa)) void **chase_0(void **next, long steps)
{
	while (steps--)
		next = *next;
	return next;
}

static __attribute__((noipa)) void **chase_1(void **next, long steps)
{
	while (steps--)
		next = *next;
	return next;
}

static long wall_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Two processes on one CPU hand a byte to and fro, with @steps of a chase between. */
void run_switches(long ms, long steps)
{
	long start = wall_time(), trips = 0;
	void **next = make_chain();
	int to[2], from[2];
	cpu_set_t cpus;
	char byte = 0;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) || pipe(to) || pipe(from))
		die("pipe");

	if (!fork()) {
		close(to[1]);
		while (read(to[0], &byte, 1) == 1 && write(from[1], &byte, 1) == 1)
			next = chase_1(next, steps);
		exit(0);
	}
	for (; wall_time() - start < ms * 1000; trips++) {
		next = chase_0(next, steps);
		if (write(to[1], &byte, 1) != 1 || read(from[0], &byte, 1) != 1)
			die("read");
	}
	printf("rate %ld\n", trips * 1000 / ms);
	close(to[1]);
	wait(NULL);
}

/* Stores to the first page of an arena that keeps growing, as malloc's does. */
void run_arena(long ms, long unused)
{
	char *arena = map(NULL, (ms + 1) * PAGE, PROT_NONE, 0);

	for (long i = 0; i <= ms; i++) {
		if (mprotect(arena + i * PAGE, PAGE, PROT_READ | PROT_WRITE))
			die("mprotect");
		store_for((long *)arena, 1);
	}
	printf("%lx\n", phys_of(arena));
}

/*
 * Fills half of a mapping with @megabytes of small pages. Then, for @ms or until the file
 * "stop" exists, uses it and makes other mappings. Prints the longest that one took.
 */
void run_large(long ms, long megabytes)
{
	char *table = map(NULL, megabytes << 21, PROT_READ | PROT_WRITE, MAP_NORESERVE);
	long longest = 0;

	madvise(table, megabytes << 21, MADV_NOHUGEPAGE);
	for (long i = 0; i < megabytes << 20; i += PAGE)
		table[i] = 1;
	printf("%d\n", getpid());
	fflush(stdout);

	for (long end = wall_time() + ms * 1000; wall_time() < end && access("stop", F_OK);) {
		long start = wall_time(), took;

		munmap(map(NULL, PAGE, PROT_NONE, 0), PAGE);
		took = wall_time() - start;
		longest = took > longest ? took : longest;
		store_for((long *)table, 1);
	}
	printf("stall %ld\n", longest);
}

static __attribute__((noipa)) void fetch_ahead(const void *addr)
{
	__builtin_prefetch(addr);
}

/* Only prefetches touch the table, and each misses the TLB. Prints the table's bounds. */
void run_prefetch(long ms, long megabytes)
{
	unsigned long size = megabytes << 20, x = 1;
	char *table = map(NULL, size, PROT_READ, 0);

	madvise(table, size, MADV_NOHUGEPAGE);
	for (unsigned long i = 0; i < size; i += PAGE)
		asm volatile("" :: "r"(table[i]));
	printf("%lx %lx\n", (unsigned long)table, (unsigned long)table + size);

	for (long end = cpu_time() + ms * 1000; cpu_time() < end;) {
		for (int i = 0; i < 10000; i++) {
			x = x * 6364136223846793005 + 1442695040888963407;
			fetch_ahead(table + ((x >> 32) & (size - 1)));
		}
	}
}

/* Keeps a secret where Go keeps its goroutine, for half of @ms, and then another. */
void run_secret(long ms, long unused)
{
	for (unsigned long turn = 0; turn < 2; turn++) {
		for (long end = cpu_time() + ms * 500; cpu_time() < end;) {
#ifdef __aarch64__
			register unsigned long secret asm("x28") = SECRET + turn;
#else
			register unsigned long secret asm("r14") = SECRET + turn;
#endif
			for (int i = 0; i < 100000; i++) {
				asm volatile("" : "+r"(secret));
				__atomic_fetch_add(&long_word, 1, __ATOMIC_RELAXED);
			}
		}
	}
}
