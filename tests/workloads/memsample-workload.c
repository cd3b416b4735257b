// SPDX-License-Identifier: GPL-2.0
/*
 * usage: memsample-workload SAMPLES
 *
 * Updates a table from a known chain of calls, until the memsample PMU has taken
 * SAMPLES more samples. Its output and status don't depend on how long that is.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#define SAMPLES_FILE	"/sys/bus/event_source/devices/memsample/stats/samples"
#define CELLS		4096
#define KEEP		__attribute__((__noipa__))

static unsigned long table[CELLS];

/* For a debugger's watchpoints: each is written once, at the end. */
int watched[4];

static long samples_so_far(void)
{
	FILE *file = fopen(SAMPLES_FILE, "r");
	long samples;

	if (!file || fscanf(file, "%ld", &samples) != 1)
		err(1, SAMPLES_FILE);
	fclose(file);
	return samples;
}

static KEEP void opaque(void)
{
}

static KEEP unsigned long inner(void)
{
	unsigned long sum = 1;

	for (int i = 0; i < CELLS; i++)
		table[i] = i;
	for (int i = 0; i < 64 * CELLS; i++)
		sum = sum * 31 + table[sum % CELLS]++;
	/* A leaf would get no frame. */
	opaque();
	return sum;
}

static KEEP unsigned long outer(void)
{
	return inner() + 1;
}

static KEEP void finish(int which)
{
	watched[which] = which + 1;
}

int main(int argc, char **argv)
{
	unsigned long sum = outer();
	long goal;

	if (argc != 2)
		errx(2, "usage: memsample-workload SAMPLES");

	goal = samples_so_far() + atol(argv[1]);
	while (samples_so_far() < goal) {
		if (outer() != sum)
			errx(1, "the sum changed");
	}
	for (int i = 0; i < 4; i++)
		finish(i);
	printf("sum %lx\n", sum);
	return 42;
}
