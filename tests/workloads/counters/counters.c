// SPDX-License-Identifier: GPL-2.0
/*
 * usage: counters atomic|plain GAP [FILE INDEX]
 *
 * Two threads, each on its own CPU, add to counters GAP longs apart. With FILE, this
 * process is only number INDEX of the two, and the counters are in that file. The
 * versions in C++ and Rust do the same.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <sys/mman.h>
#include "../keep-to-cpu.h"

#define CPU_NS	120000000

static alignas(256) long own[32];
static int atomic;

static long cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void count(long *counter, int index)
{
	keep_to_cpu(index);
	while (cpu_ns() < CPU_NS) {
		for (int i = 0; atomic && i < 50000; i++)
			__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
		for (int i = 0; !atomic && i < 200000; i++) {
			(*counter)++;
			/* As any call would, this keeps the counter out of a register. */
			asm volatile("" ::: "memory");
		}
	}
}

static void *count_second(void *counter)
{
	count(counter, 1);
	return NULL;
}

int main(int argc, char **argv)
{
	long gap = atol(argv[2]), *shared;
	pthread_t other;

	atomic = !strcmp(argv[1], "atomic");
	if (argc > 3) {
		shared = mmap(NULL, sizeof(own), PROT_READ | PROT_WRITE, MAP_SHARED,
			      open(argv[3], O_RDWR), 0);
		count(shared + gap * atol(argv[4]), atoi(argv[4]));
		return 0;
	}

	pthread_create(&other, NULL, count_second, own + gap);
	count(own, 0);
	return pthread_join(other, NULL);
}
