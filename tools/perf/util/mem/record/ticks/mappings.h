/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_MAPPINGS_H
#define __PERF_TICKS_MAPPINGS_H

#include "util/mem/record/proc.h"

/* What the kernel says now about the mappings of one process. */
struct tick_mappings {
	int maps;		/* /proc/PID/maps */
	bool old_kernel;	/* it can't be asked about one address */
	bool needs_sizes;	/* of pages, so smaps is read */
	struct proc_mapping *smaps;
	size_t nr_smaps, max_smaps;
	u64 smaps_time, smaps_cost;
};

/* These take any live thread of the process. The first two return a negative errno value. */
int tick_mappings__open(struct tick_mappings *mappings, pid_t tid);
/* @name is NULL, or has PATH_MAX bytes. */
int tick_mappings__find(struct tick_mappings *mappings, pid_t tid, u64 addr,
			struct proc_mapping *mapping, char *name);
void tick_mappings__close(struct tick_mappings *mappings);

#endif /* __PERF_TICKS_MAPPINGS_H */
