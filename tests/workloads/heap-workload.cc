// SPDX-License-Identifier: GPL-2.0
/* Like heap-workload.c, with C++'s ways to allocate. It is also that one's plugin. */
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <thread>
#include <vector>
#include <unistd.h>
#include <sys/mman.h>

constexpr size_t big = 256 * 1024;

struct Table {
	long cells[big / sizeof(long)];
};

struct alignas(128) Aligned {
	char bytes[big];
};

/* A size of -1 says that the block is the library's business, and holds more than this. */
static void touch_at(const void *start, long size, int line)
{
	static unsigned int count;
	uintptr_t page = getpagesize(), first = ((uintptr_t)start + big / 2) & -page;
	char *address = (char *)first + 64 + ++count;

	if (madvise((void *)first, page, MADV_DONTNEED))
		abort();
	*(volatile char *)address = 1;
	printf("%d %p %p %ld %d %d\n", getpid(), address, start, size, gettid(), line);
}

#define touch(start, size) touch_at(start, size, __LINE__)

template <class T> __attribute__((noinline)) static T *make()
{
	T *made = new T;

	asm volatile("" : : "r" (made) : "memory");
	return made;
}

template <class T> struct Allocator {
	using value_type = T;

	T *allocate(size_t nr) { return static_cast<T *>(malloc(nr * sizeof(T))); }
	void deallocate(T *block, size_t) { free(block); }
};

struct Server {
	void start();
};

__attribute__((noinline)) void Server::start()
{
	touch(std::vector<long>(big / sizeof(long)).data(), big);
}

static void fail_to_allocate()
{
	volatile size_t too_much = PTRDIFF_MAX / 2;
	char *volatile block = new (std::nothrow) char[too_much];

	if (block)
		abort();
	try {
		block = new char[too_much];
		abort();
	} catch (const std::bad_alloc &) {
	}
}

extern "C" void run()
{
	std::vector<int> grown;
	std::map<int, Table> tables;

	fail_to_allocate();
	{ Table *table = new Table; touch(table, big); delete table; }
	{ long *array = new long[big / sizeof(long)]; touch(array, big); delete[] array; }
	{ Table *table = new (std::nothrow) Table; touch(table, big); delete table; }
	{ Aligned *aligned = new Aligned; touch(aligned, big); delete aligned; }
	{ while (grown.size() < big / sizeof(int)) grown.push_back(1); touch(grown.data(), big); }
	touch(std::make_unique<Table>().get(), big);
	touch(std::make_shared<Table>().get(), -1);
	touch(&tables[1], -1);
	touch(std::string(big, 'x').data(), big + 1);
	touch(make<Table>(), big);
	touch((std::vector<char, Allocator<char>>(big).data()), big);
	Server().start();
	std::thread([] {
		touch(std::vector<char>(big).data(), big);
	}).join();
}

int main()
{
	run();
}
