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
#include <thread>
#include <vector>

#define SECONDS		0.25
#define SPINS		10000

#ifndef ALIGN
#define ALIGN		8
#endif

struct alignas(ALIGN) Stats {
	std::atomic<long> hits, misses;
};

template <typename Step> static void repeat(Step step)
{
	timespec now;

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

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "vector")) {
		in_vector();
	} else if (argc == 2 && !strcmp(argv[1], "handoff")) {
		handed_on();
	} else {
		fputs("usage: share-contention vector|handoff\n", stderr);
		return 2;
	}
	return 0;
}
