/* SPDX-License-Identifier: GPL-2.0 */
/* A family is the processes of some threads, and all that descend from them but perf. */
#ifndef __PERF_MEM_FAMILY_H
#define __PERF_MEM_FAMILY_H

#include <linux/types.h>

struct evlist;
struct perf_thread_map;

/* In nanoseconds. */
struct mem_cpu_time {
	u64 user, kernel;
};

/* With that of the children that they have waited for. */
struct mem_cpu_time mem_family__cpu_time(struct perf_thread_map *threads);

/* Adds to the threads of @evlist those of the descendants that this user may record. */
int evlist__add_family(struct evlist *evlist);

#endif /* __PERF_MEM_FAMILY_H */
