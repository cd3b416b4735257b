/* SPDX-License-Identifier: GPL-2.0 */
/* Asks /proc and /sys, which a process's own user may do. */
#ifndef __PERF_RESIDENCY_SMAPS_H
#define __PERF_RESIDENCY_SMAPS_H

#include <sys/types.h>
#include "util/mem/format/residency.h"

struct thp_modes thp_modes__probe(void);

/*
 * Adds the VMAs that have resident pages, in ascending order: none if the thread
 * @tid has exited or is not ours to see. Returns 0 or -ENOMEM.
 */
int resident_vmas__probe(struct resident_vmas *vmas, const struct resident_vmas *earlier,
			 pid_t pid, pid_t tid, u64 time);

#endif /* __PERF_RESIDENCY_SMAPS_H */
