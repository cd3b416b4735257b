// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/time64.h>
#include "../tests.h"
#include "perf-sys.h"
#include "mem_known.h"

#define HALF		(KNOWN_SIZE / 2)
#define PAGEMAP_FRAME	GENMASK_ULL(54, 0)

static struct known_memory known;

static u64 *word_at(char *memory, u64 offset)
{
	return (u64 *)(memory + known_word(offset));
}

static u64 paddr_of(int pagemap, u64 addr)
{
	u64 entry;

	if (pread(pagemap, &entry, sizeof(entry), addr / page_size * sizeof(entry)) < 0 ||
	    !(entry & PAGEMAP_FRAME))
		return 0;
	return (entry & PAGEMAP_FRAME) * page_size + addr % page_size;
}

/* The size of huge pages, if the second half has nothing else. */
static u64 huge_page_size(void)
{
	FILE *smaps = fopen("/proc/self/smaps", "r");
	unsigned long long size = 0;
	u64 start, end, at = 0, kib;
	char line[256];

	while (smaps && fgets(line, sizeof(line), smaps)) {
		if (sscanf(line, "%" SCNx64 "-%" SCNx64, &start, &end) == 2)
			at = start;
		if (at == known.start + HALF &&
		    sscanf(line, "AnonHugePages: %" SCNu64, &kib) == 1 && kib * SZ_1K == HALF)
			sysfs__read_ull("kernel/mm/transparent_hugepage/hpage_pmd_size", &size);
	}
	if (smaps)
		fclose(smaps);
	return size;
}

static u64 thread_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Each address depends on the load before it, so that most loads wait for memory. */
static void walk_for_a_second(char *memory)
{
	u64 state = 1, start = thread_time();

	/* Where the set-up was slow, as in an emulator, most of the time is still spent here. */
	while (thread_time() < start + max_t(u64, NSEC_PER_SEC, 4 * start)) {
		for (int i = 0; i < 100000; i++) {
			u64 *word = word_at(memory, (state >> 32) % KNOWN_SIZE);

			state = state * 6364136223846793005ULL + 1 + READ_ONCE(*word);
			WRITE_ONCE(*word, 0);
		}
	}
}

static void *work(void *memory)
{
	int pagemap = open("/proc/self/pagemap", O_RDONLY);
	struct rusage usage;

	for (int i = 0; i < KNOWN_PIECES; i++) {
		WRITE_ONCE(*word_at(memory, i * SZ_4K), 0);
		known.paddr[i] = paddr_of(pagemap, known.start + i * SZ_4K);
	}
	known.page_size[0] = page_size;
	known.page_size[1] = huge_page_size();

	walk_for_a_second(memory);

	for (int i = 0; i < KNOWN_PIECES; i++) {
		if (known.paddr[i] != paddr_of(pagemap, known.start + i * SZ_4K))
			known.paddr[i] = 0;
	}
	if (known.page_size[1] != huge_page_size())
		known.page_size[1] = 0;
	close(pagemap);
	known.tid = syscall(SYS_gettid);
	known.cpu_ns = thread_time();
	getrusage(RUSAGE_THREAD, &usage);
	known.faults = usage.ru_minflt + usage.ru_majflt;
	return NULL;
}

static int mem_known(int argc, const char **argv)
{
	char *memory = mmap(NULL, KNOWN_SIZE + HALF, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int file = argc == 1 ? creat(argv[0], 0600) : -1;
	struct perf_event_attr own_event = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1,
	};
	pthread_t thread;

	if (memory == MAP_FAILED || file < 0)
		return 1;
	memory += -(uintptr_t)memory % HALF;
	known.start = (uintptr_t)memory;
	madvise(memory, HALF, MADV_NOHUGEPAGE);
	madvise(memory + HALF, HALF, MADV_HUGEPAGE);

	/*
	 * The kernel records an event's count only when a task that inherited it ends.
	 * An event that isn't inherited keeps the two threads from swapping theirs.
	 */
	sys_perf_event_open(&own_event, 0, -1, -1, 0);
	if (pthread_create(&thread, NULL, work, memory) || pthread_join(thread, NULL))
		return 1;
	return writen(file, &known, sizeof(known)) < 0 || close(file);
}

DEFINE_WORKLOAD(mem_known);
