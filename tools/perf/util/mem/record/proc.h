/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says about a process's memory. Any live thread's id will do for the process. */
#ifndef __PERF_MEM_PROC_H
#define __PERF_MEM_PROC_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct proc_mapping {
	u64 start, end, offset, inode;
	bool writable, executable, shared;
	/* The rest is not in "maps". */
	u64 page_size;			/* of hugetlbfs, or else the base size */
	u64 resident, huge;		/* bytes in memory, and those of them on huge pages */
	bool advised, declined;		/* MADV_HUGEPAGE, MADV_NOHUGEPAGE */
};

/* Returns the descriptor of /proc/@tid/@file, or a negative errno value. */
int mem_proc__open(pid_t tid, const char *file);

/*
 * Calls @fn for each mapping in @file, "maps" or "smaps", until it returns other
 * than 0, and returns that. A process that has ended, or is not ours, has none.
 */
int mem_proc__mappings(pid_t tid, const char *file,
		       int fn(const struct proc_mapping *mapping, const char *name, void *priv),
		       void *priv);

/* The calling thread's, in nanoseconds. smaps is so slow that its readers ration it. */
u64 mem_proc__cpu_time(void);

#endif /* __PERF_MEM_PROC_H */
