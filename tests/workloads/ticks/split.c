// SPDX-License-Identifier: GPL-2.0
/* Four memory-bound loops that share the CPU time 55/20/15/10. Prints what each really took. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include "workload.h"

#define WORDS		0x400000UL
#define LOCAL_WORDS	0x8000UL
#define ACCESSES	2000
/* Much longer than a tick's period, and out of step with the ticks and the recorder's rounds. */
#define CYCLE_US	49000

static unsigned long *loaded, *stored, **chain;
static __thread unsigned long local[LOCAL_WORDS];
static __thread unsigned long **place;
static long run_us;

static unsigned long next_random(unsigned long x)
{
	return x * 6364136223846793005 + 1442695040888963407;
}

static __attribute__((noipa)) unsigned long random_loads(unsigned long x)
{
	for (int i = 0; i < ACCESSES; i++)
		x = next_random(x) + loaded[(x >> 32) % WORDS];
	return x;
}

static __attribute__((noipa)) unsigned long random_stores(unsigned long x)
{
	unsigned long *words = stored;

	for (int i = 0; i < ACCESSES; i++) {
		x = next_random(x);
		words[(x >> 32) % WORDS] = x;
	}
	return x;
}

static __attribute__((noipa)) unsigned long pointer_chase(unsigned long x)
{
	unsigned long **next = place;

	for (int i = 0; i < ACCESSES; i++)
		next = (unsigned long **)*next;
	place = next;
	return x;
}

static __attribute__((noipa)) unsigned long thread_local(unsigned long x)
{
	for (int i = 0; i < ACCESSES; i++)
		x = next_random(x) + local[(x >> 32) % LOCAL_WORDS]++;
	return x;
}

static struct loop {
	const char *name;
	unsigned long (*run)(unsigned long x);
	long percent, took_ns;
} loops[] = {
	{ "random_loads", random_loads, 55 },
	{ "random_stores", random_stores, 20 },
	{ "pointer_chase", pointer_chase, 15 },
	{ "thread_local", thread_local, 10 },
};

/* As the ticks' timer does, and unlike cpu_time(), this counts time that the host steals. */
static int open_task_clock(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr),
		.config = PERF_COUNT_SW_TASK_CLOCK, .exclude_kernel = 1,
	};

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static long read_task_clock(int fd)
{
	long ns;

	if (read(fd, &ns, sizeof(ns)) != sizeof(ns))
		die("task-clock");
	return ns;
}

static void *work(void *number)
{
	unsigned long x = (unsigned long)number;
	int clock = open_task_clock();

	place = &chain[x];
	for (size_t i = 0; i < LOCAL_WORDS; i++)
		local[i] = i;

	for (long cycle = 0; cycle < run_us / CYCLE_US; cycle++) {
		for (size_t i = 0; i < ARRAY_SIZE(loops); i++) {
			struct loop *loop = &loops[(i + (long)number) % ARRAY_SIZE(loops)];
			long start = read_task_clock(clock), took;

			do {
				for (int j = 0; j < 4; j++)
					x = loop->run(x);
				took = read_task_clock(clock) - start;
			} while (took < CYCLE_US * 10 * loop->percent);
			__atomic_fetch_add(&loop->took_ns, took, __ATOMIC_RELAXED);
		}
	}
	return NULL;
}

void run_split(long ms, long threads)
{
	loaded = map(NULL, WORDS * sizeof(long), PROT_READ | PROT_WRITE, MAP_POPULATE);
	stored = map(NULL, WORDS * sizeof(long), PROT_READ | PROT_WRITE, MAP_POPULATE);
	chain = map(NULL, WORDS * sizeof(long), PROT_READ | PROT_WRITE, MAP_POPULATE);
	/* The generator has a full period, so this is one cycle through all words. */
	for (size_t i = 0; i < WORDS; i++)
		chain[i] = (unsigned long *)&chain[next_random(i) % WORDS];

	run_us = ms * 1000 / threads;
	run_threads(work, threads);
	for (size_t i = 0; i < ARRAY_SIZE(loops); i++)
		printf("%s %ld\n", loops[i].name, loops[i].took_ns);
}
