// SPDX-License-Identifier: GPL-2.0
/*
 * What each x86-64 opcode does with a ModRM memory operand.
 *
 * An opcode that is not listed is unknown and is never sampled. The first rule
 * that matches decides.
 *
 * To add an instruction, give it a rule in the table of its encoding and map. An
 * EVEX rule also has the operand's size, which scales a one-byte displacement.
 * Then list it in tools/lib/memsample/, in x86-effects.c and x86-sizes.c.
 */
#include <linux/bits.h>
#include <linux/kernel.h>

#include "memsample_opcodes.h"

/* An operand's use: the access in the low bits, or else the reason to skip it. */
#define SKIP_SHIFT	4
#define LOAD		MEMSAMPLE_LOAD
#define STORE		MEMSAMPLE_STORE
#define MODIFY		MEMSAMPLE_MODIFY
#define LOCKED		(MEMSAMPLE_MODIFY | MEMSAMPLE_LOCK)
#define PREFETCH	(MEMSAMPLE_LOAD | MEMSAMPLE_PREFETCH)
#define UNUSED		(MEMSAMPLE_SKIP_NO_ACCESS << SKIP_SHIFT)
#define HINT		(MEMSAMPLE_SKIP_HINT << SKIP_SHIFT)
#define VSIB		(MEMSAMPLE_SKIP_VECTOR << SKIP_SHIFT)
#define MASKED		(MEMSAMPLE_SKIP_MASKED << SKIP_SHIFT)
#define INEXACT		(MEMSAMPLE_SKIP_FORM << SKIP_SHIFT)

#define NP		BIT(X86_SIMD_NONE)
#define P66		BIT(X86_SIMD_66)
#define PF3		BIT(X86_SIMD_F3)
#define PF2		BIT(X86_SIMD_F2)
#define ANY		(NP | P66 | PF3 | PF2)

/* EVEX scales a one-byte displacement by the operand's size: bytes, or one of these. */
enum {
	FULL = 128,	/* the vector */
	HALF,
	QUARTER,
	EIGHTH,
	WIDEN,		/* half of the vector, or with W all of it */
	FLOAT,		/* a float with F3, a double with F2, or else the vector */
	DUP,		/* one double of 128 bits, or else the vector */
	DWORD_W,	/* 4 bytes, or with W 8 */
	BYTE_W,		/* 1 byte, or with W 2 */
	PAIRED,		/* the vector for an even opcode, and DWORD_W for an odd one */
	RESIZE,		/* the part of the vector that the opcode's low bits say */
};

struct rule {
	u8 first, last;
	u8 simd_prefixes;
	u8 use;
	u8 size;	/* EVEX only */
	u8 groups;	/* a bit for each ModRM.reg that matches; 0 for all */
};

#define GROUP(first, last)	.groups = GENMASK(last, first)

static const struct rule base_map[] = {
	{ 0x8a, 0x8b, ANY, LOAD },			/* mov */
	{ 0x88, 0x89, ANY, STORE },			/* mov */
	{ 0x8d, 0x8d, ANY, UNUSED },			/* lea */
	{ 0xc6, 0xc7, ANY, STORE, GROUP(0, 0) },	/* mov immediate */
	{ 0x80, 0x83, ANY, MODIFY, GROUP(0, 6) },	/* arithmetic immediate */
	{ 0x80, 0x85, ANY, LOAD },			/* cmp immediate, test */
	{ 0x00, 0x01, ANY, MODIFY },			/* add */
	{ 0x08, 0x09, ANY, MODIFY },			/* or */
	{ 0x10, 0x11, ANY, MODIFY },			/* adc */
	{ 0x18, 0x19, ANY, MODIFY },			/* sbb */
	{ 0x20, 0x21, ANY, MODIFY },			/* and */
	{ 0x28, 0x29, ANY, MODIFY },			/* sub */
	{ 0x30, 0x31, ANY, MODIFY },			/* xor */
	{ 0x02, 0x3b, ANY, LOAD },			/* those into a register, cmp */
	{ 0x63, 0x6b, ANY, LOAD },			/* movsxd, imul */
	{ 0x86, 0x87, ANY, LOCKED },			/* xchg */
	{ 0x8c, 0x8c, ANY, STORE },			/* mov from a segment */
	{ 0x8e, 0x8e, ANY, LOAD },			/* mov to a segment */
	{ 0x8f, 0x8f, ANY, STORE, GROUP(0, 0) },	/* pop */
	{ 0xc0, 0xc1, ANY, MODIFY },			/* shifts */
	{ 0xd0, 0xd3, ANY, MODIFY },
	{ 0xd9, 0xd9, ANY, STORE, .groups = 0xcc },	/* fst, fnstenv, fnstcw */
	{ 0xdb, 0xdb, ANY, STORE, .groups = 0x8e },	/* fist, fstp */
	{ 0xdd, 0xdd, ANY, STORE, .groups = 0xce },	/* fisttp, fst, fnsave, fnstsw */
	{ 0xdf, 0xdf, ANY, STORE, .groups = 0xce },	/* fist, fbstp */
	{ 0xd8, 0xdf, ANY, LOAD },			/* the rest of x87 */
	{ 0xf6, 0xf7, ANY, MODIFY, GROUP(2, 3) },	/* not, neg */
	{ 0xf6, 0xf7, ANY, LOAD },			/* test, mul, div */
	{ 0xfe, 0xff, ANY, MODIFY, GROUP(0, 1) },	/* inc, dec */
	{ 0xff, 0xff, ANY, LOAD, .groups = 0x54 },	/* call, jmp, push */
	{ 0xff, 0xff, ANY, INEXACT, .groups = 0x28 },	/* far call and jmp */
	{}
};

static const struct rule integer_0f[] = {
	{ 0xb6, 0xb7, ANY, LOAD },			/* movzx */
	{ 0xbc, 0xbf, ANY, LOAD },			/* bsf, bsr, movsx */
	{ 0x18, 0x18, ANY, PREFETCH, GROUP(0, 3) },
	{ 0x1c, 0x1c, NP, HINT, GROUP(0, 0) },		/* cldemote */
	{ 0x18, 0x1f, ANY, UNUSED },			/* nop */
	{ 0x00, 0x03, ANY, INEXACT },			/* descriptor tables */
	{ 0x0d, 0x0d, ANY, PREFETCH },			/* prefetchw */
	{ 0x40, 0x4f, ANY, LOAD },			/* cmov loads even if false */
	{ 0x90, 0x9f, ANY, STORE },			/* setcc */
	{ 0xa3, 0xa3, ANY, INEXACT },			/* bt: a register moves the address */
	{ 0xab, 0xab, ANY, INEXACT },			/* bts */
	{ 0xb3, 0xb3, ANY, INEXACT },			/* btr */
	{ 0xbb, 0xbb, ANY, INEXACT },			/* btc */
	{ 0xa4, 0xa5, ANY, MODIFY },			/* shld */
	{ 0xac, 0xad, ANY, MODIFY },			/* shrd */
	{ 0xae, 0xae, NP, STORE, GROUP(0, 0) },		/* fxsave */
	{ 0xae, 0xae, NP, LOAD, GROUP(1, 1) },		/* fxrstor */
	{ 0xae, 0xae, NP, MASKED, GROUP(4, 6) },	/* xsave, xrstor */
	{ 0xae, 0xae, NP | P66, HINT, GROUP(6, 7) },	/* clwb, clflush */
	{ 0xaf, 0xaf, ANY, LOAD },			/* imul */
	{ 0xb0, 0xb1, ANY, MODIFY },			/* cmpxchg writes even if unequal */
	{ 0xb8, 0xb8, PF3, LOAD },			/* popcnt */
	{ 0xba, 0xba, ANY, LOAD, GROUP(4, 4) },		/* bt immediate */
	{ 0xba, 0xba, ANY, MODIFY, GROUP(5, 7) },	/* bts, btr, btc immediate */
	{ 0xc0, 0xc1, ANY, MODIFY },			/* xadd */
	{ 0xc3, 0xc3, NP, STORE },			/* movnti */
	{ 0xc7, 0xc7, ANY, MODIFY, GROUP(1, 1) },	/* cmpxchg16b */
	{ 0xc7, 0xc7, NP, MASKED, GROUP(3, 5) },	/* xsavec */
	{}
};

static const struct rule integer_0f38[] = {
	{ 0xf0, 0xf1, PF2, LOAD },			/* crc32 */
	{ 0xf0, 0xf0, NP | P66, LOAD },			/* movbe */
	{ 0xf1, 0xf1, NP | P66, STORE },
	{ 0xf6, 0xf6, P66 | PF3, LOAD },		/* adcx, adox */
	{ 0xf8, 0xf8, ANY, INEXACT },			/* movdir64b, enqcmd */
	{ 0xf9, 0xf9, NP, STORE },			/* movdiri */
	{}
};

/* MMX and SSE, and their VEX forms. */
static const struct rule sse_0f[] = {
	{ 0x11, 0x11, ANY, STORE },			/* movups, movss */
	{ 0x13, 0x13, NP | P66, STORE },		/* movlps */
	{ 0x17, 0x17, NP | P66, STORE },		/* movhps */
	{ 0x10, 0x16, ANY, LOAD },
	{ 0x29, 0x29, NP | P66, STORE },		/* movaps */
	{ 0x2b, 0x2b, ANY, STORE },			/* movntps */
	{ 0x28, 0x2f, ANY, LOAD },
	{ 0x51, 0x70, ANY, LOAD },
	{ 0x74, 0x76, NP | P66, LOAD },			/* pcmpeq */
	{ 0x7c, 0x7d, P66 | PF2, LOAD },		/* hadd, hsub */
	{ 0x7e, 0x7e, PF3, LOAD },			/* movq */
	{ 0x7e, 0x7f, NP | P66 | PF3, STORE },		/* movd, movdqa, movdqu */
	{ 0xae, 0xae, NP, LOAD, GROUP(2, 2) },		/* ldmxcsr */
	{ 0xae, 0xae, NP, STORE, GROUP(3, 3) },		/* stmxcsr */
	{ 0xc2, 0xc2, ANY, LOAD },			/* cmpps */
	{ 0xc4, 0xc6, NP | P66, LOAD },			/* pinsrw, shufps */
	{ 0xd6, 0xd6, P66, STORE },			/* movq */
	{ 0xe7, 0xe7, NP | P66, STORE },		/* movntdq */
	{ 0xd0, 0xf6, ANY, LOAD },
	{ 0xf8, 0xfe, ANY, LOAD },
	{}
};

static const struct rule sse_0f38[] = {
	{ 0x00, 0x41, NP | P66, LOAD },
	{ 0xc8, 0xcf, NP | P66, LOAD },			/* SHA, GFNI */
	{ 0xdb, 0xdf, P66, LOAD },			/* AES */
	{}
};

static const struct rule sse_0f3a[] = {
	{ 0x14, 0x17, P66, STORE },			/* pextr, extractps */
	{ 0x00, 0x22, NP | P66, LOAD },
	{ 0x40, 0x4c, P66, LOAD },			/* dpps, pclmulqdq, blendv */
	{ 0x60, 0x63, P66, LOAD },			/* pcmpstr */
	{ 0xcc, 0xcf, NP | P66, LOAD },			/* SHA, GFNI */
	{ 0xdf, 0xdf, P66, LOAD },			/* aeskeygenassist */
	{}
};

static const struct rule vex_0f[] = {
	{ 0x90, 0x90, NP | P66, LOAD },			/* kmov */
	{ 0x91, 0x91, NP | P66, STORE },
	{}
};

static const struct rule vex_0f38[] = {
	{ 0x2c, 0x2f, P66, MASKED },			/* vmaskmov */
	{ 0x45, 0x47, P66, LOAD },			/* variable shifts */
	{ 0x49, 0x4b, ANY, INEXACT },			/* tiles */
	{ 0x50, 0x53, ANY, LOAD },			/* VNNI */
	{ 0x58, 0x5a, P66, LOAD },			/* vpbroadcast */
	{ 0x78, 0x79, P66, LOAD },
	{ 0x8c, 0x8e, P66, MASKED },			/* vpmaskmov */
	{ 0x90, 0x93, P66, VSIB },			/* gathers */
	{ 0x96, 0xbf, P66, LOAD },			/* FMA */
	{ 0xe0, 0xef, P66, LOCKED },			/* cmpccxadd */
	{ 0xf2, 0xf7, ANY, LOAD },			/* BMI */
	{}
};

static const struct rule vex_0f3a[] = {
	{ 0x19, 0x19, P66, STORE },			/* vextractf128 */
	{ 0x1d, 0x1d, P66, STORE },			/* vcvtps2ph */
	{ 0x38, 0x38, P66, LOAD },			/* vinserti128 */
	{ 0x39, 0x39, P66, STORE },			/* vextracti128 */
	{ 0xf0, 0xf0, PF2, LOAD },			/* rorx */
	{}
};

static const struct rule evex_0f[] = {
	{ 0x10, 0x10, ANY, LOAD, FLOAT },		/* vmovups, vmovss */
	{ 0x11, 0x11, ANY, STORE, FLOAT },
	{ 0x12, 0x12, PF2, LOAD, DUP },			/* vmovddup */
	{ 0x12, 0x16, PF3, LOAD, FULL },		/* vmovsldup, vmovshdup */
	{ 0x14, 0x15, NP | P66, LOAD, FULL },		/* vunpck */
	{ 0x13, 0x13, NP | P66, STORE, 8 },		/* vmovlps */
	{ 0x17, 0x17, NP | P66, STORE, 8 },		/* vmovhps */
	{ 0x12, 0x16, NP | P66, LOAD, 8 },
	{ 0x28, 0x28, NP | P66, LOAD, FULL },		/* vmovaps */
	{ 0x29, 0x2b, NP | P66, STORE, FULL },		/* vmovaps, vmovntps */
	{ 0x2a, 0x2a, PF3 | PF2, LOAD, DWORD_W },	/* vcvtsi2ss */
	{ 0x2c, 0x2d, PF3 | PF2, LOAD, FLOAT },		/* vcvtss2si */
	{ 0x2e, 0x2f, NP, LOAD, 4 },			/* vcomiss */
	{ 0x2e, 0x2f, P66, LOAD, 8 },			/* vcomisd */
	{ 0x5a, 0x5a, NP, LOAD, HALF },			/* vcvtps2pd */
	{ 0x5b, 0x5b, NP | P66 | PF3, LOAD, FULL },	/* vcvtdq2ps */
	{ 0x51, 0x5f, ANY, LOAD, FLOAT },		/* arithmetic */
	{ 0x6e, 0x6e, P66, LOAD, DWORD_W },		/* vmovd */
	{ 0x60, 0x76, P66 | PF3 | PF2, LOAD, FULL },	/* vmovdqu, shuffles, compares */
	{ 0x78, 0x7b, P66, LOAD, WIDEN },		/* vcvtps2qq */
	{ 0x78, 0x79, ANY, LOAD, FLOAT },		/* vcvtps2udq, vcvtss2usi */
	{ 0x7a, 0x7a, PF3, LOAD, WIDEN },		/* vcvtudq2pd */
	{ 0x7a, 0x7a, PF2, LOAD, FULL },		/* vcvtudq2ps */
	{ 0x7b, 0x7b, PF3 | PF2, LOAD, DWORD_W },	/* vcvtusi2ss */
	{ 0x7e, 0x7e, P66, STORE, DWORD_W },		/* vmovd */
	{ 0x7e, 0x7e, PF3, LOAD, DWORD_W },		/* vmovq */
	{ 0x7f, 0x7f, P66 | PF3 | PF2, STORE, FULL },	/* vmovdqu */
	{ 0xc4, 0xc4, P66, LOAD, 2 },			/* vpinsrw */
	{ 0xc2, 0xc6, ANY, LOAD, FLOAT },		/* vcmpps, vshufps */
	{ 0xd1, 0xd3, P66, LOAD, 16 },			/* shifts by a count in memory */
	{ 0xe1, 0xe2, P66, LOAD, 16 },
	{ 0xf1, 0xf3, P66, LOAD, 16 },
	{ 0xd6, 0xd6, P66, STORE, DWORD_W },		/* vmovq */
	{ 0xe6, 0xe6, PF3, LOAD, WIDEN },		/* vcvtdq2pd */
	{ 0xe6, 0xe6, PF2, LOAD, FULL },		/* vcvtpd2dq */
	{ 0xe7, 0xe7, P66, STORE, FULL },		/* vmovntdq */
	{ 0xd4, 0xf6, P66, LOAD, FULL },		/* integer arithmetic */
	{ 0xf8, 0xfe, P66, LOAD, FULL },
	{}
};

static const struct rule evex_0f38[] = {
	{ 0x10, 0x15, PF3, STORE, RESIZE },		/* vpmovus */
	{ 0x20, 0x25, PF3, STORE, RESIZE },		/* vpmovs */
	{ 0x30, 0x35, PF3, STORE, RESIZE },		/* vpmov */
	{ 0x20, 0x25, P66, LOAD, RESIZE },		/* vpmovsx */
	{ 0x30, 0x35, P66, LOAD, RESIZE },		/* vpmovzx */
	{ 0x13, 0x13, P66, LOAD, HALF },		/* vcvtph2ps */
	{ 0x18, 0x18, P66, LOAD, 4 },			/* vbroadcast */
	{ 0x19, 0x19, P66, LOAD, 8 },
	{ 0x1a, 0x1a, P66, LOAD, 16 },
	{ 0x1b, 0x1b, P66, LOAD, 32 },
	{ 0x58, 0x58, P66, LOAD, 4 },			/* vpbroadcast */
	{ 0x59, 0x59, P66, LOAD, 8 },
	{ 0x5a, 0x5a, P66, LOAD, 16 },
	{ 0x5b, 0x5b, P66, LOAD, 32 },
	{ 0x78, 0x78, P66, LOAD, 1 },
	{ 0x79, 0x79, P66, LOAD, 2 },
	{ 0x62, 0x62, P66, LOAD, BYTE_W },		/* vpexpandb */
	{ 0x63, 0x63, P66, STORE, BYTE_W },		/* vpcompressb */
	{ 0x88, 0x89, P66, LOAD, DWORD_W },		/* vexpand */
	{ 0x8a, 0x8b, P66, STORE, DWORD_W },		/* vcompress */
	{ 0x49, 0x4b, ANY, INEXACT },			/* tiles */
	{ 0x90, 0x93, P66, VSIB },			/* gathers */
	{ 0xa0, 0xa3, P66, VSIB },			/* scatters */
	{ 0xc6, 0xc7, P66, HINT },			/* their prefetches */
	{ 0x2c, 0x2d, P66, LOAD, PAIRED },		/* vscalef */
	{ 0x42, 0x43, P66, LOAD, PAIRED },		/* vgetexp */
	{ 0x4c, 0x4f, P66, LOAD, PAIRED },		/* vrcp14, vrsqrt14 */
	{ 0x98, 0x9f, P66, LOAD, PAIRED },		/* FMA */
	{ 0xa8, 0xaf, P66, LOAD, PAIRED },
	{ 0xb8, 0xbf, P66, LOAD, PAIRED },
	{ 0x26, 0x27, PF3, LOAD, FULL },		/* vptestnm */
	{ 0x52, 0x52, PF3, LOAD, FULL },		/* vdpbf16ps */
	{ 0x68, 0x72, PF3 | PF2, LOAD, FULL },		/* vp2intersect, vcvtneps2bf16 */
	{ 0x00, 0xc4, P66, LOAD, FULL },
	{ 0xcf, 0xcf, P66, LOAD, FULL },		/* GFNI */
	{ 0xdc, 0xdf, P66, LOAD, FULL },		/* AES */
	{}
};

static const struct rule evex_0f3a[] = {
	{ 0x14, 0x14, P66, STORE, 1 },			/* vpextr */
	{ 0x15, 0x15, P66, STORE, 2 },
	{ 0x16, 0x16, P66, STORE, DWORD_W },
	{ 0x17, 0x17, P66, STORE, 4 },			/* vextractps */
	{ 0x18, 0x18, P66, LOAD, 16 },			/* vinsertf, vextractf */
	{ 0x19, 0x19, P66, STORE, 16 },
	{ 0x1a, 0x1a, P66, LOAD, 32 },
	{ 0x1b, 0x1b, P66, STORE, 32 },
	{ 0x1d, 0x1d, P66, STORE, HALF },		/* vcvtps2ph */
	{ 0x20, 0x20, P66, LOAD, 1 },			/* vpinsrb */
	{ 0x21, 0x21, P66, LOAD, 4 },			/* vinsertps */
	{ 0x38, 0x38, P66, LOAD, 16 },			/* vinserti, vextracti */
	{ 0x39, 0x39, P66, STORE, 16 },
	{ 0x3a, 0x3a, P66, LOAD, 32 },
	{ 0x3b, 0x3b, P66, STORE, 32 },
	{ 0x0a, 0x0b, P66, LOAD, DWORD_W },		/* vrndscaless */
	{ 0x22, 0x22, P66, LOAD, DWORD_W },		/* vpinsrd */
	{ 0x26, 0x27, P66, LOAD, PAIRED },		/* vgetmant */
	{ 0x50, 0x51, P66, LOAD, PAIRED },		/* vrange */
	{ 0x54, 0x57, P66, LOAD, PAIRED },		/* vfixupimm, vreduce */
	{ 0x66, 0x67, P66, LOAD, PAIRED },		/* vfpclass */
	{ 0x00, 0x0f, P66, LOAD, FULL },		/* vpermq, valign, vrndscaleps */
	{ 0x1e, 0x25, P66, LOAD, FULL },		/* vpcmpd, vshuff, vpternlog */
	{ 0x3e, 0x44, P66, LOAD, FULL },		/* vpcmpb, vshufi, vpclmulqdq */
	{ 0x70, 0x73, P66, LOAD, FULL },		/* vpshld, vpshrd */
	{ 0xce, 0xcf, P66, LOAD, FULL },		/* GFNI */
	{}
};

static const struct rule *const own_tables[][X86_NR_MAPS] = {
	[X86_LEGACY] = { base_map, integer_0f, integer_0f38 },
	[X86_VEX] = { NULL, vex_0f, vex_0f38, vex_0f3a },
	[X86_EVEX] = { NULL, evex_0f, evex_0f38, evex_0f3a },
};

static const struct rule *const sse_tables[X86_NR_MAPS] = { NULL, sse_0f, sse_0f38, sse_0f3a };

static const struct rule *find_rule(const struct rule *table, const struct x86_opcode *opcode)
{
	for (const struct rule *rule = table; rule && rule->use; rule++) {
		if (opcode->byte >= rule->first && opcode->byte <= rule->last &&
		    (rule->simd_prefixes & BIT(opcode->simd_prefix)) &&
		    (!rule->groups || (rule->groups & BIT(opcode->group))))
			return rule;
	}
	return NULL;
}

static u8 evex_operand_bytes(const struct x86_opcode *opcode, u8 size)
{
	/* Between bytes, words, dwords and qwords: bw, bd, bq, wd, wq and dq. */
	static const u8 resized[] = { HALF, QUARTER, EIGHTH, HALF, QUARTER, HALF };
	u8 vector = opcode->vector_bytes;

	if (opcode->broadcast)
		size = DWORD_W;
	else if (size == PAIRED)
		size = opcode->byte & 1 ? DWORD_W : FULL;
	else if (size == RESIZE)
		size = resized[opcode->byte & 0xf];

	switch (size) {
	case FULL ... EIGHTH:
		return vector >> (size - FULL);
	case WIDEN:
		return opcode->wide ? vector : vector / 2;
	case FLOAT:
		if (opcode->simd_prefix == X86_SIMD_F3)
			return 4;
		return opcode->simd_prefix == X86_SIMD_F2 ? 8 : vector;
	case DUP:
		return vector == 16 ? 8 : vector;
	case DWORD_W:
		return opcode->wide ? 8 : 4;
	case BYTE_W:
		return opcode->wide ? 2 : 1;
	default:
		return size;
	}
}

/* Says how @opcode accesses its memory operand, and what a one-byte displacement counts. */
enum memsample_skip memsample_modrm_use(const struct x86_opcode *opcode, u8 *op, u8 *disp8_scale)
{
	const struct rule *rule = find_rule(own_tables[opcode->encoding][opcode->map], opcode);

	if (!rule && opcode->encoding != X86_EVEX)
		rule = find_rule(sse_tables[opcode->map], opcode);
	if (!rule)
		return MEMSAMPLE_SKIP_UNKNOWN;
	if (rule->use >> SKIP_SHIFT)
		return rule->use >> SKIP_SHIFT;

	*op = rule->use;
	*disp8_scale = opcode->encoding == X86_EVEX ? evex_operand_bytes(opcode, rule->size) : 1;
	return MEMSAMPLE_EXACT;
}
