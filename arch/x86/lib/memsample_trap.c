// SPDX-License-Identifier: GPL-2.0
/*
 * Debug traps that have lost their cause.
 *
 * A KVM host without the fix for CVE-2025-21839 can clear DR6 before its guest
 * has read it. The guest takes a trap with an empty DR6 for an INT1 instruction,
 * and sends SIGTRAP, which would kill a program for being sampled.
 */
#include <linux/kdebug.h>
#include <linux/memsample_decode.h>
#include <linux/uaccess.h>

#include <asm/memsample.h>

#define INT1_OPCODE	0xf1
#define SWEEP_BYTES	48

/*
 * The same byte ends common instructions, such as "mov %esi,%ecx". Decoding from
 * well before it soon falls into step, and shows whether it starts one.
 */
static bool follows_int1(unsigned long ip)
{
	size_t size = min_t(size_t, SWEEP_BYTES, offset_in_page(ip - 1) + 1), at = 0;
	struct memsample_insn insn;
	u8 code[SWEEP_BYTES];

	if (copy_from_user_nofault(code, (void __user *)(ip - size), size) ||
	    code[size - 1] != INT1_OPCODE)
		return false;

	while (at < size - 1) {
		memsample_decode(&insn, code + at, size - at);
		at += insn.length ?: 1;
	}
	return at == size - 1;
}

/* Takes the arguments of a die notifier. */
bool arch_memsample_trap_lacks_cause(unsigned long reason, const struct die_args *args)
{
	if (reason != DIE_DEBUG || !user_mode(args->regs))
		return false;

	/* A debugger's breakpoint has moved from DR6 to virtual_dr6 by now. */
	if (*(unsigned long *)args->err || current->thread.virtual_dr6)
		return false;

	return !follows_int1(args->regs->ip);
}
