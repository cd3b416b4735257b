// SPDX-License-Identifier: GPL-2.0
/*
 * The general registers that an A64 instruction writes, and how many bytes it
 * accesses. Each function returns the registers as a mask. An instruction that
 * is not listed may write any.
 *
 * This is part of arm64.c, so that it can use the decoder's classes and fields.
 */

#define X17	BIT_ULL(17)
#define LINK	BIT_ULL(30)

/* The register whose number starts at bit @low, where 31 is the stack pointer. */
static u64 reg_or_sp(u32 word, int low)
{
	return BIT_ULL(field(word, low + 4, low));
}

/* The same, where 31 discards the result. */
static u64 reg_or_none(u32 word, int low)
{
	return reg_or_sp(word, low) & ~BIT_ULL(REG_ZERO);
}

/* Arithmetic can write to the stack pointer unless it sets the flags. */
static u64 sum_destination(u32 word)
{
	return word & BIT(29) ? reg_or_none(word, 0) : reg_or_sp(word, 0);
}

static u64 add_immediate(struct memsample_effects *effects, u32 word)
{
	s64 amount = field(word, 21, 10) << (word & BIT(22) ? 12 : 0);
	u64 destination = sum_destination(word);

	/* A sum of 32 bits wraps around. */
	if (!(word & BIT(31)) || destination != reg_or_sp(word, 5))
		return destination;
	effects_move(effects, field(word, 4, 0), word & BIT(30) ? -amount : amount);
	return 0;
}

static u64 data_immediate(struct memsample_effects *effects, u32 word)
{
	switch (field(word, 25, 23)) {
	case 2:
		return add_immediate(effects, word);
	case 3:							/* smax; addg */
		return word & BIT(22) ? reg_or_none(word, 0) : reg_or_sp(word, 0);
	case 4:							/* ands; and, orr, eor */
		return field(word, 30, 29) == 3 ? reg_or_none(word, 0) : reg_or_sp(word, 0);
	case 7:							/* autiasppc; extr */
		return field(word, 30, 29) ? ALL_REGS : reg_or_none(word, 0);
	default:
		return reg_or_none(word, 0);
	}
}

static u64 data_register(u32 word)
{
	if ((word & 0x1f200000) == 0x0b200000)			/* add, extended */
		return sum_destination(word);
	if ((word & 0x1fe00000) == 0x1a400000)			/* ccmp */
		return 0;
	if ((word & 0x1fe00000) == 0x1a000000 && field(word, 15, 10))	/* rmif, addpt */
		return ALL_REGS;
	if ((word & 0xffe0fc00) == 0x9ac01000)			/* irg */
		return reg_or_sp(word, 0);
	if ((word & 0xffff8000) == 0xdac18000)			/* pacia171615 */
		return ALL_REGS;
	return reg_or_none(word, 0);
}

static u64 data_simd(u32 word)
{
	u32 opcode = field(word, 18, 16);

	if ((word & 0xbfe0ec00) == 0x0e002c00)			/* smov, umov */
		return reg_or_none(word, 0);
	/* Conversions to and from fixed point and integers: all but scvtf, ucvtf and one fmov. */
	if ((word & 0x5f200000) == 0x1e000000 || (word & 0x5f20fc00) == 0x1e200000)
		return opcode == 2 || opcode == 3 || opcode == 7 ? 0 : reg_or_none(word, 0);
	return 0;
}

static u64 hint(u32 word)
{
	switch (field(word, 11, 5)) {
	case 0 ... 6: case 16 ... 22:				/* nop, yield, wfe, csdb */
	case 32: case 34: case 36: case 38:			/* bti */
		return 0;
	case 8: case 10: case 12: case 14:			/* pacia1716 */
		return X17;
	case 7: case 24 ... 31:					/* xpaclri, paciasp */
		return LINK;
	default:
		return ALL_REGS;
	}
}

static u64 branch_or_system(struct memsample_effects *effects, const struct memsample_insn *insn,
			    u32 word)
{
	if (insn->flow == MEMSAMPLE_FLOW_BRANCH || insn->flow == MEMSAMPLE_FLOW_JUMP)
		return 0;
	if (insn->flow == MEMSAMPLE_FLOW_CALL || insn->flow == MEMSAMPLE_FLOW_CALL_INDIRECT)
		return LINK;
	if ((word & 0xfee00000) == 0xd6000000) {		/* br, braa */
		effects->computed_jump = true;
		return 0;
	}
	if ((word & 0xffe00000) == 0xd6400000)			/* ret, retaa */
		return 0;
	if ((word & 0xfffff01f) == 0xd503201f)
		return hint(word);
	if ((word & 0xfffff01f) == 0xd503301f ||		/* barriers */
	    (word & 0xfffff000) == 0xd50b7000 ||		/* dc, ic */
	    (word & 0xfff00000) == 0xd5100000)			/* msr */
		return 0;
	if ((word & 0xfff00000) == 0xd5300000)			/* mrs */
		return reg_or_none(word, 0);
	return ALL_REGS;
}

/* @data is the general registers that are loaded or stored. */
static u64 write_back(struct memsample_effects *effects, u32 word, u64 data, s64 by)
{
	effects_move(effects, field(word, 9, 5), by);
	/* If the base is among them, the result is unpredictable. */
	return data & reg_or_sp(word, 5);
}

static u64 single_effects(struct memsample_effects *effects, u32 word, bool load)
{
	u64 data = is_simd(word) ? 0 : reg_or_none(word, 0), written = load ? data : 0;

	effects->size[0] = 1 << single_shift(word);
	if ((word & 0x3b200400) == 0x38000400)
		written |= write_back(effects, word, data, signed_field(word, 20, 12));
	return written;
}

static u64 pair_effects(struct memsample_effects *effects, u32 word, bool load)
{
	u64 data = is_simd(word) ? 0 : reg_or_none(word, 0) | reg_or_none(word, 10);
	u32 opc = field(word, 31, 30);
	bool stgp = opc == 1 && !is_simd(word) && !load;
	int each = stgp ? 8 : 4 << (is_simd(word) ? opc : opc / 2);
	u64 written = load ? data : 0;

	effects->size[0] = 2 * each;
	if (word & BIT(23))
		written |= write_back(effects, word, data,
				      signed_field(word, 21, 15) * (stgp ? 16 : each));
	return written;
}

static u64 literal_effects(struct memsample_effects *effects, u32 word)
{
	u32 opc = field(word, 31, 30);

	effects->size[0] = 4 << (is_simd(word) ? opc : opc & 1);
	return is_simd(word) ? 0 : reg_or_none(word, 0);
}

static u64 ordered_effects(struct memsample_effects *effects, u32 word, u8 op)
{
	bool exclusive = !(word & BIT(23)), two = exclusive && (word & BIT(21));
	u64 rs = reg_or_none(word, 16);

	effects->size[0] = two ? 8 << field(word, 30, 30) : 1 << field(word, 31, 30);
	if (op == ATOMIC)					/* casp, cas */
		return two ? (rs | rs << 1) & ~BIT_ULL(REG_ZERO) : rs;
	if (op & MEMSAMPLE_LOAD)
		return reg_or_none(word, 0) | (two ? reg_or_none(word, 10) : 0);
	return exclusive ? rs : 0;				/* stxr's status */
}

static u16 structures_bytes(u32 word)
{
	static const u8 registers[16] = { 4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2 };
	u32 elements = field(word, 13, 13) * 2 + field(word, 21, 21) + 1;
	u32 scale = field(word, 15, 14);

	if (!(word & BIT(24)))					/* whole registers */
		return registers[field(word, 15, 12)] * (word & BIT(30) ? 16 : 8);
	if (scale == 3)						/* ld1r */
		return elements << field(word, 11, 10);
	return elements << (scale == 2 ? scale + field(word, 10, 10) : scale);
}

static u64 structures_effects(struct memsample_effects *effects, u32 word)
{
	effects->size[0] = structures_bytes(word);
	if (!(word & BIT(23)))
		return 0;
	if (field(word, 20, 16) != REG_ZERO)
		return reg_or_sp(word, 5);
	return write_back(effects, word, 0, effects->size[0]);
}

/* For an instruction that the decoder placed exactly, so one of classes[]. */
static u64 load_or_store(struct memsample_effects *effects, u32 word, u8 op)
{
	const struct insn_class *class = classes;

	while ((word & class->mask) != class->value)
		class++;

	if (class->decode == pair)
		return pair_effects(effects, word, op & MEMSAMPLE_LOAD);
	if (class->decode == literal)
		return literal_effects(effects, word);
	if (class->decode == ordered)
		return ordered_effects(effects, word, op);
	if (class->decode == structures)
		return structures_effects(effects, word);
	if (class->decode == unsigned_offset || class->decode == signed_offset ||
	    class->decode == register_offset || class->decode == atomic)
		return single_effects(effects, word, op & MEMSAMPLE_LOAD);
	return ALL_REGS;
}

static u64 written(struct memsample_effects *effects, const u8 *code, size_t size)
{
	struct memsample_insn insn;
	enum memsample_skip skip = memsample_decode(&insn, code, size);
	u32 word;

	if (skip == MEMSAMPLE_SKIP_UNKNOWN)
		return ALL_REGS;

	word = get_unaligned_le32(code);
	switch (field(word, 28, 25)) {
	case 0x8: case 0x9:
		return data_immediate(effects, word);
	case 0x5: case 0xd:
		return data_register(word);
	case 0x7: case 0xf:
		return data_simd(word);
	case 0xa: case 0xb:
		return branch_or_system(effects, &insn, word);
	case 0x4: case 0x6: case 0xc: case 0xe:
		if (skip)
			return skip == MEMSAMPLE_SKIP_HINT ? 0 : ALL_REGS;
		return load_or_store(effects, word, insn.operand[0].op);
	case 0x2:
		/* SVE's accesses write none. The rest has its destination here, of any kind. */
		return skip == MEMSAMPLE_SKIP_MASKED ? 0 : reg_or_sp(word, 0);
	default:
		return ALL_REGS;
	}
}

static void arm64_effects(struct memsample_effects *effects, const u8 *code, size_t size)
{
	effects_init(effects);
	effects_finish(effects, written(effects, code, size));
}
