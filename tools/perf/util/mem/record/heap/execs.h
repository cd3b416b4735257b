/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the user which programs can't be traced. */
#ifndef __PERF_HEAP_EXECS_H
#define __PERF_HEAP_EXECS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct heap_execs {
	struct heap_exec *notes;
	size_t nr, max;
	bool warned_of_command;
};

/* Warns if @command will not load the library. Returns false if trying would disturb it. */
bool heap_execs__check_command(struct heap_execs *execs, const char *command);

/* The kernel's word that a program began, and the library's. They may come in any order. */
void heap_execs__began(struct heap_execs *execs, s32 pid, u64 time, const char *comm);
void heap_execs__loaded(struct heap_execs *execs, s32 pid, u64 time, bool own_malloc);

void heap_execs__warn(struct heap_execs *execs);
void heap_execs__exit(struct heap_execs *execs);

#endif /* __PERF_HEAP_EXECS_H */
