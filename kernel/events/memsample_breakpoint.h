/* SPDX-License-Identifier: GPL-2.0 */
/* Execution breakpoints on borrowed debug registers. */
#ifndef _KERNEL_EVENTS_MEMSAMPLE_BREAKPOINT_H
#define _KERNEL_EVENTS_MEMSAMPLE_BREAKPOINT_H

#include <linux/types.h>

struct perf_event;
struct pt_regs;

/**
 * struct memsample_breakpoint - fires once, on the CPU that armed it
 * @hit: called from a debug trap in user mode, once it is disarmed
 * @counter: private: what the architecture has installed, or NULL
 */
struct memsample_breakpoint {
	void (*hit)(struct memsample_breakpoint *bp, struct pt_regs *regs);
	struct perf_event *counter;
};

static inline bool memsample_breakpoint_is_armed(const struct memsample_breakpoint *bp)
{
	return bp->counter;
}

int memsample_breakpoint_init(void);

/* False if the machine ignored a debug register that was tried at boot. */
extern bool memsample_breakpoints_fire;

/* These need interrupts off. */
bool memsample_breakpoint_arm(struct memsample_breakpoint *bp, unsigned long addr);
void memsample_breakpoint_disarm(struct memsample_breakpoint *bp);
#ifdef CONFIG_PERF_MEMSAMPLE
void memsample_breakpoint_disarm_all(void);
#else
static inline void memsample_breakpoint_disarm_all(void) { }
#endif

/* In hw_breakpoint.c, which has the reservations. */
bool hw_breakpoint_slot_is_left(struct perf_event *event);

#endif /* _KERNEL_EVENTS_MEMSAMPLE_BREAKPOINT_H */
