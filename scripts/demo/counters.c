// SPDX-License-Identifier: GPL-2.0
/*
 * Two processes that each count in a variable of their own, in one shared
 * segment. Unless built with -DPADDED, the two variables are in one cache line.
 */

#define _GNU_SOURCE
#include <err.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SEGMENT_SIZE	65536
#define SEGMENT_FD	3
#define CACHE_LINE	128
#define BATCH		100000
#define CPU_SECONDS	2

#ifdef PADDED
#define COUNTER_ALIGNMENT	CACHE_LINE
#else
#define COUNTER_ALIGNMENT	sizeof(long)
#endif

/* Each process maps the segment over these, wherever it was loaded. */
static alignas(SEGMENT_SIZE) atomic_long rate_limit;
static alignas(CACHE_LINE) atomic_long requests_sent;
static alignas(COUNTER_ALIGNMENT) atomic_long replies_received;
static alignas(SEGMENT_SIZE) char segment_end;

static void work(const char *role)
{
	atomic_long *counter = strcmp(role, "sender") ? &replies_received : &requests_sent;
	size_t size = &segment_end - (char *)&rate_limit;

	prctl(PR_SET_NAME, role);
	if (mmap(&rate_limit, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
		 SEGMENT_FD, 0) == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	printf("%-8s has the segment at %p\n", role, &rate_limit);

	while (clock() < CPU_SECONDS * CLOCKS_PER_SEC) {
		for (int i = 0; i < BATCH; i++)
			atomic_fetch_add(counter, 1);
		for (int i = 0; i < BATCH; i++)
			atomic_load(&rate_limit);
	}
}

/* exec gives each worker an address space of its own. */
static void start(const char *program, const char *role)
{
	if (fork())
		return;
	execl(program, program, role, NULL);
	err(EXIT_FAILURE, "%s", program);
}

int main(int argc, char **argv)
{
	int status, failures = 0;

	if (argc > 1) {
		work(argv[1]);
		return EXIT_SUCCESS;
	}

	if (dup2(memfd_create("counters", 0), SEGMENT_FD) < 0 ||
	    ftruncate(SEGMENT_FD, SEGMENT_SIZE))
		err(EXIT_FAILURE, "cannot make the segment");
	start(argv[0], "sender");
	start(argv[0], "receiver");
	while (wait(&status) > 0)
		failures += !!status;
	return failures;
}
