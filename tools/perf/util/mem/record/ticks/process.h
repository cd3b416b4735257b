/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_PROCESS_H
#define __PERF_TICKS_PROCESS_H

#include <linux/list.h>
#include "util/mem/record/ticks/mappings.h"

struct tick_binary;

/* An executable mapping. */
struct tick_code {
	struct list_head list;
	struct proc_mapping mapping;
	struct tick_binary *binary;	/* NULL for code that is generated at run time */
};

/* The recorder's way into one address space. A descriptor may be a negative errno value. */
struct tick_process {
	pid_t pid;
	pid_t tid;			/* the last thread seen: the first may have ended */
	unsigned int nr_threads;
	unsigned int generation;	/* how often it was closed */
	bool is_open;
	int mem, pagemap;
	struct tick_mappings mappings;
	struct list_head code;
	struct list_head *binaries;
};

/* Finds the code at @ip. Returns 0, or why a tick there has to be skipped. */
int tick_process__code(struct tick_process *process, u64 ip, const struct tick_code **code);

/* Reads memory as it is now. Returns 0, or why a tick that needs it has to be skipped. */
int tick_process__read(struct tick_process *process, void *to, u64 addr, size_t size);

/* Reads code from its file if it has one, which costs the process nothing. */
bool tick_process__read_code(struct tick_process *process, const struct tick_code *code,
			     void *to, u64 addr, size_t size);

static inline u64 tick_code__offset(const struct tick_code *code, u64 addr)
{
	return addr - code->mapping.start + code->mapping.offset;
}

/* Something else is mapped there now. */
void tick_process__forget_code(struct tick_process *process, u64 start, u64 end);

/* Forgets the address space, as after an exec. The next use opens the new one. */
void tick_process__close(struct tick_process *process);

#endif /* __PERF_TICKS_PROCESS_H */
