/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the user which programs were not traced, and why. */
#ifndef __PERF_HEAP_EXECS_H
#define __PERF_HEAP_EXECS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct heap_execs {
	struct exec_note *notes;
	size_t nr, max;
	struct strlist *names;
	bool warned_of_command;
};

/* Warns if @command will not load the library. Returns false if trying would disturb it. */
bool heap_execs__check_command(struct heap_execs *execs, const char *command);

/* What the kernel says of a process, and what the library does. They may come in any order. */
void heap_execs__began(struct heap_execs *execs, s32 pid, u64 time, const char *comm);
void heap_execs__mapped_code(struct heap_execs *execs, s32 pid, u64 time, const char *path);
void heap_execs__told(struct heap_execs *execs, s32 pid, u64 time, u64 outcome);

/* Unless all are @from_command, it speaks only of those that loaded the library. */
void heap_execs__warn(struct heap_execs *execs, bool from_command);
void heap_execs__exit(struct heap_execs *execs);

#endif /* __PERF_HEAP_EXECS_H */
