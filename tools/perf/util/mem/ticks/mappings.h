/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_MAPPINGS_H
#define __PERF_TICKS_MAPPINGS_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct tick_mapping {
	u64 start, end, offset, inode;
	u64 page_size;		/* of hugetlbfs, or else the base size */
	bool writable, executable, shared;
	/* Bytes in memory, and in transparent huge pages. Only smaps tells these. */
	u64 resident, huge;
};

/* What the kernel says now about the mappings of one process. */
struct tick_mappings {
	int maps;		/* /proc/PID/maps */
	bool old_kernel;	/* it can't be asked about one address */
	struct tick_mapping *smaps;
	size_t nr_smaps, max_smaps;
	u64 smaps_time, smaps_cost;
};

/* These take any live thread of the process. The first two return a negative errno value. */
int tick_mappings__open(struct tick_mappings *mappings, pid_t tid);
/* @name is NULL, or has PATH_MAX bytes. */
int tick_mappings__find(struct tick_mappings *mappings, pid_t tid, u64 addr,
			struct tick_mapping *mapping, char *name);
void tick_mappings__close(struct tick_mappings *mappings);

/* Opens /proc/@tid/@name. Returns the descriptor or a negative errno value. */
int tick_proc__open(pid_t tid, const char *name);

#endif /* __PERF_TICKS_MAPPINGS_H */
