// SPDX-License-Identifier: GPL-2.0
/*
 * usage: advise-workload MODE
 *
 * What a change saves depends on the machine, and on the minute. So this program
 * measures its work in CPU time, and takes PENALTY times as long where it pays for
 * something. Its gains are then known.
 *
 * Two threads count their CPUs and pin themselves, as a control on one CPU must allow for:
 *
 *   false    each has a counter of its own, in one line
 *   several  that, then a third as long on another line, and on a counter that both share
 *   private  each has a line of its own
 *   spin     they hand a turn back and forth, and count in one line
 *   queue    each waits again and again for the other's counter, in that line
 *
 * One thread:
 *
 *   table    updates a block from malloc(), and pays unless it has glibc's tunable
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
#define PHASE_MS	100.0
#define PARTS		4
/* Reading the clock takes far less than so many steps, and they far less than a phase. */
#define BATCH		10000
#define TURNS		1500
#define TURN_MS		0.1
#define TABLE_SIZE	(16 << 20)
#define noinline	__attribute__((noipa))

static alignas(128) struct { atomic_long sent, received; } packets;
static alignas(128) struct { atomic_long hits, misses; } cache;
static struct { alignas(128) atomic_long value; } total, turn, own[2];

static const char *mode;
static int cpus[2];
static pthread_barrier_t ready;
static char *table;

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

static noinline void count_total(int me, long n)
{
	while (n--)
		total.value++;
}

static noinline void count_own(int me, long n)
{
	while (n--)
		own[me].value++;
}

static noinline void update_table(int me, long n)
{
	static unsigned long random;

	for (; n--; random = random * 6364136223846793005UL + 1)
		table[(random >> 32) % TABLE_SIZE]++;
}

static noinline void await(atomic_long *counter, long goal)
{
	while (*counter < goal)
		;
}

static double used_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void spend(double ms, void (*step)(int me, long n), int me, long batch)
{
	for (double end = used_ms() + ms; used_ms() < end;)
		step(me, batch);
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

static void phase(double ms, void (*step)(int me, long n), int me)
{
	pthread_barrier_wait(&ready);
	spend(cpus[0] == cpus[1] ? ms : PENALTY * ms, step, me, BATCH);
}

static void *work(void *second)
{
	int me = !!second;
	long turns;

	pin(me);
	/* On one CPU a turn takes a time slice. However short that is, perf must give up. */
	turns = cpus[0] == cpus[1] ? 1000 * TURNS : TURNS;
	if (!strcmp(mode, "private")) {
		phase(PHASE_MS, count_own, me);
	} else if (!strcmp(mode, "spin")) {
		for (long i = 0; i < turns; i++) {
			await(&turn.value, 2 * i + me);
			turn.value++;
			spend(TURN_MS, count_packets, me, BATCH / 10);
		}
	} else if (!strcmp(mode, "queue")) {
		/* They take turns to be late, so that both are sure to be sampled as they wait. */
		for (long i = 0; i < turns; i++) {
			await(me ? &packets.sent : &packets.received, i * BATCH / 10);
			spend(i % 2 == me ? TURN_MS : 0, count_own, me, BATCH / 10);
			count_packets(me, BATCH / 10);
		}
	} else {
		/* In parts, as a host may hold one CPU up for as long as the other has work. */
		for (int i = 0; i < PARTS; i++) {
			phase(PHASE_MS / PARTS, count_packets, me);
			if (strcmp(mode, "several"))
				continue;
			phase(PHASE_MS / PARTS / 3, count_lookups, me);
			phase(PHASE_MS / PARTS / 3, count_total, me);
		}
	}
	return NULL;
}

/* A guest's host can take long to find the memory, so that counts as far as it can. */
static int use_table(void)
{
	const char *tunables = getenv("GLIBC_TUNABLES") ?: "";
	double ms = 2 * PHASE_MS * (strstr(tunables, "hugetlb=1") ? 1 : PENALTY);

	table = malloc(TABLE_SIZE);
	if (!table)
		err(1, "malloc");
	memset(table, 1, TABLE_SIZE);
	spend(PHASE_MS, update_table, 0, BATCH);
	spend(ms - used_ms(), update_table, 0, BATCH);
	return 0;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 2)
		errx(2, "usage: advise-workload MODE");
	mode = argv[1];
	if (!strcmp(mode, "table"))
		return use_table();

	if (pthread_barrier_init(&ready, NULL, 2) || pthread_create(&thread, NULL, work, argv))
		errx(1, "cannot start");
	work(NULL);
	return pthread_join(thread, NULL);
}
