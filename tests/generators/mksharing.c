// SPDX-License-Identifier: GPL-2.0
/*
 * mksharing PROGRAM HZ CPUS THREADS TURN_US SEED [burst] | mkdata FILE
 *
 * Simulates a program whose sharing is known, a scheduler and a timer, for two
 * seconds, and prints the samples as a script for mkdata. TURN_US is how long a
 * thread's turn, a block or a thread lasts, where the program has such things.
 * With "burst", all threads are sampled at 10 kHz for 2 ms at a time.
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Times are in microseconds. */
#define STEP		20
#define DURATION	2000000
#define SLICE		3000
#define BURST		2000
#define BURST_PERIOD	100
#define MAX_THREADS	8
#define LINE		64
#define SHARED		0x10000000L
#define PRIVATE		0x20000000L
/* Of a thread's time, what goes to the structure where the rest is work of its own. */
#define BUSY_PERCENT	60

struct access {
	long offset;			/* from SHARED; or -1 for the thread's own memory */
	int instruction;
	bool store;
};

static const struct access elsewhere = { .offset = -1 };
static long now, turn;
static int nr_threads;
static unsigned long long state;

/* The same on every C library. */
static long pick(long limit)
{
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (state >> 33) % limit;
}

static int whose_turn(void)
{
	return now / turn % nr_threads;
}

static struct access at_times(struct access access)
{
	return pick(100) < BUSY_PERCENT ? access : elsewhere;
}

static struct access neighbours(int me)
{
	return at_times((struct access){ 8 * me, 1, true });
}

static struct access padded(int me)
{
	return at_times((struct access){ LINE * me, 1, true });
}

static struct access counter(int me)
{
	return at_times((struct access){ 0, 1, true });
}

/* The last thread only reads a setting, beside what all the others write. */
static struct access setting(int me)
{
	return at_times(me == nr_threads - 1 ? (struct access){ 8, 2 } : counter(me));
}

/* Each line has a lock and the data that it guards, which is seldom sampled. */
static struct access striped(int me)
{
	int member = pick(10) ? 0 : 1 + pick(3);

	return at_times((struct access){ LINE * pick(256) + 16 * member, 1 + member, member < 3 });
}

static struct access histogram(int me)
{
	return at_times((struct access){ 4 * pick(1024), 1, true });
}

/* Any thread takes any object from a pool, and fills in all of it. */
static struct access pooled(int me)
{
	int member = pick(4);

	return at_times((struct access){ LINE * pick(64) + 8 * member, 1 + member, true });
}

/* The threads work on one block together, and then on a new one. */
static struct access fresh_blocks(int me)
{
	return (struct access){ LINE * (now / turn) + 8 * me, 1, true };
}

/* Each thread has a long stretch of an array, which the first thread has filled. */
static struct access stretches(int me)
{
	if (now < DURATION / 8)
		return me ? elsewhere : (struct access){ 8 * pick(512 * nr_threads), 1, true };
	return (struct access){ 8 * (512 * me + pick(512)), 2, true };
}

static struct access relay(int me)
{
	return (struct access){ 0, 1, true };
}

static struct access relay_neighbours(int me)
{
	return (struct access){ 8 * me, 1, true };
}

static struct access busy_relay(int me)
{
	return me == whose_turn() ? relay_neighbours(me) : elsewhere;
}

static const struct program {
	const char *name;
	struct access (*run)(int me);
	bool sleeps;			/* unless it is the thread's turn */
	bool restarts;			/* its threads, each turn */
} programs[] = {
	{ "neighbours", neighbours }, { "padded", padded }, { "counter", counter },
	{ "setting", setting }, { "striped", striped }, { "histogram", histogram },
	{ "pooled", pooled }, { "fresh-blocks", fresh_blocks }, { "stretches", stretches },
	{ "busy-relay", busy_relay }, { "relay", relay, .sleeps = true },
	{ "relay-neighbours", relay_neighbours, .sleeps = true },
	{ "short-threads", neighbours, .restarts = true }, {}
};

static struct thread {
	int tid;
	long ran;			/* since its latest tick */
} threads[MAX_THREADS];

static void start_threads(long period)
{
	static int next_tid = 2;

	for (struct thread *thread = threads; thread < threads + nr_threads; thread++) {
		if (thread->tid)
			printf("exit tid=%d ppid=1 time=%ld000\n", thread->tid, DURATION + now);
	}
	for (struct thread *thread = threads; thread < threads + nr_threads; thread++) {
		*thread = (struct thread){ next_tid++, pick(period) };
		printf("fork tid=%d ppid=1 time=%ld001\n", thread->tid, DURATION + now);
	}
}

static void print_sample(const struct program *program, int me, int cpu, long period)
{
	struct access access = program->run(me);

	printf("sample tid=%d cpu=%d time=%ld%03d period=%ld000 ip=%d addr=%ld data_src=%s\n",
	       threads[me].tid, cpu, DURATION + now, 2 + cpu, period,
	       0x400000 + 16 * access.instruction,
	       access.offset < 0 ? PRIVATE + 4096L * threads[me].tid : SHARED + access.offset,
	       access.store ? "store" : "load");
}

/* The first threads in @order have the CPUs. Where all fit, each keeps its own. */
static void schedule(int *order)
{
	for (int i = nr_threads - 1; i > 0; i--) {
		int other = pick(i + 1), moved = order[i];

		order[i] = order[other];
		order[other] = moved;
	}
}

int main(int argc, char **argv)
{
	const struct program *program = programs;
	int order[MAX_THREADS] = { 0, 1, 2, 3, 4, 5, 6, 7 }, nr_cpus;
	long period, tick, next_burst = 0;
	bool bursts = argc > 7;

	while (argc > 6 && program->name && strcmp(program->name, argv[1]))
		program++;
	if (argc <= 6 || !program->name)
		errx(2, "usage: mksharing PROGRAM HZ CPUS THREADS TURN_US SEED [burst]");
	period = 1000000 / atol(argv[2]);
	nr_cpus = atoi(argv[3]);
	nr_threads = atoi(argv[4]) < MAX_THREADS ? atoi(argv[4]) : MAX_THREADS;
	turn = atol(argv[5]) / STEP * STEP;
	state = atol(argv[6]);
	tick = bursts ? BURST_PERIOD : period;

	printf("event memsample/accesses/ type=9 without=phys,weight\ncpus 8\nset pid=1\n");
	printf("comm app exec\nmmap //anon start=%ld len=1G\n", SHARED);
	for (now = 0; now < DURATION; now += STEP) {
		if (!now || (program->restarts && !(now % turn)))
			start_threads(tick);
		if (nr_threads > nr_cpus && !(now % SLICE))
			schedule(order);
		if (bursts && now >= next_burst + BURST)
			next_burst += BURST + pick(2 * (period * BURST / tick - BURST) + 1);
		if (now < next_burst)
			continue;

		for (int cpu = 0; cpu < nr_cpus && cpu < nr_threads; cpu++) {
			int me = program->sleeps ? whose_turn() : order[cpu];

			if (program->sleeps && cpu != me % nr_cpus)
				continue;
			/* Interrupts take a little of each thread's time, so their timers drift. */
			threads[me].ran += pick(50) ? STEP : 0;
			if (threads[me].ran >= tick) {
				threads[me].ran -= tick;
				print_sample(program, me, cpu, period);
			}
		}
	}
	return 0;
}
