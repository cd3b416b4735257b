// SPDX-License-Identifier: GPL-2.0
/*
 * The memory access of an A64 instruction. Classes and fields are named as in
 * the encoding index of the Arm Architecture Reference Manual.
 */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/memsample_decode.h>
#include <linux/unaligned.h>

#define INSN_BYTES	4
#define REG_ZERO	31	/* where it is not the stack pointer */
#define ATOMIC		(MEMSAMPLE_MODIFY | MEMSAMPLE_LOCK)

const unsigned int memsample_insn_align = INSN_BYTES;

static u32 field(u32 word, int high, int low)
{
	return (word & GENMASK(high, low)) >> low;
}

static s64 signed_field(u32 word, int high, int low)
{
	return sign_extend64(field(word, high, low), high - low);
}

static bool is_simd(u32 word)
{
	return word & BIT(26);
}

/* For the classes that have an L bit. */
static u8 direction(u32 word)
{
	return word & BIT(22) ? MEMSAMPLE_LOAD : MEMSAMPLE_STORE;
}

static u8 register_or_zero(u32 number)
{
	return number == REG_ZERO ? MEMSAMPLE_REG_NONE : number;
}

/* An access at Rn + @disp. */
static enum memsample_skip based(struct memsample_insn *insn, u32 word, u8 op, s64 disp)
{
	memsample_insn_add(insn, op, field(word, 9, 5), disp);
	return MEMSAMPLE_EXACT;
}

/* log2 of the size of a single register's access. */
static u32 single_shift(u32 word)
{
	return is_simd(word) && (word & BIT(23)) ? 4 : field(word, 31, 30);
}

/* The size, V and opc fields mean the same in every addressing mode. */
static enum memsample_skip single(struct memsample_insn *insn, u32 word, s64 disp)
{
	u32 size = field(word, 31, 30), opc = field(word, 23, 22);

	if (opc < 2)
		return based(insn, word, direction(word), disp);
	if (is_simd(word))
		return size ? MEMSAMPLE_SKIP_UNKNOWN : based(insn, word, direction(word), disp);
	if (size == 3 && opc == 2 && field(word, 4, 3) == 3)	/* rprfm takes a range */
		return MEMSAMPLE_SKIP_HINT;
	if (size == 3 && opc == 2)
		return based(insn, word, MEMSAMPLE_LOAD | MEMSAMPLE_PREFETCH, disp);
	if (size >= 2 && opc == 3)
		return MEMSAMPLE_SKIP_UNKNOWN;
	return based(insn, word, MEMSAMPLE_LOAD, disp);		/* sign-extending */
}

static enum memsample_skip unsigned_offset(struct memsample_insn *insn, u32 word)
{
	return single(insn, word, field(word, 21, 10) << single_shift(word));
}

/* Unscaled, unprivileged, pre-indexed or post-indexed. */
static enum memsample_skip signed_offset(struct memsample_insn *insn, u32 word)
{
	bool post_index = field(word, 11, 10) == 1;

	return single(insn, word, post_index ? 0 : signed_field(word, 20, 12));
}

static enum memsample_skip register_offset(struct memsample_insn *insn, u32 word)
{
	struct memsample_operand *operand = &insn->operand[0];
	u32 option = field(word, 15, 13);
	enum memsample_skip skip;

	skip = option & 2 ? single(insn, word, 0) : MEMSAMPLE_SKIP_UNKNOWN;
	if (skip)
		return skip;

	operand->index = register_or_zero(field(word, 20, 16));
	operand->shift = word & BIT(12) ? single_shift(word) : 0;
	if (!(option & 1))
		operand->index_width = option & 4 ? MEMSAMPLE_S32 : MEMSAMPLE_U32;
	return MEMSAMPLE_EXACT;
}

static enum memsample_skip pair(struct memsample_insn *insn, u32 word)
{
	u32 opc = field(word, 31, 30), mode = field(word, 24, 23);
	bool post_index = mode == 1;
	int bytes;

	if (opc == 3 || (opc == 1 && !is_simd(word) && !mode))
		return MEMSAMPLE_SKIP_UNKNOWN;

	if (is_simd(word))
		bytes = 4 << opc;
	else if (opc == 1)
		bytes = direction(word) == MEMSAMPLE_LOAD ? 4 : 16;	/* ldpsw, stgp */
	else
		bytes = opc ? 8 : 4;
	return based(insn, word, direction(word),
		     post_index ? 0 : signed_field(word, 21, 15) * bytes);
}

static enum memsample_skip literal(struct memsample_insn *insn, u32 word)
{
	if (field(word, 31, 30) == 3)
		return is_simd(word) ? MEMSAMPLE_SKIP_UNKNOWN : MEMSAMPLE_SKIP_HINT;

	memsample_insn_add(insn, MEMSAMPLE_LOAD, MEMSAMPLE_REG_IP,
			   signed_field(word, 23, 5) * INSN_BYTES);
	return MEMSAMPLE_EXACT;
}

/* Exclusive, acquire and release, and compare and swap. */
static enum memsample_skip ordered(struct memsample_insn *insn, u32 word)
{
	bool exclusive = !(word & BIT(23)), o1 = word & BIT(21);

	if (o1 && !(exclusive && (word & BIT(31))))
		return based(insn, word, ATOMIC, 0);		/* cas, casp */
	return based(insn, word, direction(word) | (exclusive ? MEMSAMPLE_LOCK : 0), 0);
}

static enum memsample_skip atomic(struct memsample_insn *insn, u32 word)
{
	switch (field(word, 15, 12)) {
	case 0 ... 8:						/* ldadd to ldumin, swp */
		return based(insn, word, ATOMIC, 0);
	case 12:						/* ldapr */
		return based(insn, word, MEMSAMPLE_LOAD, 0);
	default:						/* 64-byte device accesses */
		return MEMSAMPLE_SKIP_FORM;
	}
}

/* ld1 to ld4 and st1 to st4, which only index afterwards. */
static enum memsample_skip structures(struct memsample_insn *insn, u32 word)
{
	if (!(word & BIT(23)) && field(word, 20, 16))
		return MEMSAMPLE_SKIP_UNKNOWN;
	return based(insn, word, direction(word), 0);
}

/* dc zva zeroes the block around the address, so it does store there. */
static enum memsample_skip zero_block(struct memsample_insn *insn, u32 word)
{
	memsample_insn_add(insn, MEMSAMPLE_STORE, register_or_zero(field(word, 4, 0)), 0);
	return MEMSAMPLE_EXACT;
}

/* The first class that matches decides. */
static const struct insn_class {
	u32 mask, value;
	enum memsample_skip (*decode)(struct memsample_insn *insn, u32 word);
	enum memsample_skip skip;
} classes[] = {
	{ 0x3b000000, 0x39000000, unsigned_offset },
	{ 0x3a000000, 0x28000000, pair },
	{ 0x3b200000, 0x38000000, signed_offset },
	{ 0x3b200c00, 0x38200800, register_offset },
	{ 0x3b000000, 0x18000000, literal },
	{ 0x3f000000, 0x08000000, ordered },
	{ 0x3f200c00, 0x38200000, atomic },
	{ 0x3f200c00, 0x19000000, signed_offset },			/* ldapur, stlur */
	{ 0xbe000000, 0x0c000000, structures },
	{ 0xffffffe0, 0xd50b7420, zero_block },
	{ 0xffffff00, 0xd50b7400, .skip = MEMSAMPLE_SKIP_FORM },	/* dc gva, dc gzva */
	{ 0xfffff800, 0xd50b7800, .skip = MEMSAMPLE_SKIP_HINT },	/* dc */
	{ 0xffffffe0, 0xd50b7520, .skip = MEMSAMPLE_SKIP_HINT },	/* ic */
	{ 0xff200400, 0xf8200400, .skip = MEMSAMPLE_SKIP_FORM },	/* ldraa, ldrab */
	{ 0xff200000, 0xd9200000, .skip = MEMSAMPLE_SKIP_FORM },	/* memory tags */
	{ 0x3b200c00, 0x19000400, .skip = MEMSAMPLE_SKIP_FORM },	/* cpy, set */
	{ 0x9e000000, 0x84000000, .skip = MEMSAMPLE_SKIP_MASKED },	/* SVE */
	{ 0xfe000000, 0xe0000000, .skip = MEMSAMPLE_SKIP_MASKED },	/* SME */
	{ 0xfe800000, 0xa0000000, .skip = MEMSAMPLE_SKIP_MASKED },	/* SME2 */
	{ 0x0a000000, 0x08000000, .skip = MEMSAMPLE_SKIP_UNKNOWN },	/* newer loads and stores */
};

static void decode_flow(struct memsample_insn *insn, u32 word)
{
	if ((word & 0x7c000000) == 0x14000000) {		/* b, bl */
		insn->flow = word & BIT(31) ? MEMSAMPLE_FLOW_CALL : MEMSAMPLE_FLOW_JUMP;
		insn->target = signed_field(word, 25, 0) * INSN_BYTES;
	} else if ((word & 0xff000000) == 0x54000000 ||		/* b.cond */
		   (word & 0x7e000000) == 0x34000000) {		/* cbz, cbnz */
		insn->flow = MEMSAMPLE_FLOW_BRANCH;
		insn->target = signed_field(word, 23, 5) * INSN_BYTES;
	} else if ((word & 0x7e000000) == 0x36000000) {		/* tbz, tbnz */
		insn->flow = MEMSAMPLE_FLOW_BRANCH;
		insn->target = signed_field(word, 18, 5) * INSN_BYTES;
	} else if ((word & 0xfe000000) == 0xd6000000) {		/* br, blr, ret */
		insn->flow = word & BIT(21) ? MEMSAMPLE_FLOW_CALL_INDIRECT : MEMSAMPLE_FLOW_END;
		if ((word & 0xfffffc1f) == 0xd65f0000)
			insn->link = register_or_zero(field(word, 9, 5));
	} else if ((word & 0xffe0001f) == 0xd4200000 || !field(word, 31, 16)) {
		insn->flow = MEMSAMPLE_FLOW_END;		/* brk, udf */
	}
}

static bool is_slow(u32 word)
{
	return (word & 0x7fe0f800) == 0x1ac00800 ||		/* udiv, sdiv */
	       (word & 0xff20fc00) == 0x1e201800 ||		/* fdiv */
	       (word & 0xbfa0fc00) == 0x2e20fc00 ||		/* on vectors */
	       (word & 0xff3ffc00) == 0x1e21c000 ||		/* fsqrt */
	       (word & 0xbfbffc00) == 0x2ea1f800 ||		/* on vectors */
	       (word & 0xffffff00) == 0xd53be000 ||		/* mrs of the counter */
	       (word & 0xffe0001f) == 0xd4000001;		/* svc */
}

enum memsample_skip memsample_decode(struct memsample_insn *insn, const u8 *code, size_t size)
{
	u32 word;

	memsample_insn_init(insn);
	if (size < INSN_BYTES)
		return MEMSAMPLE_SKIP_UNKNOWN;

	insn->length = INSN_BYTES;
	word = get_unaligned_le32(code);
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		const struct insn_class *class = &classes[i];

		if ((word & class->mask) != class->value)
			continue;
		return class->decode ? memsample_insn_finish(insn, class->decode(insn, word)) :
				       class->skip;
	}
	decode_flow(insn, word);
	insn->slow = is_slow(word);
	return MEMSAMPLE_SKIP_NO_ACCESS;
}
