// SPDX-License-Identifier: GPL-2.0
/*
 * The general registers that an x86-64 instruction writes. Each function returns
 * them as a mask. An opcode that is not listed may write any.
 */
#include "x86.h"

enum { REG_AX, REG_CX, REG_DX, REG_BX, REG_SP, REG_BP, REG_SI, REG_DI };

#define AX	BIT_ULL(REG_AX)
#define CX	BIT_ULL(REG_CX)
#define DX	BIT_ULL(REG_DX)
#define BX	BIT_ULL(REG_BX)
#define SP	BIT_ULL(REG_SP)
#define BP	BIT_ULL(REG_BP)
#define SI	BIT_ULL(REG_SI)
#define DI	BIT_ULL(REG_DI)

/* The operations of opcodes 0x00 to 0x3f, and of the groups 0x80 to 0x83. */
enum { ALU_ADD = 0, ALU_SUB = 5, ALU_CMP = 7 };

static bool in_memory(const struct x86_insn *insn)
{
	return insn->rm == MEMSAMPLE_REG_NONE;
}

static u64 whole(u8 reg)
{
	return reg == MEMSAMPLE_REG_NONE ? 0 : BIT_ULL(reg);
}

static u64 byte_of(const struct x86_insn *insn, u8 reg)
{
	bool high_byte = !insn->rex && reg >= 4 && reg < 8;

	return whole(high_byte ? reg - 4 : reg);
}

/* For the pairs of opcodes of which the even one works on bytes. */
static u64 sized(const struct x86_insn *insn, u8 reg)
{
	return insn->opcode.byte & 1 ? whole(reg) : byte_of(insn, reg);
}

/* A narrower sum wraps around, so only one of 64 bits moves a register by a constant. */
static u64 add_constant(struct memsample_effects *effects, const struct x86_insn *insn, u8 reg,
			s64 by)
{
	if (!(insn->opcode.byte & 1) || insn->operand_bytes != 8 || reg == MEMSAMPLE_REG_NONE)
		return sized(insn, reg);
	effects_move(effects, reg, by);
	return 0;
}

static u64 alu_immediate(struct memsample_effects *effects, const struct x86_insn *insn,
			 u8 operation, u8 reg)
{
	switch (operation) {
	case ALU_ADD:
		return add_constant(effects, insn, reg, insn->immediate);
	case ALU_SUB:
		return add_constant(effects, insn, reg, -(s64)insn->immediate);
	case ALU_CMP:
		return 0;
	default:
		return sized(insn, reg);
	}
}

static u64 alu(struct memsample_effects *effects, const struct x86_insn *insn)
{
	u8 operation = insn->opcode.byte >> 3;

	switch (insn->opcode.byte & 7) {
	case 0 ... 1:
		return operation == ALU_CMP ? 0 : sized(insn, insn->rm);
	case 2 ... 3:
		return operation == ALU_CMP ? 0 : sized(insn, insn->reg);
	case 4 ... 5:
		return alu_immediate(effects, insn, operation, REG_AX);
	default:
		return ALL_REGS;
	}
}

static u64 push(struct memsample_effects *effects, const struct x86_insn *insn)
{
	effects_move(effects, REG_SP, -x86_stack_slot(insn));
	return 0;
}

static u64 pop(struct memsample_effects *effects, const struct x86_insn *insn, u8 reg)
{
	effects_move(effects, REG_SP, x86_stack_slot(insn));
	return whole(reg);
}

/* The direction flag decides which way the pointers go, so they are unknown. */
static u64 string(const struct x86_insn *insn, u64 written)
{
	return written | whole(insn->decoded.repeat);
}

static u64 group_f6(const struct x86_insn *insn)
{
	switch (insn->opcode.group) {
	case 0 ... 1:					/* test */
		return 0;
	case 2 ... 3:					/* not, neg */
		return sized(insn, insn->rm);
	default:					/* mul, div */
		return insn->opcode.byte & 1 ? AX | DX : AX;
	}
}

static u64 group_fe(struct memsample_effects *effects, const struct x86_insn *insn)
{
	if (insn->opcode.group < 2)			/* inc, dec */
		return add_constant(effects, insn, insn->rm, insn->opcode.group ? -1 : 1);
	if (insn->opcode.byte == 0xfe)
		return ALL_REGS;

	switch (insn->opcode.group) {
	case 2: case 6:					/* call, push */
		return push(effects, insn);
	case 4:						/* jmp */
		effects->computed_jump = !x86_is_rip_relative(insn->modrm);
		return 0;
	case 5:						/* far jmp */
		effects->computed_jump = true;
		return ALL_REGS;
	default:
		return ALL_REGS;
	}
}

static u64 base_map(struct memsample_effects *effects, const struct x86_insn *insn)
{
	switch (insn->opcode.byte) {
	case 0x00 ... 0x3f:
		return alu(effects, insn);
	case 0x80 ... 0x81: case 0x83:
		return alu_immediate(effects, insn, insn->opcode.group, insn->rm);
	case 0x70 ... 0x7f: case 0xe3: case 0xe9: case 0xeb:	/* jumps */
	case 0x84 ... 0x85: case 0xa8 ... 0xa9:		/* test */
	case 0x9b: case 0xa2 ... 0xa3:			/* fwait, mov to an address */
	case 0x9e: case 0xf5: case 0xf8 ... 0xf9: case 0xfc ... 0xfd:	/* flags */
		return 0;
	case 0x88 ... 0x89:				/* mov */
	case 0xc0 ... 0xc1: case 0xd0 ... 0xd3:		/* shifts */
		return sized(insn, insn->rm);
	case 0x8a ... 0x8b:				/* mov */
	case 0x63: case 0x69: case 0x6b:		/* movsxd, imul */
		return sized(insn, insn->reg);
	case 0xc6 ... 0xc7:				/* mov, or a transaction */
		return insn->opcode.group ? ALL_REGS : sized(insn, insn->rm);
	case 0xb0 ... 0xb7:				/* mov */
		return byte_of(insn, insn->rm);
	case 0x8c: case 0xb8 ... 0xbf:			/* mov */
		return whole(insn->rm);
	case 0x8d:					/* lea */
		if (in_memory(insn) && insn->address.base == insn->reg &&
		    insn->address.index == NO_REG && insn->address.width == MEMSAMPLE_U64)
			return add_constant(effects, insn, insn->reg, insn->address.disp);
		return whole(insn->reg);
	case 0x86 ... 0x87:				/* xchg */
		return sized(insn, insn->reg) | sized(insn, insn->rm);
	case 0x90 ... 0x97:				/* nop, pause, xchg */
		return insn->rm == REG_AX ? 0 : AX | whole(insn->rm);
	case 0x50 ... 0x57: case 0x68: case 0x6a: case 0x9c:
	case 0xe8:					/* call */
		return push(effects, insn);
	case 0x58 ... 0x5f: case 0x8f:
		return pop(effects, insn, insn->rm);
	case 0x9d: case 0xc3:				/* popf, ret */
		return pop(effects, insn, MEMSAMPLE_REG_NONE);
	case 0xc2:					/* ret */
		effects_move(effects, REG_SP, x86_stack_slot(insn) + (u16)insn->immediate);
		return 0;
	case 0xc8 ... 0xc9:				/* enter, leave */
		return SP | BP;
	case 0x98: case 0x9f: case 0xa0 ... 0xa1: case 0xd7:	/* cltq, lahf, mov, xlat */
		return AX;
	case 0x99:					/* cqto */
		return DX;
	case 0xa4 ... 0xa7:				/* movs, cmps */
		return string(insn, SI | DI);
	case 0xaa ... 0xab: case 0xae ... 0xaf:		/* stos, scas */
		return string(insn, DI);
	case 0xac ... 0xad:				/* lods */
		return string(insn, SI | AX);
	case 0xd8 ... 0xde:				/* x87 */
		return 0;
	case 0xdf:					/* x87, with fnstsw */
		return !in_memory(insn) && insn->opcode.group == 4 ? AX : 0;
	case 0xe0 ... 0xe2:				/* loop */
		return CX;
	case 0xf6 ... 0xf7:
		return group_f6(insn);
	case 0xfe ... 0xff:
		return group_fe(effects, insn);
	default:
		return ALL_REGS;
	}
}

static u64 group_0f01(const struct x86_insn *insn)
{
	if (insn->opcode.simd_prefix)
		return ALL_REGS;

	switch (insn->modrm) {
	case 0xd0: case 0xee:				/* xgetbv, rdpkru */
		return AX | DX;
	case 0xf9:					/* rdtscp */
		return AX | CX | DX;
	default:
		return ALL_REGS;
	}
}

static u64 group_0fae(const struct x86_insn *insn)
{
	if (in_memory(insn))				/* saved state, cache flushes */
		return 0;
	if (!insn->opcode.simd_prefix && insn->opcode.group >= 5)	/* fences */
		return 0;
	if (insn->opcode.simd_prefix == X86_SIMD_F3 && insn->opcode.group < 2)	/* rdfsbase */
		return whole(insn->rm);
	return ALL_REGS;
}

static u64 group_0fc7(const struct x86_insn *insn)
{
	if (in_memory(insn))				/* cmpxchg16b, xsavec */
		return insn->opcode.group == 1 ? AX | DX : 0;
	return insn->opcode.group >= 6 ? whole(insn->rm) : ALL_REGS;	/* rdrand, rdpid */
}

/* MMX, SSE, AVX and AVX-512 have these opcodes in common. */
static u64 vector_0f(const struct x86_insn *insn)
{
	bool scalar = insn->opcode.simd_prefix >= X86_SIMD_F3;

	switch (insn->opcode.byte) {
	case 0x78 ... 0x79:				/* vcvtss2usi */
		if (insn->opcode.encoding != X86_EVEX)
			return ALL_REGS;
		return scalar ? whole(insn->reg) : 0;
	case 0x2c ... 0x2d:				/* cvtss2si */
		return scalar ? whole(insn->reg) : 0;
	case 0x50: case 0xc5: case 0xd7:		/* movmskps, pextrw, pmovmskb */
		return whole(insn->reg);
	case 0x7e:					/* movd, movq */
		return scalar ? 0 : whole(insn->rm);
	case 0x10 ... 0x17: case 0x28 ... 0x2b: case 0x2e ... 0x2f: case 0x51 ... 0x77:
	case 0x7a ... 0x7d: case 0x7f: case 0xc2: case 0xc4: case 0xc6: case 0xd0 ... 0xd6:
	case 0xd8 ... 0xfe:
		return 0;
	default:
		return ALL_REGS;
	}
}

static u64 legacy_0f(struct memsample_effects *effects, const struct x86_insn *insn)
{
	switch (insn->opcode.byte) {
	case 0x0d: case 0x18 ... 0x1d: case 0x1f:	/* prefetch, nop */
	case 0x80 ... 0x8f: case 0xa3: case 0xc3:	/* jcc, bt, movnti */
		return 0;
	case 0x1e:					/* rdssp, endbr64 */
		return insn->opcode.group == 1 ? whole(insn->rm) : 0;
	case 0x40 ... 0x4f: case 0xaf:			/* cmov, imul */
	case 0xb6 ... 0xb8: case 0xbc ... 0xbf:		/* movzx, popcnt, bsf, bsr, movsx */
		return whole(insn->reg);
	case 0x90 ... 0x9f:				/* setcc */
		return byte_of(insn, insn->rm);
	case 0xa4 ... 0xa5: case 0xac ... 0xad:		/* shld, shrd */
	case 0xab: case 0xb3: case 0xbb:		/* bts, btr, btc */
	case 0xc8 ... 0xcf:				/* bswap */
		return whole(insn->rm);
	case 0xba:					/* bt, and those that write */
		return insn->opcode.group == 4 ? 0 : whole(insn->rm);
	case 0xb0 ... 0xb1:				/* cmpxchg */
		return AX | sized(insn, insn->rm);
	case 0xc0 ... 0xc1:				/* xadd */
		return sized(insn, insn->reg) | sized(insn, insn->rm);
	case 0xa0: case 0xa8:
		return push(effects, insn);
	case 0x31:					/* rdtsc */
		return AX | DX;
	case 0xa2:					/* cpuid */
		return AX | BX | CX | DX;
	case 0x01:
		return group_0f01(insn);
	case 0xae:
		return group_0fae(insn);
	case 0xc7:
		return group_0fc7(insn);
	default:
		return vector_0f(insn);
	}
}

static u64 vex_0f(const struct x86_insn *insn)
{
	switch (insn->opcode.byte) {
	case 0x41 ... 0x4b: case 0x90 ... 0x92: case 0x98 ... 0x99:	/* mask registers */
	case 0xae:					/* vldmxcsr */
		return 0;
	case 0x93:					/* kmov */
		return whole(insn->reg);
	default:
		return vector_0f(insn);
	}
}

static u64 legacy_0f38(const struct x86_insn *insn)
{
	switch (insn->opcode.byte) {
	case 0x00 ... 0x41: case 0xc8 ... 0xcf: case 0xdb ... 0xdf:	/* vectors */
	case 0xf9:					/* movdiri */
		return 0;
	case 0xf0: case 0xf6:				/* movbe, crc32, adcx */
		return whole(insn->reg);
	case 0xf1:					/* crc32, movbe */
		return insn->opcode.simd_prefix == X86_SIMD_F2 ? whole(insn->reg) : whole(insn->rm);
	default:
		return ALL_REGS;
	}
}

static u64 vex_0f38(const struct x86_insn *insn)
{
	if (insn->opcode.byte < 0xe0)			/* vectors */
		return 0;
	if (insn->opcode.encoding == X86_EVEX)
		return ALL_REGS;

	switch (insn->opcode.byte) {
	case 0xe0 ... 0xef:				/* cmpccxadd */
	case 0xf2: case 0xf5: case 0xf7:		/* andn, pdep, shlx */
		return whole(insn->reg);
	case 0xf3:					/* blsr */
		return whole(insn->vvvv);
	case 0xf6:					/* mulx */
		return whole(insn->reg) | whole(insn->vvvv);
	default:
		return ALL_REGS;
	}
}

static u64 any_0f3a(const struct x86_insn *insn)
{
	switch (insn->opcode.byte) {
	case 0x14 ... 0x17:				/* pextr, extractps */
		return whole(insn->rm);
	case 0x61: case 0x63:				/* pcmpestri, pcmpistri */
		return CX;
	case 0xf0:					/* rorx */
		return insn->opcode.encoding == X86_VEX ? whole(insn->reg) : ALL_REGS;
	default:
		return insn->opcode.byte < 0xe0 ? 0 : ALL_REGS;
	}
}

static u64 written(struct memsample_effects *effects, const struct x86_insn *insn)
{
	bool legacy = insn->opcode.encoding == X86_LEGACY;

	switch (insn->opcode.map) {
	case X86_MAP_BASE:
		return base_map(effects, insn);
	case X86_MAP_0F:
		return legacy ? legacy_0f(effects, insn) : vex_0f(insn);
	case X86_MAP_0F38:
		return legacy ? legacy_0f38(insn) : vex_0f38(insn);
	default:
		return any_0f3a(insn);
	}
}

void memsample_x86_effects(struct memsample_effects *effects, const u8 *code, size_t size)
{
	struct x86_insn insn;

	effects_init(effects);
	if (!memsample_x86_parse(&insn, code, size)) {
		effects->clobbered = ALL_REGS;
		return;
	}
	effects_finish(effects, written(effects, &insn));
	for (int i = 0; i < insn.decoded.nr_operands; i++)
		effects->size[i] = memsample_x86_access_bytes(&insn);
}
