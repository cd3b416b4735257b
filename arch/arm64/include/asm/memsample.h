/* SPDX-License-Identifier: GPL-2.0 */
/* What the memsample PMU needs from arm64. Interrupts are off throughout. */
#ifndef __ASM_MEMSAMPLE_H
#define __ASM_MEMSAMPLE_H

#include <linux/sched.h>

struct die_args;

/* ESR_EL1 always gives the cause. */
static inline bool arch_memsample_trap_lacks_cause(unsigned long reason,
						   const struct die_args *args)
{
	return false;
}

/* In hw_breakpoint.c, which knows what each register holds. */
bool arch_memsample_register_is_idle(void);

static inline bool arch_memsample_is_stepping(struct task_struct *task)
{
	return test_tsk_thread_flag(task, TIF_SINGLESTEP);
}

/* perf_misc_flags() has no way to set PERF_RECORD_MISC_EXACT_IP. */
static inline void arch_memsample_mark_exact(struct pt_regs *regs, bool exact) { }

#endif /* __ASM_MEMSAMPLE_H */
