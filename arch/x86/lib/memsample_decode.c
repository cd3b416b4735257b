// SPDX-License-Identifier: GPL-2.0
/*
 * The memory accesses of a 64-bit x86 instruction.
 *
 * insn_decode() splits it into fields. insn_get_addr_ref() is of no use here:
 * it knows neither VEX nor EVEX, nor whether the operand is accessed at all.
 */
#include <linux/kernel.h>
#include <linux/memsample_decode.h>
#include <asm/insn.h>

#include "memsample_opcodes.h"

enum { REG_CX = 1, REG_SP = 4, REG_BP, REG_SI, REG_DI };

#define XOP_PREFIX		0x8f
#define EVEX_P0_B4		0x08	/* APX: base register 16 or above */
#define EVEX_P1_NOT_X4		0x04	/* APX: index register below 16 */
#define EVEX_P2_MASK		0x07
#define EVEX_P2_BROADCAST	0x10
#define EVEX_P2_LENGTH(p2)	(((p2) >> 5) & 3)

const unsigned int memsample_insn_align = 1;

struct fields {
	struct insn raw;
	struct x86_opcode opcode;
	u8 segment;		/* MEMSAMPLE_REG_* */
	u8 width;		/* of addresses */
	u8 base_high;		/* 8 for r8 to r15 */
	u8 index_high;
	bool operand16;
	bool repeat;
	bool lock;
	bool masked;
};

/* Returns false for combinations on which CPUs may disagree. */
static bool parse_legacy_prefixes(struct fields *f)
{
	bool flat_segment = false;

	for (int i = 0; i < f->raw.prefixes.nbytes; i++) {
		u8 prefix = f->raw.kaddr[i], value;

		switch (prefix) {
		case 0x64:
		case 0x65:
			value = prefix == 0x64 ? MEMSAMPLE_REG_FS_BASE : MEMSAMPLE_REG_GS_BASE;
			if (f->segment != MEMSAMPLE_REG_NONE && f->segment != value)
				return false;
			f->segment = value;
			break;
		case 0x66:
			f->operand16 = true;
			break;
		case 0x67:
			f->width = MEMSAMPLE_U32;
			break;
		case 0xf0:
			f->lock = true;
			break;
		case 0xf2:
		case 0xf3:
			value = prefix == 0xf2 ? X86_SIMD_F2 : X86_SIMD_F3;
			if (f->repeat && f->opcode.simd_prefix != value)
				return false;
			f->opcode.simd_prefix = value;
			f->repeat = true;
			break;
		default:
			flat_segment = true;
		}
	}
	if (f->operand16 && !f->repeat)
		f->opcode.simd_prefix = X86_SIMD_66;
	/* Assemblers pad with flat segments. Only ahead of FS or GS are they surely harmless. */
	return !flat_segment || f->segment == MEMSAMPLE_REG_NONE ||
	       f->raw.kaddr[f->raw.prefixes.nbytes - 1] == 0x64 ||
	       f->raw.kaddr[f->raw.prefixes.nbytes - 1] == 0x65;
}

/*
 * insn_decode() takes an opcode that it does not know to have no operands. It
 * also fails to know one whose SIMD prefix is not the last prefix.
 */
static bool has_sound_length(const struct fields *f)
{
	switch (f->opcode.map) {
	case X86_MAP_BASE:
		return true;
	case X86_MAP_0F3A:
		return f->raw.modrm.nbytes && f->raw.immediate.nbytes;
	case X86_MAP_0F38:
		return f->raw.modrm.nbytes;
	}

	switch (f->opcode.byte) {
	case 0x05 ... 0x0b: case 0x0e: case 0x30 ... 0x37: case 0x77: case 0x80 ... 0x8f:
	case 0xa0 ... 0xa2: case 0xa8 ... 0xaa: case 0xc8 ... 0xcf:
		return !f->raw.modrm.nbytes;
	case 0x71 ... 0x73:	/* shifts by a count */
		return f->raw.immediate.nbytes;
	case 0x20 ... 0x27:	/* mov to a control register ignores ModRM.mod */
	case 0x78:		/* extrq has two immediates */
		return false;
	default:
		return f->raw.modrm.nbytes;
	}
}

static bool parse_legacy_opcode(struct fields *f)
{
	const struct insn_field *opcode = &f->raw.opcode;
	u8 rex = f->raw.rex_prefix.bytes[0];

	/* A prefix that follows REX is taken for the opcode. Pop may be marked as XOP's. */
	if ((f->raw.attr & INAT_PFX_MASK) && opcode->bytes[0] != XOP_PREFIX)
		return false;

	f->opcode.byte = opcode->bytes[opcode->nbytes - 1];
	if (opcode->nbytes == 2)
		f->opcode.map = X86_MAP_0F;
	else if (opcode->nbytes == 3)
		f->opcode.map = opcode->bytes[1] == 0x38 ? X86_MAP_0F38 : X86_MAP_0F3A;
	f->base_high = X86_REX_B(rex) ? 8 : 0;
	f->index_high = X86_REX_X(rex) ? 8 : 0;
	if (X86_REX_W(rex))
		f->operand16 = false;

	/* XOP hides behind pop. */
	if (f->opcode.map == X86_MAP_BASE && f->opcode.byte == 0x8f && f->opcode.group)
		return false;
	return has_sound_length(f);
}

static bool parse_vex_opcode(struct fields *f)
{
	const struct insn_field *vex = &f->raw.vex_prefix;

	if (f->opcode.simd_prefix || f->lock || f->raw.rex_prefix.nbytes)
		return false;

	f->opcode.encoding = X86_VEX;
	f->opcode.map = insn_vex_m_bits(&f->raw);
	f->opcode.byte = f->raw.opcode.bytes[0];
	f->opcode.simd_prefix = insn_vex_p_bits(&f->raw);
	f->opcode.wide = insn_vex_w_bit(&f->raw);
	if (vex->nbytes > 2) {
		f->base_high = X86_VEX_B(vex->bytes[1]) ? 0 : 8;
		f->index_high = X86_VEX_X(vex->bytes[1]) ? 0 : 8;
	}
	if (insn_is_evex(&f->raw)) {
		if ((vex->bytes[1] & EVEX_P0_B4) || !(vex->bytes[2] & EVEX_P1_NOT_X4))
			return false;
		f->opcode.encoding = X86_EVEX;
		f->opcode.vector_bytes = 16 << EVEX_P2_LENGTH(vex->bytes[3]);
		f->opcode.broadcast = vex->bytes[3] & EVEX_P2_BROADCAST;
		f->masked = vex->bytes[3] & EVEX_P2_MASK;
	}
	return f->opcode.map > X86_MAP_BASE && f->opcode.map < X86_NR_MAPS;
}

static bool parse(struct fields *f, const u8 *code, size_t size)
{
	if (insn_decode(&f->raw, code, min_t(size_t, size, MAX_INSN_SIZE), INSN_MODE_64) ||
	    insn_has_emulate_prefix(&f->raw) || f->raw.rex_prefix.nbytes > 1)
		return false;

	f->opcode.group = X86_MODRM_REG(f->raw.modrm.bytes[0]);
	if (!parse_legacy_prefixes(f))
		return false;
	/* insn_decode() may take XOP for a VEX prefix. Its maps are none of ours. */
	if (f->raw.vex_prefix.bytes[0] == XOP_PREFIX)
		return false;
	return f->raw.vex_prefix.nbytes ? parse_vex_opcode(f) : parse_legacy_opcode(f);
}

/* An access that honours the segment and address-size prefixes. */
static struct memsample_operand *add_data(struct memsample_insn *insn, const struct fields *f,
					  u8 op, u8 base, s64 disp)
{
	struct memsample_operand *operand = memsample_insn_add(insn, op, base, disp);

	operand->segment = f->segment;
	operand->width = f->width;
	return operand;
}

static enum memsample_skip decode_modrm(struct memsample_insn *insn, const struct fields *f)
{
	u8 modrm = f->raw.modrm.bytes[0], sib = f->raw.sib.bytes[0];
	u8 base = f->raw.sib.nbytes ? X86_SIB_BASE(sib) : X86_MODRM_RM(modrm);
	u8 index = X86_SIB_INDEX(sib) | f->index_high;
	struct memsample_operand *operand;
	enum memsample_skip skip;
	u8 op, disp8_scale;

	skip = memsample_modrm_use(&f->opcode, &op, &disp8_scale);
	if (skip)
		return skip;
	if (f->masked)
		return MEMSAMPLE_SKIP_MASKED;
	if (f->lock && (op & MEMSAMPLE_MODIFY) != MEMSAMPLE_MODIFY)
		return MEMSAMPLE_SKIP_UNKNOWN;
	if (f->lock)
		op |= MEMSAMPLE_LOCK;

	operand = add_data(insn, f, op, base | f->base_high, f->raw.displacement.value);
	if (X86_MODRM_MOD(modrm) == 1)
		operand->disp *= disp8_scale;
	if (f->raw.sib.nbytes && index != REG_SP) {
		operand->index = index;
		operand->shift = X86_SIB_SCALE(sib);
	}
	if (X86_MODRM_MOD(modrm) == 0 && base == REG_BP) {
		operand->base = f->raw.sib.nbytes ? MEMSAMPLE_REG_NONE : MEMSAMPLE_REG_IP;
		if (operand->base == MEMSAMPLE_REG_IP)
			operand->disp += insn->length;
	}
	return MEMSAMPLE_EXACT;
}

static int stack_slot(const struct fields *f)
{
	return f->operand16 ? 2 : 8;
}

static void add_push(struct memsample_insn *insn, const struct fields *f)
{
	memsample_insn_add(insn, MEMSAMPLE_STORE, REG_SP, -stack_slot(f));
}

static void add_pop(struct memsample_insn *insn, const struct fields *f)
{
	/* The destination's address is worked out after the stack pointer has moved. */
	if (insn->nr_operands && insn->operand[0].base == REG_SP)
		insn->operand[0].disp += stack_slot(f);
	memsample_insn_add(insn, MEMSAMPLE_LOAD, REG_SP, 0);
}

/* @source and @destination say what happens at RSI and at RDI, if anything. */
static void add_string(struct memsample_insn *insn, const struct fields *f, u8 source,
		       u8 destination)
{
	if (source)
		add_data(insn, f, source, REG_SI, 0);
	if (destination)
		add_data(insn, f, destination, REG_DI, 0)->segment = MEMSAMPLE_REG_NONE;
	if (f->repeat)
		insn->repeat = REG_CX;
}

static void add_absolute(struct memsample_insn *insn, const struct fields *f, u8 op)
{
	u64 addr = (u64)f->raw.moffset2.value << 32 | (u32)f->raw.moffset1.value;

	add_data(insn, f, op, MEMSAMPLE_REG_NONE, addr);
}

/* One number for the opcodes of the first two maps, and for the members of group 0xff. */
#define OP_0F(byte)	(0x100 | (byte))
#define OP_FF(group)	(0x200 | (group))
#define OP_OTHER	0x300

static unsigned int operation(const struct x86_opcode *opcode)
{
	if (opcode->map == X86_MAP_BASE)
		return opcode->byte == 0xff ? OP_FF(opcode->group) : opcode->byte;
	/* Of the VEX instructions, only vmaskmovdqu has an implicit operand. */
	if (opcode->map == X86_MAP_0F && (opcode->encoding == X86_LEGACY || opcode->byte == 0xf7))
		return OP_0F(opcode->byte);
	return OP_OTHER;
}

static enum memsample_skip decode_implicit(struct memsample_insn *insn, const struct fields *f)
{
	switch (operation(&f->opcode)) {
	case 0x50 ... 0x57: case 0x68: case 0x6a: case 0x9c: case OP_0F(0xa0): case OP_0F(0xa8):
	case OP_FF(6):
	case 0xe8: case OP_FF(2):			/* call */
		add_push(insn, f);
		break;
	case 0x58 ... 0x5f: case 0x8f: case 0x9d: case OP_0F(0xa1): case OP_0F(0xa9):
	case 0xc2 ... 0xc3:				/* ret */
		add_pop(insn, f);
		break;
	case 0xc9:					/* leave */
		memsample_insn_add(insn, MEMSAMPLE_LOAD, REG_BP, 0);
		break;
	case 0xa0 ... 0xa1:
		add_absolute(insn, f, MEMSAMPLE_LOAD);
		break;
	case 0xa2 ... 0xa3:
		add_absolute(insn, f, MEMSAMPLE_STORE);
		break;
	case 0xa4 ... 0xa5:				/* movs */
		add_string(insn, f, MEMSAMPLE_LOAD, MEMSAMPLE_STORE);
		break;
	case 0xa6 ... 0xa7:				/* cmps */
		add_string(insn, f, MEMSAMPLE_LOAD, MEMSAMPLE_LOAD);
		break;
	case 0xaa ... 0xab:				/* stos */
		add_string(insn, f, 0, MEMSAMPLE_STORE);
		break;
	case 0xac ... 0xad:				/* lods */
		add_string(insn, f, MEMSAMPLE_LOAD, 0);
		break;
	case 0xae ... 0xaf:				/* scas */
		add_string(insn, f, 0, MEMSAMPLE_LOAD);
		break;
	case 0x6c ... 0x6f:				/* ins, outs */
	case 0xc8: case 0xd7:				/* enter, xlat */
	case 0xca ... 0xcb: case 0xcf:			/* far ret, iret */
		return MEMSAMPLE_SKIP_FORM;
	case OP_0F(0xf7):				/* maskmov */
		return MEMSAMPLE_SKIP_MASKED;
	}
	return insn->nr_operands ? MEMSAMPLE_EXACT : MEMSAMPLE_SKIP_NO_ACCESS;
}

static enum memsample_flow flow(const struct x86_opcode *opcode)
{
	switch (operation(opcode)) {
	case 0x70 ... 0x7f: case 0xe0 ... 0xe3: case OP_0F(0x80) ... OP_0F(0x8f):
		return MEMSAMPLE_FLOW_BRANCH;
	case 0xe9: case 0xeb:
		return MEMSAMPLE_FLOW_JUMP;
	case 0xe8:
		return MEMSAMPLE_FLOW_CALL;
	case OP_FF(2) ... OP_FF(3):
		return MEMSAMPLE_FLOW_CALL_INDIRECT;
	case 0xc2 ... 0xc3: case 0xca ... 0xcb: case 0xcf: case OP_FF(4) ... OP_FF(5):
	case 0xcc: case 0xf4: case OP_0F(0x0b):		/* int3, hlt, ud2 */
		return MEMSAMPLE_FLOW_END;
	default:
		return MEMSAMPLE_FLOW_NEXT;
	}
}

/* Not pause or a fence: their time does belong to the accesses around them. */
static bool is_slow(const struct fields *f)
{
	const struct x86_opcode *opcode = &f->opcode;

	if (opcode->map == X86_MAP_BASE)			/* div, idiv */
		return (opcode->byte | 1) == 0xf7 && opcode->group >= 6;
	if (opcode->map == X86_MAP_0F && (opcode->byte == 0x51 || opcode->byte == 0x5e))
		return true;					/* SIMD sqrt and div */

	switch (operation(opcode)) {
	case OP_0F(0x05): case OP_0F(0x31): case OP_0F(0xa2):	/* syscall, rdtsc, cpuid */
		return true;
	case OP_0F(0x01):					/* rdtscp */
		return f->raw.modrm.bytes[0] == 0xf9;
	case OP_0F(0xc7):					/* rdrand, rdseed */
		return f->raw.modrm.bytes[0] >= 0xf0;
	default:
		return false;
	}
}

enum memsample_skip memsample_decode(struct memsample_insn *insn, const u8 *code, size_t size)
{
	struct fields f = { .segment = MEMSAMPLE_REG_NONE };

	memsample_insn_init(insn);
	if (!parse(&f, code, size))
		return MEMSAMPLE_SKIP_UNKNOWN;

	insn->flow = flow(&f.opcode);
	/* AMD makes such a branch 16 bits wide, and Intel does not. */
	if (insn->flow != MEMSAMPLE_FLOW_NEXT && f.operand16)
		return MEMSAMPLE_SKIP_UNKNOWN;
	insn->length = f.raw.length;
	insn->slow = is_slow(&f);
	insn->target = (s64)f.raw.immediate.value + insn->length;

	if (f.raw.modrm.nbytes && X86_MODRM_MOD(f.raw.modrm.bytes[0]) != 3) {
		enum memsample_skip skip = decode_modrm(insn, &f);

		if (skip)
			return skip;
	} else if (f.lock) {
		return MEMSAMPLE_SKIP_UNKNOWN;
	}
	return memsample_insn_finish(insn, decode_implicit(insn, &f));
}
