// SPDX-License-Identifier: GPL-2.0
/*
 * Picking instructions in an emulator.
 *
 * QEMU's TCG takes interrupts only between basic blocks. A tick then says which
 * block is about to run, and nothing about the instructions in it. The usual
 * picker would choose the same one each time: a loop that loads and then stores
 * would seem never to store.
 */
#include <linux/moduleparam.h>

#include "memsample.h"
#include "memsample_user.h"

#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "memsample."

/* TCG starts a new block after this many instructions. */
#define MAX_BLOCK_INSNS	512

static bool block_ticks __read_mostly;
module_param(block_ticks, bool, 0644);
MODULE_PARM_DESC(block_ticks, "Interrupts arrive only between basic blocks, as in QEMU's TCG");

/*
 * Picks one of the wanted accesses between the IP and the next branch, at random.
 * Returns 0, which leaves the tick to the usual picker, if there is none or if
 * ticks can land on any instruction.
 */
u64 memsample_pick_in_block(const struct memsample_regs *regs, unsigned int want,
			    struct rnd_state *random)
{
	u64 addr = regs->reg[MEMSAMPLE_REG_IP], pick = 0;
	unsigned int seen = 0;

	if (!READ_ONCE(block_ticks))
		return 0;

	for (int i = 0; i < MAX_BLOCK_INSNS; i++) {
		struct memsample_access access;
		struct memsample_insn insn;

		/* The nth access replaces the pick one time in n, so all are equally likely. */
		if (!memsample_decode_user(&insn, addr) &&
		    !memsample_resolve(&insn, regs, want, 0, &access) &&
		    !reciprocal_scale(prandom_u32_state(random), ++seen))
			pick = addr;

		/* A repeated string instruction is a loop of its own. */
		if (!insn.length || insn.flow != MEMSAMPLE_FLOW_NEXT ||
		    insn.repeat != MEMSAMPLE_REG_NONE)
			break;
		addr += insn.length;
	}
	return pick;
}
