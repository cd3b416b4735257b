// SPDX-License-Identifier: GPL-2.0
/*
 * usage: share-contention CASE
 *
 * Two threads that share memory as programs do, for recordings of the real CPU.
 * Each works for a fixed amount of its own CPU time, whatever else is running.
 */
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>
#include <sched.h>

#define SECONDS		0.25
#define SPINS		10000

#ifndef ALIGN
#define ALIGN		8
#endif

struct alignas(ALIGN) Stats {
	std::atomic<long> hits, misses;
};

/* The scheduler may leave two new threads on one CPU for a good part of a short run. */
static void take_own_cpu(void)
{
	static std::atomic<int> nr_threads;
	int skip = nr_threads++ % 2;
	cpu_set_t allowed, one;

	CPU_ZERO(&one);
	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed) && !skip--)
			CPU_SET(cpu, &one);
	}
	sched_setaffinity(0, sizeof(one), &one);
}

template <typename Step> static void repeat(Step step)
{
	timespec now;

	take_own_cpu();
	do {
		for (int i = 0; i < SPINS; i++)
			step(i);
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while (now.tv_sec + now.tv_nsec * 1e-9 < SECONDS);
}

static __attribute__((__noipa__)) void serve(Stats *stats)
{
	repeat([=](int) { stats->hits++; });		/* the hit */
}

static __attribute__((__noipa__)) void fetch(Stats *stats)
{
	repeat([=](int) { stats->misses++; });
}

/* An allocator aligns to 16 bytes, so two neighbours of these three are in one line. */
static void in_vector(void)
{
	std::vector<Stats> stats(3);			/* the vector */
	Stats *first = &stats[reinterpret_cast<size_t>(&stats[1]) % 64 == 0];
	std::thread server(serve, first), fetcher(fetch, first + 1);

	server.join();
	fetcher.join();
}

static void handed_on(void)
{
	static Stats job;

	std::thread(serve, &job).join();
	std::thread(fetch, &job).join();
}

template <void (*step)(int me, int i)> static void in_both(void)
{
	auto run = [](int me) { repeat([=](int i) { step(me, i); }); };
	std::thread one(run, 0), other(run, 1);

	one.join();
	other.join();
}

alignas(64) static int positions[16];

/* The load takes the miss, and the store that follows is hardly ever sampled. */
static __attribute__((__noipa__)) void advance(int me, int)
{
	static thread_local volatile int table[16];
	int at = positions[me];

	table[at] = table[at] + 1;
	positions[me] = (at + 1) % 16;
	std::atomic_thread_fence(std::memory_order_seq_cst);
}

static struct alignas(64) Bucket {
	std::mutex mutex;
	long hits, bytes;
} buckets[16];

static __attribute__((__noipa__)) void file_away(int me, int i)
{
	Bucket &bucket = buckets[(i + 977 * me) * 2654435761u >> 28];
	std::lock_guard<std::mutex> guard(bucket.mutex);

	bucket.hits++;
	bucket.bytes += i;
}

alignas(64) static std::atomic<long> total;

static __attribute__((__noipa__)) void add_up(int, int)
{
	total++;
}

alignas(64) static std::shared_ptr<Stats> common = std::make_shared<Stats>();

static __attribute__((__noipa__)) void copy(int, int)
{
	std::shared_ptr<Stats> mine = common;
}

static void take_turns(void)
{
	alignas(64) static std::atomic<int> turn;
	auto run = [](int me) {
		take_own_cpu();
		for (int round = 0; round < 100; round++) {
			while (turn.load(std::memory_order_acquire) != me)
				;
			for (volatile int work = 0; work < 2000000; work = work + 1)
				;
			turn = !me;
		}
	};
	std::thread one(run, 0), other(run, 1);

	one.join();
	other.join();
}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	{ "vector", in_vector }, { "handoff", handed_on }, { "positions", in_both<advance> },
	{ "buckets", in_both<file_away> }, { "total", in_both<add_up> },
	{ "copies", in_both<copy> }, { "spin", take_turns },
};

int main(int argc, char **argv)
{
	for (const auto &one : cases) {
		if (argc == 2 && !strcmp(argv[1], one.name)) {
			one.run();
			return 0;
		}
	}
	fputs("usage: share-contention CASE\n", stderr);
	return 2;
}
