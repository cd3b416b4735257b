// SPDX-License-Identifier: GPL-2.0
/* The kernel's x86-64 decoder and picker, as a struct memsample_arch. */
#define ARCH_NAME(name) memsample_x86_##name
#include "picker.h"
#include "../../../arch/x86/lib/memsample_decode.c"

#include <linux/unaligned.h>

#include "../../arch/x86/include/uapi/asm/perf_regs.h"
#include "x86.h"

/* The decoder places only accesses, so ask it about a load from there. */
static struct memsample_operand address_of(struct fields f, u8 length)
{
	struct memsample_insn load = { .length = length };

	f.opcode = (struct x86_opcode) { .byte = 0x8b };
	decode_modrm(&load, &f);
	return load.operand[0];
}

static void parse_legacy_fields(struct x86_insn *insn, const struct fields *f)
{
	u8 rex = f->raw.rex_prefix.bytes[0];

	insn->rex = rex;
	insn->reg |= X86_REX_R(rex) ? 8 : 0;
	insn->opcode.wide = X86_REX_W(rex);
	insn->opcode.vector_bytes = 16;
}

static void parse_vex_fields(struct x86_insn *insn, const struct fields *f)
{
	const struct insn_field *vex = &f->raw.vex_prefix;
	u8 last = vex->bytes[vex->nbytes == 2 ? 1 : 2];

	insn->reg |= X86_VEX_R(vex->bytes[1]) ? 0 : 8;
	insn->vvvv = X86_VEX_V(last) ^ 0xf;
	if (f->opcode.encoding == X86_VEX)
		insn->opcode.vector_bytes = X86_VEX_L(last) ? 32 : 16;
}

bool memsample_x86_parse(struct x86_insn *insn, const u8 *code, size_t size)
{
	struct fields f = { .segment = MEMSAMPLE_REG_NONE };

	*insn = (struct x86_insn) {};
	if (memsample_decode(&insn->decoded, code, size) == MEMSAMPLE_SKIP_UNKNOWN ||
	    !parse(&f, code, size))
		return false;

	insn->opcode = f.opcode;
	insn->immediate = f.raw.immediate.value;
	insn->immediate_high = f.raw.immediate2.value;
	insn->modrm = f.raw.modrm.bytes[0];
	insn->reg = f.opcode.group;
	if (f.opcode.encoding == X86_LEGACY)
		parse_legacy_fields(insn, &f);
	else
		parse_vex_fields(insn, &f);
	insn->operand_bytes = insn->opcode.wide ? 8 : f.operand16 ? 2 : 4;

	if (!f.raw.modrm.nbytes) {
		insn->rm = (f.opcode.byte & 7) | f.base_high;
	} else if (X86_MODRM_MOD(insn->modrm) == 3) {
		insn->rm = X86_MODRM_RM(insn->modrm) | f.base_high;
	} else {
		insn->rm = MEMSAMPLE_REG_NONE;
		insn->address = address_of(f, insn->decoded.length);
	}
	return true;
}

static void read_regs(struct memsample_regs *to, const u64 *values, u64 mask)
{
	static const u8 by_encoding[] = {
		PERF_REG_X86_AX, PERF_REG_X86_CX, PERF_REG_X86_DX, PERF_REG_X86_BX,
		PERF_REG_X86_SP, PERF_REG_X86_BP, PERF_REG_X86_SI, PERF_REG_X86_DI,
		PERF_REG_X86_R8, PERF_REG_X86_R9, PERF_REG_X86_R10, PERF_REG_X86_R11,
		PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14, PERF_REG_X86_R15,
	};
	u64 sampled[PERF_REG_X86_64_MAX];

	for (int i = 0; i < PERF_REG_X86_64_MAX; i++)
		sampled[i] = mask & BIT_ULL(i) ? *values++ : 0;

	*to = (struct memsample_regs) { .reg[MEMSAMPLE_REG_IP] = sampled[PERF_REG_X86_IP] };
	for (size_t i = 0; i < ARRAY_SIZE(by_encoding); i++)
		to->reg[i] = sampled[by_encoding[i]];
}

/* Whether a four-byte offset from the next instruction comes after these two bytes. */
static bool precedes_offset(u8 first, u8 second)
{
	/* No short cuts: in this loop a branch costs more than the comparisons do. */
	return ((second & 0xfe) == 0xe8) |					/* call, jmp */
	       ((first == 0x0f) & ((second & 0xf0) == 0x80)) |			/* jcc */
	       ((first == 0x8d) & x86_is_rip_relative(second)) |		/* lea */
	       ((first == 0xc7) & (second == 0xf8));				/* xbegin */
}

static void scan_targets(const u8 *code, size_t size, void (*found)(s64 offset, void *priv),
			 void *priv)
{
	u8 previous = 0;

	for (size_t end = 5; end <= size; end++) {
		u8 byte = code[end - 5];

		if (precedes_offset(previous, byte))
			found((s64)end + (s32)get_unaligned_le32(code + end - 4), priv);
		previous = byte;
	}
}

const struct memsample_arch memsample_x86 = {
	.name		= "x86_64",
	.insn_align	= 1,
	.perf_regs	= GENMASK_ULL(PERF_REG_X86_IP, PERF_REG_X86_AX) |
			  GENMASK_ULL(PERF_REG_X86_R15, PERF_REG_X86_R8),
	.unsampled	= BIT_ULL(MEMSAMPLE_REG_FS_BASE) | BIT_ULL(MEMSAMPLE_REG_GS_BASE),
	.read_regs	= read_regs,
	.decode		= memsample_decode,
	.effects	= memsample_x86_effects,
	.step		= memsample_x86_step,
	.pick		= pick_and_forget,
	.resolve	= memsample_resolve,
	.pick_ran	= pick_ran,
	.pick_missed	= pick_missed,
	.scan_targets	= scan_targets,
};
