// SPDX-License-Identifier: GPL-2.0
/* Like ways.c. With "-O2 =", a comment holds only where the library is inlined. */
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#define KEEP	__attribute__((__noinline__))

struct Stats {
	std::atomic<long> hits, misses;
	long plain;
};

struct Empty {};

struct Base {
	long id;
	int small;
	virtual ~Base() {}
};

struct Other {
	long other;
};

class Worker : public Empty, public Base, public Other {
public:
	void run();

	long own;
	std::array<Stats, 4> stats;
	std::pair<long, long> range;
	std::mutex mu;
	std::string name;
	static long shared;
};

Worker worker;

namespace app {
std::array<std::atomic<int>, 16> counters;
}

KEEP void Worker::run()
{
	own++;					/* = Worker.own */
	small++;				/* = Worker.small */
	asm("" ::: "memory");			/* or arm64 has one access for two members */
	other ^= 3;				/* = Worker.other */
}

KEEP void by_vector(std::vector<Stats> &stats, int i)
{
	stats[i].plain++;			/* = Stats.plain */
}

KEEP void by_atomic(std::vector<Stats> &stats, int i)
{
	for (int n = 0; n < 1000; n++)
		stats[i].misses.fetch_add(1);	/* = Stats.misses */
}

KEEP long by_first(const Stats &stats)
{
	return stats.hits.load();		/* = Stats.hits */
}

KEEP void by_operator(Stats *stats)
{
	stats->misses++;			/* -O2 = Stats.misses */
}

KEEP void by_range(std::vector<Stats> &stats)
{
	for (Stats &each : stats)
		each.plain++;			/* = Stats.plain */
}

KEEP void by_array(Worker &w, long i)
{
	w.stats[i].plain++;			/* -O2 = Worker.stats[].plain */
	w.range.second++;			/* = Worker.range.second */
}

KEEP void by_shared(const std::shared_ptr<Stats> &stats)
{
	stats->plain++;				/* = Stats.plain */
}

KEEP void by_unique(const std::unique_ptr<Stats[]> &stats, long i)
{
	stats[i].plain++;			/* = Stats.plain */
}

int main()
{
	return 0;
}
