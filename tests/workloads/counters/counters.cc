// SPDX-License-Identifier: GPL-2.0
// counters.c in C++.
#include <atomic>
#include <cstdlib>
#include <ctime>
#include <string>
#include <thread>
#include <fcntl.h>
#include <sys/mman.h>
#include "../keep-to-cpu.h"

union counter {
	std::atomic<long> atomic{0};
	long plain;
};

alignas(256) static counter own[32];

static bool has_time()
{
	timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return !now.tv_sec && now.tv_nsec < 120000000;
}

static void count(counter *mine, bool atomic, int index)
{
	keep_to_cpu(index);
	while (has_time()) {
		for (int i = 0; atomic && i < 50000; i++)
			mine->atomic++;
		for (int i = 0; !atomic && i < 200000; i++) {
			mine->plain++;
			asm volatile("" ::: "memory");
		}
	}
}

int main(int argc, char **argv)
{
	bool atomic = std::string(argv[1]) == "atomic";
	long gap = atol(argv[2]);

	if (argc > 3) {
		void *shared = mmap(nullptr, sizeof(own), PROT_READ | PROT_WRITE, MAP_SHARED,
				    open(argv[3], O_RDWR), 0);

		count(static_cast<counter *>(shared) + gap * atol(argv[4]), atomic, atoi(argv[4]));
		return 0;
	}

	std::thread other(count, own + gap, atomic, 1);

	count(own, atomic, 0);
	other.join();
}
