// SPDX-License-Identifier: GPL-2.0
/* Sums of addresses have no prefix but REX, which keeps this short. */
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include "../../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "mem/resolve/names/step.h"

enum { AX, CX, DX, BX, SP, BP, SI, DI, R8, R9, R10, R11 };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };
enum { GROUP_ADD = 0, GROUP_AND = 4, GROUP_SHL = 4, GROUP_SUB = 5 };

#define TWO_BYTES	0x100
#define OTHER		((struct step){})

struct fields {
	u64 addr;
	const u8 *start;
	const u8 *rest;		/* after the ModRM byte */
	unsigned int opcode;
	u8 rex, mod, group, reg;
	u8 rm;			/* NO_REG for memory */
};

static s64 imm32(const u8 *bytes)
{
	return (s32)get_unaligned_le32(bytes);
}

static u8 extend(const struct fields *f, u8 number, u8 bit)
{
	return (number & 7) | (f->rex & bit ? 8 : 0);
}

static struct step lea(const struct fields *f)
{
	struct step step = step__of(STEP_SUM, f->reg, extend(f, f->rest[-1], REX_B), NO_REG);
	const u8 *next = f->rest;

	if (!f->mod && step.a % 8 == BP)
		return step__sum(f->reg, NO_REG, NO_REG, 0,
				 f->addr + (next + 4 - f->start) + imm32(next));

	if (step.a % 8 == SP) {
		u8 sib = *next++, index = extend(f, sib >> 3, REX_X);

		step.a = extend(f, sib, REX_B);
		step.b = index == SP ? NO_REG : index;
		step.times = 1 << (sib >> 6);
	}
	if (!f->mod && step.a % 8 == BP)
		step.a = NO_REG;
	if (f->mod == 1)
		step.constant = (s8)*next;
	else if (f->mod == 2 || step.a == NO_REG)
		step.constant = imm32(next);
	return step;
}

static struct step with_immediate(u8 group, u8 reg, s64 immediate)
{
	struct step step = step__sum(reg, reg, NO_REG, 0,
				     group == GROUP_SUB ? -immediate : immediate);

	if (group == GROUP_AND)
		step.kind = STEP_MASK;
	return group == GROUP_ADD || group == GROUP_SUB || group == GROUP_AND ? step : OTHER;
}

static struct step between_registers(const struct fields *f)
{
	u8 to = f->opcode & 2 ? f->reg : f->rm, from = f->opcode & 2 ? f->rm : f->reg;
	struct step step;

	switch (f->opcode) {
	case 0x89: case 0x8b: case 0x63:		/* mov, movslq */
		return step__sum(to, from, NO_REG, 0, 0);
	case 0x01: case 0x03:				/* add */
		return step__sum(to, to, from, 1, 0);
	case 0x29: case 0x2b:				/* sub */
		return step__sum(to, to, from, -1, 0);
	case 0x31: case 0x33:				/* xor */
		return to == from ? step__sum(to, NO_REG, NO_REG, 0, 0) : OTHER;
	case 0x81:
		return with_immediate(f->group, f->rm, imm32(f->rest));
	case 0x83:
		return with_immediate(f->group, f->rm, (s8)*f->rest);
	case 0xc1:
		if (f->group != GROUP_SHL || *f->rest >= 32)
			return OTHER;
		return step__sum(f->rm, NO_REG, f->rm, 1LL << *f->rest, 0);
	case 0x69:					/* imul */
		return step__sum(f->reg, NO_REG, f->rm, imm32(f->rest), 0);
	case 0x6b:
		return step__sum(f->reg, NO_REG, f->rm, (s8)*f->rest, 0);
	case 0xc7:					/* mov */
		return f->group ? OTHER : step__sum(f->rm, NO_REG, NO_REG, 0, imm32(f->rest));
	case TWO_BYTES + 0x40 ... TWO_BYTES + 0x4f:	/* cmov */
		return step__of(STEP_CHOICE, f->reg, f->reg, f->rm);
	case TWO_BYTES + 0xaf:				/* imul */
		step = step__of(STEP_PRODUCT, f->reg, NO_REG, f->reg);
		step.c = f->rm;
		return step;
	default:
		return OTHER;
	}
}

static struct step with_memory(const struct fields *f)
{
	if (f->opcode == 0x8d)
		return lea(f);
	if (!(f->rex & REX_W))
		return OTHER;

	switch (f->opcode) {
	case 0x8b:
		return step__of(STEP_LOAD, NO_REG, f->reg, NO_REG);
	case 0x89:
		return step__of(STEP_STORE, NO_REG, f->reg, NO_REG);
	case 0x03:					/* add */
		return step__of(STEP_SUM, f->reg, FROM_MEMORY, f->reg);
	default:
		return OTHER;
	}
}

static struct step any(struct fields *f, const u8 *next)
{
	switch (f->opcode) {
	case 0x05: case 0x25: case 0x2d:		/* add, and, sub */
		return with_immediate(f->opcode >> 3, AX, imm32(next));
	case 0x98:					/* cltq */
		return f->rex & REX_W ? step__sum(AX, AX, NO_REG, 0, 0) : OTHER;
	case 0xb8 ... 0xbf:				/* mov */
		return step__sum(extend(f, f->opcode, REX_B), NO_REG, NO_REG, 0,
				 f->rex & REX_W ? get_unaligned_le64(next) : (u32)imm32(next));
	case TWO_BYTES + 0x05:
		return step__of(STEP_SYSCALL, NO_REG, NO_REG, NO_REG);
	default:
		break;
	}

	f->mod = *next >> 6;
	f->group = *next >> 3 & 7;
	f->reg = extend(f, f->group, REX_R);
	f->rm = f->mod == 3 ? extend(f, *next, REX_B) : NO_REG;
	f->rest = next + 1;
	return f->rm == NO_REG ? with_memory(f) : between_registers(f);
}

static void decode(struct step *step, const u8 *code, size_t size, u64 addr)
{
	u8 bytes[MEMSAMPLE_INSN_MAX] = {};
	struct fields f = { .addr = addr, .start = bytes };
	const u8 *next = bytes;

	memcpy(bytes, code, min(size, sizeof(bytes)));
	if ((*next & 0xf0) == 0x40)
		f.rex = *next++;
	f.opcode = *next++;
	if (f.opcode == 0x0f)
		f.opcode = TWO_BYTES + *next++;

	*step = any(&f, next);
	step->narrow = !(f.rex & REX_W) || f.opcode == 0x63 || f.opcode == 0x98;
}

static u8 from_dwarf(unsigned int reg)
{
	static const u8 first[] = { AX, DX, CX, BX, SI, DI, BP, SP };

	return reg < ARRAY_SIZE(first) ? first[reg] : reg < 16 ? reg : NO_REG;
}

const struct step_arch step_x86 = {
	.decode			= decode,
	.from_dwarf		= from_dwarf,
	.call_clobbers		= GENMASK_ULL(DX, AX) | GENMASK_ULL(R11, SI),
	.syscall_clobbers	= BIT_ULL(AX) | BIT_ULL(CX) | BIT_ULL(R11),
	.args			= { DI, SI, DX, CX },
	.sp			= SP,
	.fp			= BP,
	.link			= NO_REG,
	.perf_sp		= PERF_REG_X86_SP,
	.perf_fp		= PERF_REG_X86_BP,
	.perf_ip		= PERF_REG_X86_IP,
	.call_length		= 5,
	.pushed_by_call		= 8,
	.mutex_size		= 40,
};
