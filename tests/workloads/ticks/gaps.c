// SPDX-License-Identifier: GPL-2.0
/*
 * Measures the time that is taken from a program. Its threads work in steps of
 * well under a microsecond, and add up the steps that nothing interrupted. The
 * rest of the CPUs' time was taken. Unlike a run time, that hardly varies with
 * the speed of the machine.
 *
 * Prints that percentage, the one that the parent (a recorder) ran for, and the
 * CPU-seconds of which they are.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>
#include "workload.h"

static pthread_barrier_t ready;
static unsigned long start, end, gap, useful;
static unsigned long duration;

static inline unsigned long cycles(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	unsigned long count;

	asm volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
#endif
}

/* With $CHASE every sample takes a breakpoint, and without it hardly any. */
static void *work(void *number)
{
	void *self = &self, **next = self;
	unsigned long last, now, sum = 0, stop, limit = gap;
	int chase = !!getenv("CHASE");
	long word = 0;
	cpu_set_t cpu;

	/* The scheduler may leave a CPU idle at first, which would count as taken. */
	CPU_ZERO(&cpu);
	CPU_SET((long)number % get_nprocs(), &cpu);
	if (sched_setaffinity(0, sizeof(cpu), &cpu))
		die("sched_setaffinity");

	if (pthread_barrier_wait(&ready)) {
		start = cycles();
		end = start + duration;
	}
	pthread_barrier_wait(&ready);

	for (last = cycles(), stop = end; (now = cycles()) < stop; last = now) {
		sum += now - last < limit ? now - last : 0;
		for (int i = 0; chase && i < 200; i++) {
			next = *next;
			asm volatile("" : "+r"(next) :: "memory");
		}
		for (int i = 0; !chase && i < 50; i++)
			__atomic_fetch_add(&word, 1, __ATOMIC_RELAXED);
	}
	__atomic_fetch_add(&useful, sum, __ATOMIC_RELAXED);
	return NULL;
}

static double parent_seconds(void)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(getppid(), &clock) || clock_gettime(clock, &time))
		die("the parent's CPU time");
	return time.tv_sec + time.tv_nsec / 1e9;
}

void run_gaps(long ms, long threads)
{
	long cpus = threads < get_nprocs() ? threads : get_nprocs();
	double seconds = cpus * ms / 1000.0, parent;
	unsigned long per_ms = cycles();

	usleep(100000);
	per_ms = (cycles() - per_ms) / 100;
	gap = per_ms / 1000 * 3 / 2;
	duration = per_ms * ms;

	pthread_barrier_init(&ready, NULL, threads);
	parent = parent_seconds();
	run_threads(work, threads);
	parent = parent_seconds() - parent;
	printf("%.3f %.3f %.3f\n", 100 - 100.0 * useful / duration / cpus, 100 * parent / seconds,
	       seconds);
}
