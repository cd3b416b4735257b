/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loads and stores sampled on any kernel. The kernel gives timer ticks with the
 * user registers, and perf record turns them into samples before it writes them.
 *
 * pace.c decides when there are ticks, and round.c takes them in batches. place.c
 * finds a tick's access from its registers, with a proof from flow.c; where it can't,
 * waits.c catches the instruction's next execution. pages.c looks up the page, and
 * check.c takes back what the log of watch.c has put in doubt.
 */
#ifndef __PERF_MEM_TICKS_H
#define __PERF_MEM_TICKS_H

#include "util/mem/record/ticks/timers/pace.h"

/* A prime, so that it is out of step with the scheduler and with the program's own timers. */
#define MEM_TICKS_DEFAULT_FREQ	251

/* Returns why this machine can't, or NULL. */
const char *mem_ticks__unsupported(void);

#endif /* __PERF_MEM_TICKS_H */
