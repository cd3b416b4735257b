// SPDX-License-Identifier: GPL-2.0
/* The user registers that an A64 address can depend on. */
#include <linux/memsample_decode.h>
#include <linux/string.h>
#include <asm/ptrace.h>

bool memsample_read_regs(struct memsample_regs *to, struct pt_regs *regs)
{
	if (compat_user_mode(regs))
		return false;

	*to = (struct memsample_regs) { .reg = {
		[MEMSAMPLE_REG_SP] = regs->sp,
		[MEMSAMPLE_REG_IP] = regs->pc,
	} };
	memcpy(to->reg, regs->regs, sizeof(regs->regs));
	return true;
}
