// SPDX-License-Identifier: GPL-2.0
/*
 * Without CAP_IPC_LOCK, a user's rings may have kernel.perf_event_mlock_kb for each
 * CPU, and a process's then RLIMIT_MEMLOCK more. Each ring has one page for its head.
 */
#include <limits.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include "util/callchain.h"
#include "util/mem/record/ticks/rings.h"
#include "util/record.h"

#define SAMPLE_BYTES		SZ_256K
#define STACK_SAMPLE_BYTES	SZ_512K
#define CODE_BYTES		SZ_128K
#define DATA_BYTES		SZ_1M
/* One part in so many is left for the rings of breakpoints. */
#define SPARE_PARTS		8

/* Ask the kernel: a capability that is held in a user namespace doesn't count. */
static bool may_exceed(rlim_t limit)
{
	size_t size = limit + page_size;
	void *area = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);

	return area != MAP_FAILED && !munmap(area, size);
}

static u64 pages_per_cpu(void)
{
	struct rlimit limit;
	int kb = 0;
	u64 bytes;

	if (getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur == RLIM_INFINITY ||
	    may_exceed(limit.rlim_cur))
		return UINT_MAX;

	sysctl__read_int("kernel/perf_event_mlock_kb", &kb);
	/* Not the sum, as the user's other recordings may hold the first. */
	bytes = max_t(u64, (u64)kb * SZ_1K, limit.rlim_cur / sysconf(_SC_NPROCESSORS_ONLN));
	return (bytes - bytes / SPARE_PARTS) / page_size;
}

struct tick_rings tick_rings__fit(struct record_opts *opts, bool watch_data)
{
	bool stacks = callchain_param.record_mode == CALLCHAIN_DWARF;
	bool chosen = opts->mmap_pages != UINT_MAX;
	struct tick_rings rings = {
		.code_pages = CODE_BYTES / page_size,
		.data_pages = watch_data ? DATA_BYTES / page_size : 0,
	};
	u64 allowed = pages_per_cpu(), heads = 2 + watch_data;

	if (!chosen)
		opts->mmap_pages = (stacks ? STACK_SAMPLE_BYTES : SAMPLE_BYTES) / page_size;

	while (heads + opts->mmap_pages + rings.code_pages + rings.data_pages > allowed) {
		unsigned int *largest = rings.data_pages >= rings.code_pages ? &rings.data_pages :
									       &rings.code_pages;

		if (!chosen && opts->mmap_pages > *largest)
			largest = &opts->mmap_pages;
		if (*largest == 1)
			break;
		*largest /= 2;
	}
	return rings;
}
