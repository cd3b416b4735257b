// SPDX-License-Identifier: GPL-2.0
/*
 * usage: share-contention CASE
 *
 * Two threads that share memory as programs do, for recordings of the real CPU.
 * Each has a CPU of its own, and they work only while both run, for a fixed time.
 * So whatever else is running makes this slower, but leaves the samples alike.
 */
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>
#include <unistd.h>
#include <sys/syscall.h>
#include "keep-to-cpu.h"

#define SECONDS		0.3
#define ROUND		10000

#ifndef ALIGN
#define ALIGN		8
#endif

struct alignas(ALIGN) Stats {
	std::atomic<long> hits, misses;
};

static struct alignas(128) {
	std::atomic<long> beats;
	std::atomic<bool> is_done;
} progress[2];

/* This keeps the CPU, in the kernel, which is not sampled. getrandom() may stay out of it. */
static void wait_for_other(int me, long beats)
{
	char bytes[4096];

	while (progress[!me].beats == beats && !progress[!me].is_done) {
		progress[me].beats++;
		if (syscall(SYS_getrandom, bytes, sizeof(bytes), 0) < 0)
			err(1, "getrandom");
	}
}

/* A round counts if the other thread showed a sign of life in it, and for at most a millisecond. */
template <typename Step> static void repeat(int me, Step step)
{
	using namespace std::chrono;

	keep_to_cpu(me);
	for (double seconds = 0; seconds < SECONDS && !progress[!me].is_done;) {
		long before = progress[!me].beats;
		auto start = steady_clock::now();

		for (int i = 0; i < ROUND; i++)
			step(i);
		progress[me].beats++;
		if (progress[!me].beats != before)
			seconds += std::min(duration<double>(steady_clock::now() - start).count(), 1e-3);
		wait_for_other(me, before);
	}
	progress[me].is_done = true;
}

static __attribute__((__noipa__)) void serve(Stats *stats)
{
	repeat(0, [=](int) { stats->hits++; });		/* the hit */
}

static __attribute__((__noipa__)) void fetch(Stats *stats)
{
	repeat(1, [=](int) { stats->misses++; });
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

	for (auto *counter : { &job.hits, &job.misses }) {
		std::thread([=] {
			for (int i = 0; i < 20000000; i++)
				++*counter;
		}).join();
	}
}

template <void (*step)(int me, int i)> static void in_both(void)
{
	auto run = [](int me) { repeat(me, [=](int i) { step(me, i); }); };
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
		keep_to_cpu(me);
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
	/* Two CPUs that never run at once would keep the threads waiting for ever. */
	alarm(120);
	for (const auto &one : cases) {
		if (argc == 2 && !strcmp(argv[1], one.name)) {
			one.run();
			return 0;
		}
	}
	fputs("usage: share-contention CASE\n", stderr);
	return 2;
}
