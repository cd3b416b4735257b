/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_TASKS_H
#define __PERF_TICKS_TASKS_H

#include "util/hashmap.h"
#include "util/mem/record/ticks/waits.h"

struct tick_change;

/* The threads that have had a tick lately, and what they need. */
struct tick_tasks {
	struct hashmap threads, processes;
	struct list_head binaries;
	struct tick_waits waits;
	u64 newest_process;		/* when it was first seen, or made an exec */
	unsigned int short_lives;	/* threads that have ended with few ticks, or none */
};

#define tick_tasks__for_each_thread(tasks, entry, bucket) \
	hashmap__for_each_entry((&(tasks)->threads), entry, bucket)

void tick_tasks__init(struct tick_tasks *tasks);
/* Returns NULL if memory runs out. */
struct tick_thread *tick_tasks__thread(struct tick_tasks *tasks, pid_t pid, pid_t tid);
/* Forgets what @change has made stale, or with NULL, everything. */
void tick_tasks__apply(struct tick_tasks *tasks, const struct tick_change *change);
/* Once a round: sets breakpoints, and lets go of what has ended or is idle. */
void tick_tasks__sweep(struct tick_tasks *tasks);
void tick_tasks__exit(struct tick_tasks *tasks);

#endif /* __PERF_TICKS_TASKS_H */
