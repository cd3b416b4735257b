/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reader's model of processes and their memory. Unlike struct machine it
 * keeps the past, starts afresh at an exec, and takes no locks or references.
 */
#ifndef __PERF_MEM_TASKS_H
#define __PERF_MEM_TASKS_H

#include "mem/model/access.h"
#include "mem/base/set.h"

struct hashmap;
union perf_event;

/* Owns structures that start with their u32 id, which is their index. */
struct mem_pool {
	void **items;
	size_t nr, max;
};

#define MEM_RECENT_THREADS	1024

struct mem_tasks {
	struct mem_pool threads, processes, mappings, objects;
	struct mem_set tids, pids;	/* to the present holder of the number */
	struct mem_thread *recent[MEM_RECENT_THREADS];	/* a cache of tids */
	struct mem_set inodes;		/* to the latest object */
	struct hashmap *paths;		/* likewise, where there is no inode */
	struct mem_object *unknown, *kernel;
};

/* The part of a mapping that no later one has replaced. */
struct mem_range {
	u64 start, end;
	struct mem_mapping *mapping;	/* an ancestor's, until it is first used */
};

/* Functions that return a pointer return NULL if memory runs out. */

/* tasks.c */
int mem_tasks__init(struct mem_tasks *tasks);
void mem_tasks__exit(struct mem_tasks *tasks);
void *mem_pool__new(struct mem_pool *pool, size_t size);
/* @running: the thread is known not to have exited, so a dead one won't do. */
struct mem_thread *mem_tasks__thread(struct mem_tasks *tasks, s32 pid, s32 tid, bool running,
				     u64 clock);
/* Follows a COMM, FORK, EXIT, MMAP or MMAP2 record. */
int mem_tasks__process_event(struct mem_tasks *tasks, const union perf_event *event, u64 clock);
/* Finds the families, also of the processes that are older than the recording. */
int mem_tasks__finish(struct mem_tasks *tasks);

/* objects.c */
/* Fills in all of @mapping that an MMAP or MMAP2 record tells. */
int mem_mapping__parse(struct mem_mapping *mapping, struct mem_tasks *tasks,
		       const union perf_event *event);
int mem_objects__init(struct mem_tasks *tasks);
void mem_objects__exit(struct mem_tasks *tasks);
bool mem_object__grows(const struct mem_object *object);

/* mappings.c */
int mem_process__map(struct mem_process *process, struct mem_tasks *tasks,
		     const struct mem_mapping *announced);
struct mem_mapping *mem_process__find(struct mem_process *process, struct mem_tasks *tasks,
				      u64 vaddr, bool kernel);

#endif /* __PERF_MEM_TASKS_H */
