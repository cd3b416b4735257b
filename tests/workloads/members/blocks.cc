// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads take turns to write heap blocks. The pages are dropped in between,
 * so that each write is a page fault.
 */
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>
#include <sys/mman.h>
#include <unistd.h>

#define KEEP	__attribute__((__noipa__))
#define NR	100000
#define MIDDLE	50000

struct Stats {
	std::atomic<long> hits;
	long misses;
};

struct Table {
	long counts[NR];
};

static KEEP void *raw(size_t size)
{
	return malloc(size);
}

/* One value after a header is no element of an array. */
static KEEP void *with_header(size_t size)
{
	long *header = (long *)malloc(2 * size);

	*header = 1;
	return (char *)header + size;
}

static KEEP void drop(void *addr)
{
	madvise((void *)((uintptr_t)addr & -getpagesize()), getpagesize(), MADV_DONTNEED);
}

/* It has no type to go by. */
static KEEP void bump(void *counter)
{
	drop(counter);
	*(long *)counter = 1;
}

static KEEP void miss(Stats *stats)
{
	drop(stats);
	stats->misses = 1;
}

static KEEP void miss_table(Table *table)
{
	drop(&table->counts[7]);
	table->counts[7] = 1;
}

Stats *global;

int main()
{
	std::vector<Stats> vector(NR);
	long *longs = (long *)calloc(NR, sizeof(long));
	auto table = std::make_shared<Table>();
	void *untyped = raw(NR * sizeof(Stats));
	void *wrapped = with_header(sizeof(Table));

	global = (Stats *)calloc(NR, sizeof(Stats));
	for (int i = 0; i < 2; i++) {
		std::thread([&] {
			bump(&vector[MIDDLE].hits);
			bump(&longs[MIDDLE + 1]);
			bump(&table->counts[MIDDLE + 2]);
			bump(&global[MIDDLE].misses);
			miss_table((Table *)wrapped);
			miss((Stats *)untyped + MIDDLE + 3);
		}).join();
	}
	return 0;
}
