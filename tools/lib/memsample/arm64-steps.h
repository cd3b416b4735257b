/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the few A64 instructions that compilers make addresses with compute.
 *
 * This is part of arm64.c, so that it can use the decoder's fields.
 */

#define OTHER	((struct memsample_step){})

/* The register whose number starts at bit @low, where 31 is zero. */
static u8 reg(u32 word, int low)
{
	return register_or_zero(field(word, low + 4, low));
}

static s64 sign(u32 word)
{
	return word & BIT(30) ? -1 : 1;
}

/* Arithmetic can write to the stack pointer unless it sets the flags. */
static u8 destination(u32 word)
{
	return word & BIT(29) ? reg(word, 0) : field(word, 4, 0);
}

static struct memsample_step address(u32 word, u64 addr)
{
	s64 distance = signed_field(word, 23, 5) * 4 + field(word, 30, 29);

	return step__sum(reg(word, 0), NO_REG, NO_REG, 0,
			 word & BIT(31) ? (addr & ~0xfffULL) + distance * 0x1000 : addr + distance);
}

/* A field that is moved up is a multiple, and one that stays in place is the number. */
static struct memsample_step bit_field(u32 word)
{
	u32 rotation = field(word, 21, 16), top = field(word, 15, 10);
	u32 shift = (word & BIT(31) ? 64 : 32) - rotation;
	struct memsample_step step = OTHER;

	if (!rotation && top == 31)
		step = step__sum(reg(word, 0), reg(word, 5), NO_REG, 0, 0);
	else if (top < rotation && shift < 32)
		step = step__sum(reg(word, 0), NO_REG, reg(word, 5), 1LL << shift, 0);
	step.narrow = true;
	return step;
}

/* Only the mask's lowest bit matters. It is one run of ones, rotated. */
static struct memsample_step mask(u32 word)
{
	u32 width = word & BIT(31) ? 64 : 32, rotation = field(word, 21, 16);
	struct memsample_step step = step__of(STEP_MASK, field(word, 4, 0), reg(word, 5), NO_REG);
	bool one_run = width == 64 ? word & BIT(22) : !(word & BIT(15));

	if (!one_run || rotation >= width || field(word, 15, 10) >= rotation)
		return OTHER;
	step.constant = 1ULL << (width - rotation);
	return step;
}

static struct memsample_step arithmetic(u32 word, u64 addr)
{
	u8 to = reg(word, 0), first = reg(word, 5), second = reg(word, 16);
	struct memsample_step step;

	if ((word & 0x1f000000) == 0x10000000)			/* adr, adrp */
		return address(word, addr);
	if ((word & 0x1f800000) == 0x11000000)			/* add, sub */
		return step__sum(destination(word), field(word, 9, 5), NO_REG, 0,
				 sign(word) * (field(word, 21, 10) << (word & BIT(22) ? 12 : 0)));
	if ((word & 0x1fe08000) == 0x0b000000)			/* the same, shifted left */
		return step__sum(to, first, second, sign(word) * (1LL << field(word, 14, 10)), 0);
	if ((word & 0x1fe00000) == 0x0b200000)			/* the same, extended */
		return step__sum(destination(word), field(word, 9, 5), second,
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
static struct memsample_step transfer(u32 word)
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

static struct memsample_step arm64_step(const u8 *code, size_t size, u64 addr)
{
	u32 word = size >= INSN_BYTES ? get_unaligned_le32(code) : 0;
	struct memsample_step step;

	if ((word & 0xffe0001f) == 0xd4000001)
		return step__of(STEP_SYSCALL, NO_REG, NO_REG, NO_REG);
	if ((word & 0x3f20fc00) == 0x38200000)			/* ldadd */
		return step__of(STEP_COUNT, NO_REG, NO_REG, NO_REG);
	if (word == 0xd503203f || word == 0xd503205f ||		/* yield, wfe */
	    word == 0xd5033fdf)					/* isb */
		return step__of(STEP_PAUSE, NO_REG, NO_REG, NO_REG);
	if ((word & 0x0a000000) == 0x08000000)
		return transfer(word);

	step = arithmetic(word, addr);
	step.narrow |= !(word & BIT(31));
	return step;
}
