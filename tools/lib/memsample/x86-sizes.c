// SPDX-License-Identifier: GPL-2.0
/*
 * How many bytes an x86-64 instruction accesses. The kernel's tables have that
 * only for EVEX, where it scales the displacement. These add the rest.
 */
#include "../../../arch/x86/lib/memsample_opcodes.c"

#include "x86.h"

#define SIZE(from, to, prefixes, bytes)	{ from, to, prefixes, MODIFY, bytes }

/* MMX, SSE and VEX. What is not listed takes the whole vector. */
static const struct rule sizes_0f[] = {
	SIZE(0x10, 0x11, ANY, FLOAT),			/* movups, movss */
	SIZE(0x12, 0x12, PF2, DUP),			/* movddup */
	SIZE(0x12, 0x13, NP | P66, 8),			/* movlps */
	SIZE(0x16, 0x17, NP | P66, 8),			/* movhps */
	SIZE(0x2a, 0x2a, NP | P66, 8),			/* cvtpi2ps */
	SIZE(0x2a, 0x2a, PF3 | PF2, DWORD_W),		/* cvtsi2ss */
	SIZE(0x2c, 0x2d, NP, 8),			/* cvtps2pi */
	SIZE(0x2b, 0x2d, ANY, FLOAT),			/* movntps, cvtss2si */
	SIZE(0x2e, 0x2f, NP, 4),			/* comiss */
	SIZE(0x2e, 0x2f, P66, 8),			/* comisd */
	SIZE(0x5a, 0x5a, NP, HALF),			/* cvtps2pd */
	SIZE(0x5b, 0x5b, ANY, FULL),			/* cvtdq2ps */
	SIZE(0x51, 0x5f, ANY, FLOAT),			/* arithmetic */
	SIZE(0x60, 0x62, NP, 4),			/* MMX punpckl */
	SIZE(0x6e, 0x6e, ANY, DWORD_W),			/* movd */
	SIZE(0x7e, 0x7e, PF3, 8),			/* movq */
	SIZE(0x7e, 0x7e, ANY, DWORD_W),			/* movd */
	SIZE(0x60, 0x7f, NP, 8),			/* MMX */
	SIZE(0xae, 0xae, ANY, 4),			/* ldmxcsr */
	SIZE(0xc2, 0xc2, ANY, FLOAT),			/* cmpps */
	SIZE(0xc4, 0xc4, ANY, 2),			/* pinsrw */
	SIZE(0xd0, 0xfe, NP, 8),			/* MMX */
	SIZE(0xd1, 0xd3, P66, 16),			/* shifts by a count in memory */
	SIZE(0xe1, 0xe2, P66, 16),
	SIZE(0xf1, 0xf3, P66, 16),
	SIZE(0xd6, 0xd6, P66, 8),			/* movq */
	SIZE(0xe6, 0xe6, PF3, HALF),			/* cvtdq2pd */
	{}
};

static const struct rule sizes_0f38[] = {
	SIZE(0x00, 0x1e, NP, 8),			/* MMX */
	SIZE(0x13, 0x13, P66, HALF),			/* vcvtph2ps */
	SIZE(0x18, 0x18, P66, 4),			/* vbroadcast */
	SIZE(0x19, 0x19, P66, 8),
	SIZE(0x1a, 0x1a, P66, 16),
	SIZE(0x20, 0x25, P66, RESIZE),			/* pmovsx */
	SIZE(0x30, 0x35, P66, RESIZE),			/* pmovzx */
	SIZE(0x58, 0x58, P66, 4),			/* vpbroadcast */
	SIZE(0x59, 0x59, P66, 8),
	SIZE(0x5a, 0x5a, P66, 16),
	SIZE(0x78, 0x78, P66, 1),
	SIZE(0x79, 0x79, P66, 2),
	SIZE(0x98, 0x9f, P66, PAIRED),			/* FMA */
	SIZE(0xa8, 0xaf, P66, PAIRED),
	SIZE(0xb1, 0xb1, P66, 2),			/* vbcstnesh2ps */
	SIZE(0xb8, 0xbf, P66, PAIRED),
	SIZE(0xe0, 0xf9, ANY, DWORD_W),			/* cmpccxadd, BMI, adcx, movdiri */
	{}
};

static const struct rule sizes_0f3a[] = {
	SIZE(0x0a, 0x0a, P66, 4),			/* roundss */
	SIZE(0x0b, 0x0b, P66, 8),			/* roundsd */
	SIZE(0x0f, 0x0f, NP, 8),			/* MMX palignr */
	SIZE(0x14, 0x14, P66, 1),			/* pextr */
	SIZE(0x15, 0x15, P66, 2),
	SIZE(0x16, 0x16, P66, DWORD_W),
	SIZE(0x17, 0x17, P66, 4),			/* extractps */
	SIZE(0x18, 0x19, P66, 16),			/* vinsertf128, vextractf128 */
	SIZE(0x1d, 0x1d, P66, HALF),			/* vcvtps2ph */
	SIZE(0x20, 0x20, P66, 1),			/* pinsrb */
	SIZE(0x21, 0x21, P66, 4),			/* insertps */
	SIZE(0x22, 0x22, P66, DWORD_W),			/* pinsrd */
	SIZE(0x38, 0x39, P66, 16),			/* vinserti128, vextracti128 */
	SIZE(0xf0, 0xf0, PF2, DWORD_W),			/* rorx */
	{}
};

static u16 vector_bytes(const struct x86_opcode *opcode)
{
	static const struct rule *const tables[] = { NULL, sizes_0f, sizes_0f38, sizes_0f3a };
	const struct rule *rule = find_rule(tables[opcode->map], opcode);

	return evex_operand_bytes(opcode, rule ? rule->size : FULL);
}

static u16 evex_bytes(const struct x86_opcode *opcode)
{
	u8 op, disp8_scale;

	/* Expand and compress scale by one element, but with no mask they take them all. */
	if (opcode->map == X86_MAP_0F38) {
		switch (opcode->byte) {
		case 0x62 ... 0x63: case 0x88 ... 0x8b:
			return opcode->vector_bytes;
		}
	}
	return memsample_modrm_use(opcode, &op, &disp8_scale) ? 0 : disp8_scale;
}

static u16 x87_bytes(const struct x86_insn *insn)
{
	enum { ENVIRONMENT = 28, STATE = 108, SAVED_BY_16_BITS = 14 };
	/* By opcode from 0xd8, and by ModRM.reg. */
	static const u8 sizes[8][8] = {
		{ 4, 4, 4, 4, 4, 4, 4, 4 },
		{ 4, 0, 4, 4, ENVIRONMENT, 2, ENVIRONMENT, 2 },
		{ 4, 4, 4, 4, 4, 4, 4, 4 },
		{ 4, 4, 4, 4, 0, 10, 0, 10 },
		{ 8, 8, 8, 8, 8, 8, 8, 8 },
		{ 8, 8, 8, 8, STATE, 0, STATE, 2 },
		{ 2, 2, 2, 2, 2, 2, 2, 2 },
		{ 2, 2, 2, 2, 10, 8, 10, 8 },
	};
	u8 bytes = sizes[insn->opcode.byte & 7][insn->opcode.group];

	return bytes >= ENVIRONMENT && insn->operand_bytes == 2 ? bytes - SAVED_BY_16_BITS : bytes;
}

/* For the pairs of opcodes of which the even one works on bytes. */
static u16 byte_or_operand(const struct x86_insn *insn)
{
	return insn->opcode.byte & 1 ? insn->operand_bytes : 1;
}

static u16 base_map_bytes(const struct x86_insn *insn)
{
	switch (insn->opcode.byte) {
	case 0x50 ... 0x5f: case 0x68: case 0x6a: case 0x8f: case 0x9c ... 0x9d:
	case 0xc2 ... 0xc3: case 0xc9: case 0xe8:
		return x86_stack_slot(insn);
	case 0xff:					/* inc, dec; call, jmp, push */
		return insn->opcode.group < 2 ? insn->operand_bytes : x86_stack_slot(insn);
	case 0x63:					/* movsxd: CPUs differ on 16 bits */
		return insn->operand_bytes == 2 ? 0 : 4;
	case 0x8c: case 0x8e:				/* segment registers */
		return 2;
	case 0xd8 ... 0xdf:
		return x87_bytes(insn);
	default:
		return byte_or_operand(insn);
	}
}

static u16 legacy_0f_bytes(const struct x86_insn *insn)
{
	switch (insn->opcode.byte) {
	case 0x90 ... 0x9f: case 0xb6: case 0xbe:	/* setcc, movzx, movsx */
		return 1;
	case 0xb7: case 0xbf:
		return 2;
	case 0xa0 ... 0xa1: case 0xa8 ... 0xa9:		/* push, pop */
		return x86_stack_slot(insn);
	case 0xb0 ... 0xb1: case 0xc0 ... 0xc1:		/* cmpxchg, xadd */
		return byte_or_operand(insn);
	case 0x40 ... 0x4f: case 0xa4 ... 0xa5: case 0xac ... 0xad: case 0xaf: case 0xb8:
	case 0xba: case 0xbc ... 0xbd: case 0xc3:
		return insn->operand_bytes;
	case 0xae:					/* fxsave, ldmxcsr */
		return insn->opcode.group < 2 ? 512 : 4;
	case 0xc7:					/* cmpxchg16b */
		return insn->opcode.wide ? 16 : 8;
	default:
		return vector_bytes(&insn->opcode);
	}
}

static u16 legacy_bytes(const struct x86_insn *insn)
{
	const struct x86_opcode *opcode = &insn->opcode;

	if (opcode->map == X86_MAP_BASE)
		return base_map_bytes(insn);
	if (opcode->map == X86_MAP_0F)
		return legacy_0f_bytes(insn);
	if (opcode->map == X86_MAP_0F38 && (opcode->byte & 0xfe) == 0xf0)	/* crc32, movbe */
		return opcode->simd_prefix == X86_SIMD_F2 ? byte_or_operand(insn) :
							    insn->operand_bytes;
	return vector_bytes(opcode);
}

static u16 vex_bytes(const struct x86_opcode *opcode)
{
	if (opcode->map == X86_MAP_0F && (opcode->byte & 0xfe) == 0x90)		/* kmov */
		return (opcode->simd_prefix ? 1 : 2) * (opcode->wide ? 4 : 1);
	return vector_bytes(opcode);
}

u16 memsample_x86_access_bytes(const struct x86_insn *insn)
{
	switch (insn->opcode.encoding) {
	case X86_LEGACY:
		return legacy_bytes(insn);
	case X86_VEX:
		return vex_bytes(&insn->opcode);
	default:
		return evex_bytes(&insn->opcode);
	}
}
