// SPDX-License-Identifier: GPL-2.0
/* heap-cost DEPTH: the CPU time in ns of a malloc() and its free(), that many calls deep. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PAIRS	10000000
#define LIVE	10000

static void *live[LIVE];

static double cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

static double __attribute__((noipa)) measure(int depth)
{
	unsigned int random = 1;
	double start;

	if (depth > 1)
		return measure(depth - 1);

	start = cpu_time();
	for (int i = 0; i < PAIRS; i++) {
		void **block;

		random = random * 1103515245 + 12345;
		block = &live[(random >> 8) % LIVE];
		free(*block);
		*block = malloc(16 + (random >> 24));
	}
	return (cpu_time() - start) / PAIRS;
}

int main(int argc, char **argv)
{
	printf("%.0f\n", measure(argc > 1 ? atoi(argv[1]) : 1));
	return 0;
}
