/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_BREAKPOINT_H
#define __PERF_TICKS_BREAKPOINT_H

#include <sys/types.h>
#include <linux/perf_event.h>
#include <memsample/memsample.h>

/*
 * An execution breakpoint on one thread, which turns itself off after a few
 * hits. So a recorder that is stopped leaves the program at full speed.
 */
struct tick_breakpoint {
	struct perf_event_mmap_page *ring;	/* NULL unless it is set */
	size_t ring_size;
	u64 read;
	int fd;
	unsigned int hits_left;
};

/* A disabled event, yet without a type, whose samples have the fields of @like. */
struct perf_event_attr tick_attr__sampling_like(const struct perf_event_attr *like);

/*
 * Its samples have the fields of @like. It may take fewer hits than @hits.
 * Returns 0 or a negative errno value.
 */
int tick_breakpoint__set(struct tick_breakpoint *breakpoint, const struct perf_event_attr *like,
			 pid_t tid, int cpu, u64 ip, unsigned int hits);
/* The next hit's sample, or NULL. */
const struct perf_event_header *tick_breakpoint__next(struct tick_breakpoint *breakpoint);
void tick_breakpoint__clear(struct tick_breakpoint *breakpoint);

/* Tries breakpoints on a child process. Returns NULL if they work, or what went wrong. */
const char *tick_breakpoints__try(void);

#endif /* __PERF_TICKS_BREAKPOINT_H */
