// SPDX-License-Identifier: GPL-2.0
/* The user registers that an x86-64 address can depend on. */
#include <linux/memsample_decode.h>
#include <linux/sched.h>
#include <asm/fsgsbase.h>
#include <asm/ptrace.h>

bool memsample_read_regs(struct memsample_regs *to, struct pt_regs *regs)
{
	/* The code segment decides: a 64-bit task can jump to 32-bit code. */
	if (!user_64bit_mode(regs))
		return false;

	*to = (struct memsample_regs) { .reg = {
		regs->ax, regs->cx, regs->dx, regs->bx, regs->sp, regs->bp, regs->si, regs->di,
		regs->r8, regs->r9, regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15,
		[MEMSAMPLE_REG_IP] = regs->ip,
		/* The copies in thread_struct are stale after WRFSBASE and WRGSBASE. */
		[MEMSAMPLE_REG_FS_BASE] = x86_fsbase_read_cpu(),
		[MEMSAMPLE_REG_GS_BASE] = x86_gsbase_read_cpu_inactive(),
	} };
	return true;
}
