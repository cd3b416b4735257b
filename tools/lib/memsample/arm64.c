// SPDX-License-Identifier: GPL-2.0
/* The kernel's arm64 decoder and picker, as a struct memsample_arch. */
#define ARCH_NAME(name) memsample_arm64_##name
#include "picker.h"
#include "../../../arch/arm64/lib/memsample_decode.c"

#include "internal.h"
#include "arm64-effects.c"
#include "arm64-steps.h"

/* A sample starts with x0 to x30, sp and pc, which is our order too. */
#define SAMPLED_REGS	(MEMSAMPLE_REG_IP + 1)

static void read_regs(struct memsample_regs *to, const u64 *values, u64 mask __maybe_unused)
{
	*to = (struct memsample_regs) {};
	memcpy(to->reg, values, SAMPLED_REGS * sizeof(*values));
}

static void scan_targets(const u8 *code, size_t size, void (*found)(s64 offset, void *priv),
			 void *priv)
{
	for (size_t at = 0; at + INSN_BYTES <= size; at += INSN_BYTES) {
		u32 word = get_unaligned_le32(code + at);
		struct memsample_insn insn = {};

		decode_flow(&insn, word);
		if (insn.flow == MEMSAMPLE_FLOW_BRANCH || insn.flow == MEMSAMPLE_FLOW_JUMP ||
		    insn.flow == MEMSAMPLE_FLOW_CALL)
			found((s64)at + insn.target, priv);
		else if ((word & 0x9f000000) == 0x10000000)	/* adr */
			found((s64)at + signed_field(word, 23, 5) * 4 + field(word, 30, 29), priv);
		else if ((word & 0x7e000000) == 0x74000000)	/* cb<cc> */
			found((s64)at + signed_field(word, 13, 5) * INSN_BYTES, priv);
	}
}

const struct memsample_arch memsample_arm64 = {
	.name		= "arm64",
	.insn_align	= INSN_BYTES,
	.perf_regs	= BIT_ULL(SAMPLED_REGS) - 1,
	.read_regs	= read_regs,
	.decode		= memsample_decode,
	.effects	= arm64_effects,
	.step		= arm64_step,
	.pick		= pick_and_forget,
	.resolve	= memsample_resolve,
	.pick_ran	= pick_ran,
	.pick_missed	= pick_missed,
	.scan_targets	= scan_targets,
};
