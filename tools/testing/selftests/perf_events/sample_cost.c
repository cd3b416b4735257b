// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what the physical address and page size add to a sample, in
 * nanoseconds. Under QEMU's "-icount shift=0" those are instructions.
 */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "mappings.h"
#include "sampler.h"

#define FAULTS	256
#define ROUNDS	31

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* The fastest round is the one that no interrupt disturbed. */
static double fault_cost(char *area, __u64 fields)
{
	struct perf_event_attr attr = sampler_attr(PERF_TYPE_SOFTWARE,
						   PERF_COUNT_SW_PAGE_FAULTS_MIN,
						   PERF_SAMPLE_ADDR | fields);
	static struct sampler sampler;
	size_t page = getpagesize();
	long long best = 0;

	if (sampler_open(&sampler, &attr, 0, -1, 128)) {
		fputs("cannot sample page faults with physical addresses\n", stderr);
		exit(EXIT_FAILURE);
	}

	for (int round = 0; round < ROUNDS; round++) {
		long long elapsed = -now();

		for (int i = 0; i < FAULTS; i++)
			store_byte(area + i * page, 1);
		elapsed += now();
		if (!best || elapsed < best)
			best = elapsed;
		madvise(area, FAULTS * page, MADV_DONTNEED);
	}

	sampler_close(&sampler);
	return (double)best / FAULTS;
}

int main(void)
{
	char *area = map_pmd_range();
	double base = fault_cost(area, 0);

	printf("phys_addr %.0f\n", fault_cost(area, PERF_SAMPLE_PHYS_ADDR) - base);
	printf("page_size %.0f\n", fault_cost(area, PERF_SAMPLE_DATA_PAGE_SIZE) - base);
	printf("both %.0f\n", fault_cost(area, SAMPLE_PAGE_FIELDS) - base);
	return 0;
}
