/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reader's model of processes and their memory. Unlike struct machine it
 * keeps the past, starts afresh at an exec, and takes no locks or references.
 */
#ifndef __PERF_MEM_TASKS_H
#define __PERF_MEM_TASKS_H

#include "mem/read/mappings.h"

#define MEM_RECENT_THREADS	1024
#define MEM_RECENT_EXITS	256

/* Start zeroed, and with mem_objects__init(). */
struct mem_tasks {
	struct mem_pool threads, processes;
	struct mem_mappings mappings;
	struct mem_set tids, pids;	/* to the present holder of the number */
	struct mem_thread *recent[MEM_RECENT_THREADS];	/* a cache of tids */
	struct mem_process *exits[MEM_RECENT_EXITS];	/* those that still have their ranges */
	unsigned int nr_exits;
	bool late_samples;		/* a trace may yet speak of any process */
};

void mem_tasks__exit(struct mem_tasks *tasks);
/* @running: the thread is known not to have exited, so a dead one won't do. */
struct mem_thread *mem_tasks__thread(struct mem_tasks *tasks, s32 pid, s32 tid, bool running,
				     u64 clock);
/* Follows a COMM, FORK, EXIT, MMAP or MMAP2 record. */
int mem_tasks__process_event(struct mem_tasks *tasks, const union perf_event *event, u64 clock);
/* Finds the families, also of the processes that are older than the recording. */
int mem_tasks__finish(struct mem_tasks *tasks);

#endif /* __PERF_MEM_TASKS_H */
