// SPDX-License-Identifier: GPL-2.0
/* Changes to memory, tasks and CPUs, for the stress test to sample through. */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "../kselftest.h"
#include "disturbances.h"
#include "mappings.h"
#include "sampler.h"

#define PAGES_TOUCHED	16
#define THREADS		8
#define KSM_FULL_SCANS	"/sys/kernel/mm/ksm/full_scans"
/* A merge takes two or three. */
#define MAX_KSM_SCANS	50

static void touch(char *area)
{
	for (int i = 0; i < PAGES_TOUCHED; i++)
		memset(area + i * getpagesize(), 0x5a, getpagesize());
}

/* Mapping over the area frees its page table, and leaves no hole for others to take. */
static bool unmap(char *area)
{
	return mmap(area, pmd_size(), READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
	       area;
}

static bool remap(char *area)
{
	char *from = map_pmd_range();

	touch(from);
	return mremap(from, pmd_size(), pmd_size(), MREMAP_MAYMOVE | MREMAP_FIXED, area) == area;
}

static bool protect(char *area)
{
	touch(area);
	return !mprotect(area, pmd_size(), PROT_NONE) && !mprotect(area, pmd_size(), READ_WRITE);
}

static bool migrate(char *area)
{
	touch(area);
	return move_page(area, !page_node(area));
}

static bool collapse(char *area)
{
	touch(area);
	return !madvise(area, pmd_size(), MADV_HUGEPAGE) &&
	       !madvise(area, pmd_size(), MADV_COLLAPSE);
}

/* Advice about a part of a huge page splits it. */
static bool split(char *area)
{
	return collapse(area) && !madvise(area, getpagesize(), MADV_COLD) &&
	       !madvise(area, getpagesize(), MADV_DONTNEED);
}

static bool merge(char *area)
{
	char *second = area + getpagesize();
	long last_scan = read_number(KSM_FULL_SCANS) + MAX_KSM_SCANS;
	bool merged = false;

	unmap(area);
	touch(area);
	if (madvise(area, pmd_size(), MADV_MERGEABLE) || !write_number(KSM_RUN, 1))
		return false;
	while (!merged && read_number(KSM_FULL_SCANS) < last_scan) {
		usleep(10000);
		merged = pagemap_phys(area) && pagemap_phys(area) == pagemap_phys(second);
	}
	return write_number(KSM_RUN, 0) && merged;
}

static bool succeeded(pid_t child)
{
	int status;

	return waitpid(child, &status, 0) == child && !status;
}

static bool fork_and_exit(char *area)
{
	pid_t child = fork();

	touch(area);
	if (!child)
		_exit(EXIT_SUCCESS);
	return succeeded(child);
}

static bool exec(char *area)
{
	pid_t child = fork();

	if (!child)
		_exit(execl("/bin/true", "true", NULL));
	return succeeded(child);
}

static void *wait_for_all(void *barrier)
{
	pthread_barrier_wait(barrier);
	return NULL;
}

/* More kernel stacks than the kernel caches, so they are mapped and freed */
static bool cycle_vmalloc(char *area)
{
	pthread_t threads[THREADS];
	pthread_barrier_t barrier;

	pthread_barrier_init(&barrier, NULL, THREADS);
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, wait_for_all, &barrier))
			ksft_exit_fail_msg("cannot start a thread\n");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return true;
}

static bool cycle_cpu(char *area)
{
	char online[64];

	snprintf(online, sizeof(online), "/sys/devices/system/cpu/cpu%ld/online",
		 sysconf(_SC_NPROCESSORS_CONF) - 1);
	return write_number(online, 0) && write_number(online, 1);
}

const struct disturbance disturbances[] = {
	{ "unmap", unmap },
	{ "remap", remap },
	{ "protect", protect },
	{ "migrate", migrate },
	{ "collapse", collapse },
	{ "split", split },
	{ "merge", merge },
	{ "fork and exit", fork_and_exit },
	{ "exec", exec },
	{ "vmalloc", cycle_vmalloc },
	{ "CPU offline", cycle_cpu },
};

const size_t disturbance_count = ARRAY_SIZE(disturbances);
