/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of the kernel's picker for the architecture that ARCH_NAME() names.
 *
 * A kernel has one decoder, which the picker calls by name. Here each
 * architecture's file includes this first and its decoder next, and so gets a
 * pair with names of their own.
 */
#define memsample_decode	ARCH_NAME(decode)
#define memsample_insn_align	ARCH_NAME(insn_align)
#define memsample_pick		ARCH_NAME(pick)
#define memsample_pick_done	ARCH_NAME(pick_done)
#define memsample_resolve	ARCH_NAME(resolve)

#include "../../../kernel/events/memsample_pick.c"

static enum memsample_skip pick_and_forget(struct memsample_picker *picker,
					   const struct memsample_regs *regs, unsigned int want,
					   u64 *pick)
{
	enum memsample_skip skip = memsample_pick(picker, regs, want, pick);

	picker->pending = 0;
	return skip;
}

static void pick_ran(struct memsample_picker *picker, u64 pick)
{
	picker->pending = pick;
	memsample_pick_done(picker);
}

static void pick_missed(struct memsample_picker *picker, u64 pick)
{
	note_miss(picker, pick);
}
