/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loads and stores sampled on any kernel. The kernel gives timer ticks with the
 * user registers, and perf record turns them into samples before it writes them.
 * Documentation/admin-guide/perf-phys/ticks.rst has the method.
 */
#ifndef __PERF_MEM_TICKS_H
#define __PERF_MEM_TICKS_H

/* Ticks any closer would leave the program little time. */
#define MEM_TICKS_MIN_PERIOD_NS	100000
/* A prime, so that it is out of step with the scheduler and with the program's own timers. */
#define MEM_TICKS_DEFAULT_FREQ	251

/* Returns why this machine can't, or NULL. */
const char *mem_ticks__unsupported(void);

#endif /* __PERF_MEM_TICKS_H */
