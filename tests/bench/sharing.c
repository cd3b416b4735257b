// SPDX-License-Identifier: GPL-2.0
/*
 * usage: sharing [PROGRAM]
 *
 * Programs with false sharing, from harmless to severe. Each has a fixed amount
 * of work. -DFIXED makes the change that perf mem share advises, and no other.
 * It prints the seconds that it took, or without an argument the programs.
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define LINE		64
#define MILLION		1000000L
#define QUEUE_SLOTS	1024

#ifdef FIXED
#define APART		alignas(LINE)
#else
#define APART
#endif

/* Makes the compiler do the accesses that the source has. */
#define barrier()	atomic_signal_fence(memory_order_seq_cst)
#define bump(counter)	atomic_fetch_add_explicit(counter, 1, memory_order_relaxed)

/* Other work, in memory that is the thread's own. */
static inline void work(unsigned long *state, int steps)
{
	for (int i = 0; i < steps; i++) {
		*state = *state * 6364136223846793005UL + 1;
		barrier();
	}
}

static struct { alignas(2 * LINE) unsigned long state; } own[2];

struct counter {
	APART atomic_long hits;
};

static alignas(LINE) struct counter counters[2];

static inline void count(int me, long rounds, int steps)
{
	for (long i = 0; i < rounds; i++) {
		bump(&counters[me].hits);
		work(&own[me].state, steps);
	}
}

static void atomic_counters(int me)
{
	count(me, 20 * MILLION, 0);
}

static void busy_counters(int me)
{
	count(me, 6 * MILLION, 20);
}

static void calm_counters(int me)
{
	count(me, 3 * MILLION / 2, 150);
}

static void rare_counters(int me)
{
	count(me, MILLION / 8, 2000);
}

struct total {
	APART long sum;
};

static alignas(LINE) struct total totals[2];

static void plain_sums(int me)
{
	for (long i = 0; i < 300 * MILLION; i++) {
		totals[me].sum += i;
		barrier();
	}
}

static alignas(LINE) struct service {
	pthread_mutex_t lock;
	APART unsigned long limit;
} service = { PTHREAD_MUTEX_INITIALIZER, 1 };

static void lock_and_limit(int me)
{
	for (long i = 0; i < 10 * MILLION; i++) {
		if (me) {
			own[me].state += service.limit;
			work(&own[me].state, 4);
		} else {
			pthread_mutex_lock(&service.lock);
			work(&own[me].state, 4);
			pthread_mutex_unlock(&service.lock);
		}
	}
}

/* Each side looks at the other's index only when it has to. */
static alignas(LINE) struct queue {
	atomic_long head;
	APART atomic_long tail;
} queue;

static alignas(LINE) long slots[QUEUE_SLOTS];

static void head_and_tail(int me)
{
	atomic_long *mine = me ? &queue.tail : &queue.head, *other = me ? &queue.head : &queue.tail;
	long room = me ? 0 : QUEUE_SLOTS, end = 0;

	for (long i = 0; i < 10 * MILLION; i++) {
		while (i == end)
			end = atomic_load(other) + room;
		if (me)
			own[me].state += slots[i % QUEUE_SLOTS];
		else
			slots[i % QUEUE_SLOTS] = i;
		atomic_fetch_add(mine, 1);
		work(&own[me].state, 4);
	}
}

static atomic_long *blocks[2];

static atomic_long *new_block(void)
{
#ifdef FIXED
	return aligned_alloc(LINE, LINE);
#else
	return malloc(sizeof(atomic_long));
#endif
}

/* Takes blocks until two are as close as this allocator puts them. */
static void allocate_blocks(void)
{
	do {
		blocks[0] = blocks[1];
		blocks[1] = new_block();
	} while (!blocks[0] || (unsigned long)blocks[0] % LINE >= LINE / 2);
}

static void heap_blocks(int me)
{
	atomic_long *block = blocks[me];

	for (long i = 0; i < 10 * MILLION; i++) {
		bump(block);
		work(&own[me].state, 8);
	}
}

static struct traffic {
	atomic_long sent;
	APART atomic_long received;
} *traffic;

static void two_processes(int me)
{
	struct traffic *shared = traffic;

	for (long i = 0; i < 4 * MILLION; i++) {
		if (me)
			bump(&shared->received);
		else
			bump(&shared->sent);
		work(&own[me].state, 50);
	}
}

#define PROGRAM(function) { #function, function }

static const struct program {
	const char *name;
	void (*run)(int me);
} programs[] = {
	PROGRAM(atomic_counters), PROGRAM(busy_counters), PROGRAM(calm_counters),
	PROGRAM(rare_counters), PROGRAM(plain_sums), PROGRAM(lock_and_limit),
	PROGRAM(head_and_tail), PROGRAM(heap_blocks), PROGRAM(two_processes), {}
};

/* The scheduler may leave two new threads on one CPU for a good part of a short run. */
static void run_on_own_cpu(const struct program *program, int me)
{
	cpu_set_t allowed, one;
	int skip = me;

	CPU_ZERO(&one);
	if (sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) < 2)
		errx(1, "two CPUs are needed");
	for (int cpu = 0; skip >= 0; cpu++) {
		if (CPU_ISSET(cpu, &allowed) && !skip--)
			CPU_SET(cpu, &one);
	}
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "sched_setaffinity");
	program->run(me);
}

static void *second_thread(void *program)
{
	run_on_own_cpu(program, 1);
	return NULL;
}

static void run_in_threads(const struct program *program)
{
	pthread_t thread;

	allocate_blocks();
	if (pthread_create(&thread, NULL, second_thread, (void *)program))
		errx(1, "pthread_create");
	run_on_own_cpu(program, 0);
	pthread_join(thread, NULL);
}

static void run_in_processes(const struct program *program)
{
	int status;
	pid_t child;

	traffic = mmap(NULL, sizeof(*traffic), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	child = traffic == MAP_FAILED ? -1 : fork();
	if (child < 0)
		err(1, "the second process");
	run_on_own_cpu(program, !child);
	if (!child)
		_exit(0);
	if (wait(&status) < 0 || status)
		errx(1, "the second process failed");
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	const struct program *program = programs;
	double start = now();

	for (; program->name && (argc < 2 || strcmp(argv[1], program->name)); program++) {
		if (argc < 2)
			puts(program->name);
	}
	if (argc < 2)
		return 0;
	if (!program->name)
		errx(2, "no program %s", argv[1]);

	if (program->run == two_processes)
		run_in_processes(program);
	else
		run_in_threads(program);
	printf("%.4f\n", now() - start);
	return 0;
}
