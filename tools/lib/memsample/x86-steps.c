// SPDX-License-Identifier: GPL-2.0
/* What the few x86-64 instructions that compilers make addresses with compute. */
#include "x86.h"

enum { AX, GROUP_ADD = 0, GROUP_AND = 4, GROUP_SHL = 4, GROUP_SUB = 5 };

#define TWO_BYTES	0x100
#define OTHER		((struct memsample_step){})

static struct memsample_step with_immediate(u8 group, u8 reg, s64 immediate)
{
	struct memsample_step step = step__sum(reg, reg, NO_REG, 0,
				     group == GROUP_SUB ? -immediate : immediate);

	if (group == GROUP_AND)
		step.kind = STEP_MASK;
	return group == GROUP_ADD || group == GROUP_SUB || group == GROUP_AND ? step : OTHER;
}

static struct memsample_step between_registers(const struct x86_insn *insn, unsigned int opcode)
{
	u8 to = opcode & 2 ? insn->reg : insn->rm, from = opcode & 2 ? insn->rm : insn->reg;
	u8 group = insn->opcode.group;
	struct memsample_step step;

	switch (opcode) {
	case 0x89: case 0x8b: case 0x63:		/* mov, movslq */
		return step__sum(to, from, NO_REG, 0, 0);
	case 0x01: case 0x03:				/* add */
		return step__sum(to, to, from, 1, 0);
	case 0x29: case 0x2b:				/* sub */
		return step__sum(to, to, from, -1, 0);
	case 0x31: case 0x33:				/* xor */
		return to == from ? step__sum(to, NO_REG, NO_REG, 0, 0) : OTHER;
	case 0x05: case 0x25: case 0x2d:		/* add, and, sub */
		return with_immediate(opcode >> 3, AX, insn->immediate);
	case 0x81: case 0x83:
		return with_immediate(group, insn->rm, insn->immediate);
	case 0x98:					/* cltq */
		return insn->opcode.wide ? step__sum(AX, AX, NO_REG, 0, 0) : OTHER;
	case 0xc1:
		if (group != GROUP_SHL || (u8)insn->immediate >= 32)
			return OTHER;
		return step__sum(insn->rm, NO_REG, insn->rm, 1LL << insn->immediate, 0);
	case 0x69: case 0x6b:				/* imul */
		return step__sum(insn->reg, NO_REG, insn->rm, insn->immediate, 0);
	case 0xb8 ... 0xbf:				/* mov */
		return step__sum(insn->rm, NO_REG, NO_REG, 0,
				 (u64)insn->immediate_high << 32 | (u32)insn->immediate);
	case 0xc7:					/* mov */
		return group ? OTHER : step__sum(insn->rm, NO_REG, NO_REG, 0, insn->immediate);
	case TWO_BYTES + 0x05:
		return step__of(STEP_SYSCALL, NO_REG, NO_REG, NO_REG);
	case TWO_BYTES + 0x40 ... TWO_BYTES + 0x4f:	/* cmov */
		return step__of(STEP_CHOICE, insn->reg, insn->reg, insn->rm);
	case TWO_BYTES + 0xaf:				/* imul */
		step = step__of(STEP_PRODUCT, insn->reg, NO_REG, insn->reg);
		step.c = insn->rm;
		return step;
	default:
		return OTHER;
	}
}

static struct memsample_step with_memory(const struct x86_insn *insn, unsigned int opcode, u64 addr)
{
	const struct memsample_operand *at = &insn->address;

	if (opcode == 0x8d && at->base == MEMSAMPLE_REG_IP)	/* lea */
		return step__sum(insn->reg, NO_REG, NO_REG, 0, addr + at->disp);
	if (opcode == 0x8d)
		return step__sum(insn->reg, at->base, at->index, 1 << at->shift, at->disp);

	switch (insn->opcode.wide ? opcode : 0) {
	case 0x8b:
		return step__of(STEP_LOAD, NO_REG, insn->reg, NO_REG);
	case 0x89:
		return step__of(STEP_STORE, NO_REG, insn->reg, NO_REG);
	case 0x03:					/* add */
		return step__of(STEP_SUM, insn->reg, FROM_MEMORY, insn->reg);
	default:
		return OTHER;
	}
}

static bool counts(unsigned int opcode, u8 group)
{
	switch (opcode) {
	case 0x00 ... 0x01: case 0x28 ... 0x29:		/* add, sub */
	case TWO_BYTES + 0xc0 ... TWO_BYTES + 0xc1:	/* xadd */
		return true;
	case 0x80 ... 0x83:
		return group == GROUP_ADD || group == GROUP_SUB;
	case 0xfe ... 0xff:				/* inc, dec */
		return group < 2;
	default:
		return false;
	}
}

struct memsample_step memsample_x86_step(const u8 *code, size_t size, u64 addr)
{
	struct x86_insn insn;
	unsigned int opcode;
	struct memsample_step step;

	if (!memsample_x86_parse(&insn, code, size) || insn.opcode.encoding != X86_LEGACY)
		return OTHER;

	opcode = insn.opcode.map * TWO_BYTES + insn.opcode.byte;
	if (insn.rm == NO_REG && counts(opcode, insn.opcode.group))
		return step__of(STEP_COUNT, NO_REG, NO_REG, NO_REG);
	if (opcode == 0x90 && insn.opcode.simd_prefix == X86_SIMD_F3)
		return step__of(STEP_PAUSE, NO_REG, NO_REG, NO_REG);
	if (insn.operand_bytes == 2 || insn.address.width != MEMSAMPLE_U64)
		return OTHER;

	step = insn.rm == NO_REG ? with_memory(&insn, opcode, addr) :
				   between_registers(&insn, opcode);
	step.narrow = !insn.opcode.wide || opcode == 0x63 || opcode == 0x98;
	return step;
}
