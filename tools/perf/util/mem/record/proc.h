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
/* Reads the start of that file as a string. */
bool mem_proc__read(pid_t tid, const char *file, char *text, size_t size);

/*
 * Calls @fn for each mapping in @file, "maps" or "smaps", until it returns other
 * than 0, and returns that. A process that has ended, or is not ours, has none.
 */
int mem_proc__mappings(pid_t tid, const char *file,
		       int fn(const struct proc_mapping *mapping, const char *name, void *priv),
		       void *priv);

/* What the scheduler has counted for a thread. */
struct proc_runs {
	u64 time;			/* on a CPU, in nanoseconds */
	u64 switches;			/* to it */
};

/* Gives zeros for a thread that has ended. */
struct proc_runs mem_proc__runs(pid_t tid);

/* Times are in nanoseconds, but only to a hundredth of a second. */
struct proc_stat {
	u64 parent;
	u64 user, kernel;
	u64 children_user, children_kernel;	/* of those that it has waited for */
	char state;
};

/* Of the thread @tid alone, or of its whole process. Gives zeros if it has ended. */
struct proc_stat mem_proc__stat(pid_t tid, bool alone);

/* The calling thread's, in nanoseconds. smaps is so slow that its readers ration it. */
u64 mem_proc__cpu_time(void);

#endif /* __PERF_MEM_PROC_H */
