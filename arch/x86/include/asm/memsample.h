/* SPDX-License-Identifier: GPL-2.0 */
/* What the memsample PMU needs from x86-64. Interrupts are off throughout. */
#ifndef _ASM_X86_MEMSAMPLE_H
#define _ASM_X86_MEMSAMPLE_H

#include <linux/perf_event.h>

#include <asm/debugreg.h>

struct die_args;

/* Whether a die notifier was called for a user's debug trap that nothing accounts for */
bool arch_memsample_trap_lacks_cause(unsigned long reason, const struct die_args *args);

static inline bool arch_memsample_register_is_idle(void)
{
	return (this_cpu_read(cpu_dr7) & DR_GLOBAL_ENABLE_MASK) != DR_GLOBAL_ENABLE_MASK;
}

/* A debugger is stepping the task. A trap of ours would cancel PTRACE_SINGLEBLOCK. */
static inline bool arch_memsample_is_stepping(struct task_struct *task)
{
	return task_pt_regs(task)->flags & X86_EFLAGS_TF;
}

/* Where perf_misc_flags() finds PERF_RECORD_MISC_EXACT_IP. */
static inline void arch_memsample_mark_exact(struct pt_regs *regs, bool exact)
{
	if (exact)
		regs->flags |= PERF_EFLAGS_EXACT;
	else
		regs->flags &= ~PERF_EFLAGS_EXACT;
}

#endif /* _ASM_X86_MEMSAMPLE_H */
