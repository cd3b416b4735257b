// SPDX-License-Identifier: GPL-2.0
/*
 * usage: advise-workload MODE [SCALE]
 *
 * Two threads that count their CPUs and pin themselves, as a control on one CPU must
 * allow for. What sharing costs depends on the machine, so on two CPUs they also do
 * PENALTY times the work on shared lines: the gain is then at least a known part.
 *
 *   false    each has a counter of its own, in one line
 *   several  that, then a third as much on another line, and on a counter that both share
 *   private  each has a line of its own
 *   timed    as false, but for a fixed time, with other work between the counts
 *   spin     they hand a turn back and forth, and count in one line
 *   queue    each waits now and then for the other's counter, in that line
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PENALTY		3
#define BATCH		200
#define noinline	__attribute__((noipa))

static alignas(128) struct { atomic_long sent, received; } packets;
static alignas(128) struct { atomic_long hits, misses; } cache;
static struct { alignas(128) atomic_long value; } total, turn, own[2];

static const char *mode;
static long rounds = 1500000;
static int cpus[2];
static pthread_barrier_t ready;

static noinline void count_packets(int me, long n)
{
	while (n--)
		me ? packets.received++ : packets.sent++;
}

static noinline void count_lookups(int me, long n)
{
	while (n--)
		me ? cache.misses++ : cache.hits++;
}

static noinline void count_in(atomic_long *counter, long n)
{
	while (n--)
		++*counter;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static void pin(int me)
{
	cpu_set_t allowed, one;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) < 2)
		errx(1, "two CPUs are needed");
	pthread_barrier_wait(&ready);

	CPU_ZERO(&one);
	for (int cpu = 0, skip = me; skip >= 0; cpu++) {
		if (CPU_ISSET(cpu, &allowed) && !skip--)
			CPU_SET(cpu, &one);
	}
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "sched_setaffinity");
	cpus[me] = sched_getcpu();
	pthread_barrier_wait(&ready);
}

static void *work(void *second)
{
	int me = !!second, times;

	pin(me);
	times = cpus[0] == cpus[1] ? 1 : PENALTY;

	if (!strcmp(mode, "private")) {
		count_in(&own[me].value, 8 * rounds);
	} else if (!strcmp(mode, "timed")) {
		for (double end = now() + 0.25; now() < end;) {
			count_packets(me, times * 4000);
			count_in(&own[me].value, 4000);
		}
	} else if (!strcmp(mode, "spin")) {
		for (long i = 0; i < rounds / 100; i++) {
			while (turn.value % 2 != me)
				;
			turn.value++;
			count_packets(me, 200);
		}
	} else if (!strcmp(mode, "queue")) {
		for (long i = 0; i < 2 * rounds; i += BATCH) {
			while ((me ? packets.sent : packets.received) < i)
				;
			count_packets(me, BATCH);
		}
	} else {
		count_packets(me, times * rounds);
	}

	if (!strcmp(mode, "several")) {
		pthread_barrier_wait(&ready);
		count_lookups(me, times * rounds / 3);
		pthread_barrier_wait(&ready);
		count_in(&total.value, times * rounds / 3);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc < 2)
		errx(2, "usage: advise-workload MODE [SCALE]");
	mode = argv[1];
	rounds *= argc > 2 ? atof(argv[2]) : 1;

	if (pthread_barrier_init(&ready, NULL, 2) || pthread_create(&thread, NULL, work, argv))
		errx(1, "cannot start");
	work(NULL);
	return pthread_join(thread, NULL);
}
