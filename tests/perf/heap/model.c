// SPDX-License-Identifier: GPL-2.0
/*
 * usage: heap-model exact|spe|drops|records|rings SEED RUNS
 *
 * Plays a program that allocates and forks at random, and takes it through
 * perf's rings, tracker, writer and store. Each sample must come out with the block
 * that it was in. "records" and "rings" damage those on the way, and only must not crash.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <linux/kernel.h>

#include "util/cpumap.h"
#include "util/debug.h"
#include "util/mem/format/heap-store.h"
#include "util/mem/record/heap/spe.h"
#include "random.h"

/* A process's pid is the number of its image. */
#define PROCESSES	4
#define SLOTS		64
#define STEPS		3000
#define HEAP_START	0x555500000000ULL

enum mode { EXACT, SPE, DROPS, RECORDS, RINGS };

struct block {
	u64 start, size, born;
	bool announced;
};

struct access {
	u64 address, time;
	s32 pid;
	struct block block;		/* all zero if it was in none */
};

static struct heap_tracker tracker;
static struct block heaps[1 + PROCESSES][SLOTS], *blocks;
static s32 pid, nr_processes;
static struct access accesses[STEPS];
static unsigned int nr_accesses, nr_seen;
static u64 clock_now, nr_named;
static enum mode mode;
static __u64 seed;
int verbose;

int eprintf(int level, int var, const char *fmt, ...)
{
	return 0;
}

struct perf_cpu cpu__max_present_cpu(void)
{
	return (struct perf_cpu){ 2 };
}

void heap_execs__told(struct heap_execs *execs, s32 pid, u64 time, u64 outcome)
{
}

void heap_execs__exit(struct heap_execs *execs)
{
}

static void send(enum heap_message_kind kind, unsigned int nr_args, u64 first, u64 second)
{
	struct heap_ring *ring = &tracker.rings.channel->rings[below(4)];
	u64 words[] = { ++clock_now, heap_message_head(pid, 0, kind, nr_args), first, second, 0 };
	size_t size = (HEAP_MESSAGE_HEAD_WORDS + nr_args) * sizeof(u64);

	if (mode == RINGS && one_in(100))
		size = mutate((void *)words, size);
	memcpy(&ring->words[ring->head % HEAP_RING_WORDS], words, size);
	ring->head += size / sizeof(u64);
	if (mode == RINGS && one_in(3000))
		ring->head += awkward_number();
}

static bool is_dropped(void)
{
	return mode == DROPS && one_in(20);
}

static struct block *overlapping(u64 start, u64 size)
{
	for (struct block *block = blocks; block < blocks + SLOTS; block++) {
		if (block->size && block->start < start + size &&
		    start < block->start + block->size)
			return block;
	}
	return NULL;
}

static void allocate(struct block *block)
{
	unsigned int scale = 4 + 3 * below(7);
	u64 start = HEAP_START + (below(64) << scale), size = 1 + below(4ULL << scale);

	if (overlapping(start, size))
		return;
	*block = (struct block){ start, size, clock_now + 1, !is_dropped() };
	if (block->announced)
		send(HEAP_MESSAGE_ALLOC, 3, start, size);
	else
		clock_now++;
}

static void release(struct block *block)
{
	struct heap_channel *channel = tracker.rings.channel;

	if (is_dropped()) {
		channel->dropped_a_free = 1;
		channel->dropped_frees[heap_dropped_slot(1, block->start)] = ++clock_now;
	} else {
		send(one_in(4) ? HEAP_MESSAGE_RESIZING : HEAP_MESSAGE_FREE, 1, block->start, 0);
	}
	block->size = 0;
}

static void switch_to(s32 process)
{
	pid = process;
	blocks = heaps[pid];
}

static void fork_child(void)
{
	s32 child = ++nr_processes;

	memcpy(heaps[child], blocks, sizeof(*heaps));
	send(HEAP_MESSAGE_FORKING, 1, child, 0);
	send(HEAP_MESSAGE_FORKED, 1, child, 0);
	switch_to(child);
	send(HEAP_MESSAGE_START, 2, child, HEAP_TRACED_CHILD);
}

static void touch(const struct block *near)
{
	u64 address = (near->start ?: HEAP_START) + below(near->size + 16) - 8;
	const struct block *block = overlapping(address, 1);

	accesses[nr_accesses++] = (struct access){ address, ++clock_now, pid };
	if (block)
		accesses[nr_accesses - 1].block = *block;
}

static void see(const struct access *access)
{
	/* The PC, the data's virtual address and the time */
	unsigned char packets[27] = { [0] = 0xb0, [9] = 0xb2, [18] = 0x71 };

	memcpy(packets + 10, &access->address, 8);
	memcpy(packets + 19, &access->time, 8);
	if (mode == SPE)
		heap_tracker__spe(&tracker, packets, sizeof(packets));
	else
		heap_tracker__sample(&tracker, access->pid, access->address, access->time);
}

/* As from two CPUs: first every other sample, and then the earlier ones between. */
static void read_round(struct heap_store *store)
{
	struct strbuf *records = &tracker.writer.carrier.records;

	heap_tracker__catch_up(&tracker);
	for (unsigned int cpu = 0; cpu < 2; cpu++) {
		for (unsigned int i = nr_seen + cpu; i < nr_accesses; i += 2)
			see(&accesses[i]);
	}
	nr_seen = nr_accesses;
	heap_tracker__write_losses(&tracker);

	for (size_t at = 0, size; at < records->len; at += size) {
		size_t kept = ((struct perf_event_header *)(records->buf + at))->size;
		struct perf_event_header *copy;

		size = kept;
		if (mode == RECORDS && one_in(4))
			kept = sizeof(*copy) + mutate((void *)records->buf + at + sizeof(*copy),
						      size - sizeof(*copy));
		copy = memcpy(malloc(kept), records->buf + at, kept);
		copy->size = kept;
		if (heap_store__process(store, (void *)copy))
			errx(1, "seed %llu: out of memory", seed);
		free(copy);
	}
	records->len = 0;
}

static void check(struct heap_store *store, const struct access *access)
{
	const struct block *block = &access->block;
	const struct stored_object *found;

	found = heap_store__find(store, access->pid, access->address, access->time);
	nr_named += !!found;
	if (found && access->address - found->start >= found->size)
		errx(1, "seed %llu: an object that does not hold the address", seed);
	if (mode >= RECORDS || (!found && (mode == DROPS || !block->size)))
		return;
	if (!found || found->start != block->start || found->size != block->size ||
	    found->born != block->born)
		errx(1, "seed %llu: %s object at time %llu", seed, found ? "the wrong" : "no",
		     (__u64)access->time);
}

static void run(void)
{
	struct heap_store store = {};

	memset(&tracker, 0, sizeof(tracker));
	memset(heaps, 0, sizeof(heaps));
	nr_processes = 1;
	nr_accesses = 0;
	nr_seen = 0;
	if (heap_tracker__init(&tracker, CLOCK_MONOTONIC, CLOCK_MONOTONIC))
		err(1, "the tracker");
	tracker.rings.clock.counter.time_mult = 1;
	tracker.writer.carrier.unit = one_in(2) ? "" : "a longer unit";
	heap_tracker__start_file(&tracker);

	switch_to(1);
	send(HEAP_MESSAGE_START, 2, pid, HEAP_TRACED);
	for (int step = 0; step < STEPS; step++) {
		struct block *block;

		switch_to(1 + below(nr_processes));
		if (nr_processes < PROCESSES && one_in(500))
			fork_child();
		block = &blocks[below(SLOTS)];
		if (one_in(2))
			touch(block);
		else if (block->size)
			release(block);
		else
			allocate(block);
		if (one_in(200))
			read_round(&store);
	}
	read_round(&store);

	for (unsigned int i = 0; i < nr_accesses; i++)
		check(&store, &accesses[i]);
	heap_store__exit(&store);
	heap_tracker__exit(&tracker);
}

int main(int argc, char **argv)
{
	static const char * const modes[] = { "exact", "spe", "drops", "records", "rings" };

	while (argc == 4 && mode < ARRAY_SIZE(modes) && strcmp(argv[1], modes[mode]))
		mode++;
	if (argc != 4 || mode == ARRAY_SIZE(modes))
		errx(2, "usage: heap-model exact|spe|drops|records|rings SEED RUNS");

	seed = strtoull(argv[2], NULL, 0);
	for (int runs = atoi(argv[3]); runs > 0; runs--, seed++) {
		random_seed(seed);
		run();
	}
	printf("%llu samples had an object\n", (__u64)nr_named);
	return !nr_named;
}
