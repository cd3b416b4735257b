// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include "mem/resolve/names/step.h"

enum { FP = 29, LINK, SP, PC };

#define OTHER	((struct step){})

static u32 field(u32 word, int high, int low)
{
	return (word & GENMASK(high, low)) >> low;
}

/* The register whose number starts at bit @low, where 31 is the stack pointer. */
static u8 reg_or_sp(u32 word, int low)
{
	return field(word, low + 4, low);
}

/* The same, where 31 is zero. */
static u8 reg(u32 word, int low)
{
	return reg_or_sp(word, low) == SP ? NO_REG : reg_or_sp(word, low);
}

static s64 sign(u32 word)
{
	return word & BIT(30) ? -1 : 1;
}

/* Arithmetic can write to the stack pointer unless it sets the flags. */
static u8 destination(u32 word)
{
	return word & BIT(29) ? reg(word, 0) : reg_or_sp(word, 0);
}

static struct step address(u32 word, u64 addr)
{
	s64 distance = (s64)((s32)(word << 8) >> 13) * 4 + field(word, 30, 29);

	return step__sum(reg(word, 0), NO_REG, NO_REG, 0,
			 word & BIT(31) ? (addr & ~0xfffULL) + distance * 0x1000 : addr + distance);
}

/* A field that is moved up is a multiple, and one that stays in place is the number. */
static struct step bit_field(u32 word)
{
	u32 rotation = field(word, 21, 16), top = field(word, 15, 10);
	u32 shift = (word & BIT(31) ? 64 : 32) - rotation;
	struct step step = OTHER;

	if (!rotation && top == 31)
		step = step__sum(reg(word, 0), reg(word, 5), NO_REG, 0, 0);
	else if (top < rotation && shift < 32)
		step = step__sum(reg(word, 0), NO_REG, reg(word, 5), 1LL << shift, 0);
	step.narrow = true;
	return step;
}

/* Only the mask's lowest bit matters. It is one run of ones, rotated. */
static struct step mask(u32 word)
{
	u32 width = word & BIT(31) ? 64 : 32, rotation = field(word, 21, 16);
	struct step step = step__of(STEP_MASK, reg_or_sp(word, 0), reg(word, 5), NO_REG);
	bool one_run = width == 64 ? word & BIT(22) : !(word & BIT(15));

	if (!one_run || rotation >= width || field(word, 15, 10) >= rotation)
		return OTHER;
	step.constant = 1ULL << (width - rotation);
	return step;
}

static struct step arithmetic(u32 word, u64 addr)
{
	u8 to = reg(word, 0), first = reg(word, 5), second = reg(word, 16);
	struct step step;

	if ((word & 0x1f000000) == 0x10000000)			/* adr, adrp */
		return address(word, addr);
	if ((word & 0x1f800000) == 0x11000000)			/* add, sub */
		return step__sum(destination(word), reg_or_sp(word, 5), NO_REG, 0,
				 sign(word) * (field(word, 21, 10) << (word & BIT(22) ? 12 : 0)));
	if ((word & 0x1fe08000) == 0x0b000000)			/* the same, shifted left */
		return step__sum(to, first, second, sign(word) * (1LL << field(word, 14, 10)), 0);
	if ((word & 0x1fe00000) == 0x0b200000)			/* the same, extended */
		return step__sum(destination(word), reg_or_sp(word, 5), second,
				 sign(word) * (1 << field(word, 12, 10)), 0);
	if ((word & 0x7fe0ffe0) == 0x2a0003e0)			/* mov */
		return step__sum(to, second, NO_REG, 0, 0);
	if ((word & 0x7f800000) == 0x52800000)			/* movz */
		return step__sum(to, NO_REG, NO_REG, 0,
				 (u64)field(word, 20, 5) << 16 * field(word, 22, 21));
	if ((word & 0x3f800000) == 0x13000000)			/* sbfm, ubfm */
		return bit_field(word);
	if ((word & 0x7f800000) == 0x12000000)			/* and */
		return mask(word);
	if ((word & 0x7fe00c00) == 0x1a800000)			/* csel */
		return step__of(STEP_CHOICE, to, first, second);
	if ((word & 0x7f408000) != 0x1b000000)			/* madd, smaddl, umaddl */
		return OTHER;

	step = step__of(STEP_PRODUCT, to, reg(word, 10), first);
	step.c = second;
	return step;
}

/* Of whole general registers. */
static struct step transfer(u32 word)
{
	enum step_kind kind = word & BIT(22) ? STEP_LOAD : STEP_STORE;

	if ((word & 0xfe000000) == 0xa8000000)			/* ldp, stp */
		return step__of(kind, NO_REG, reg(word, 0), reg(word, 10));
	if ((word & 0xff800000) == 0xf9000000 ||		/* ldr, str: with an offset, */
	    (word & 0xffa00000) == 0xf8000000 ||		/* an unscaled one, */
	    (word & 0xffa00c00) == 0xf8200800 ||		/* or an index */
	    (word & 0xfffffc00) == 0xc8dffc00)			/* ldar */
		return step__of(kind, NO_REG, reg(word, 0), NO_REG);
	return OTHER;
}

static void decode(struct step *step, const u8 *code, size_t size __maybe_unused, u64 addr)
{
	u32 word = get_unaligned_le32(code);

	if ((word & 0xffe0001f) == 0xd4000001) {
		*step = step__of(STEP_SYSCALL, NO_REG, NO_REG, NO_REG);
	} else if ((word & 0x0a000000) == 0x08000000) {
		*step = transfer(word);
	} else {
		*step = arithmetic(word, addr);
		step->narrow |= !(word & BIT(31));
	}
}

static u8 from_dwarf(unsigned int number)
{
	return number <= SP ? number : NO_REG;
}

const struct step_arch step_arm64 = {
	.decode			= decode,
	.from_dwarf		= from_dwarf,
	.call_clobbers		= GENMASK_ULL(18, 0) | BIT_ULL(LINK),
	.syscall_clobbers	= BIT_ULL(0),
	.args			= { 0, 1, 2, 3 },
	.sp			= SP,
	.fp			= FP,
	.link			= LINK,
	.perf_sp		= SP,
	.perf_fp		= FP,
	.perf_ip		= PC,
	.call_length		= 4,
	.mutex_size		= 48,
};
