// SPDX-License-Identifier: GPL-2.0
/* Every x86-64 opcode with each SIMD prefix, W bit, vector length and group member. */
#include <linux/kernel.h>
#include <string.h>

#include "encodings.h"
#include "random.h"

enum kind {
	LEGACY, VEX2_128, VEX_128, VEX_256, EVEX_128, EVEX_256, EVEX_512,
	BROADCAST_128, BROADCAST_256, BROADCAST_512, NR_KINDS
};

union choice {
	unsigned int number;
	struct {
		unsigned int group:3, wide:1, simd_prefix:2, opcode:8, map:2, kind:16;
	};
};

const char *const encodings_machine = "x86_64";
const unsigned int nr_encodings = NR_KINDS << 16;

static bool is_group(union choice c)
{
	if (c.kind == LEGACY)
		return c.map < 2;
	if (c.map == 1)
		return (c.opcode >= 0x71 && c.opcode <= 0x73) || c.opcode == 0xae;
	return c.map == 2 && (c.opcode == 0xc6 || c.opcode == 0xc7 || c.opcode == 0xf3);
}

static u8 *maybe_prefix(u8 *at, union choice c)
{
	static const u8 prefixes[] = { 0x67, 0x64, 0x65, 0x2e, 0x3e, 0x66, 0xf0 };

	/* The last two are invalid with VEX, and would cost an opcode its only turn. */
	if (one_in(6))
		*at++ = prefixes[random_below(sizeof(prefixes) - (c.kind == LEGACY ? 0 : 2))];
	return at;
}

static u8 *legacy_escape(u8 *at, union choice c)
{
	static const u8 simd_prefixes[] = { 0, 0x66, 0xf3, 0xf2 };

	if (c.simd_prefix)
		*at++ = simd_prefixes[c.simd_prefix];
	at = maybe_prefix(at, c);
	if (c.wide || one_in(2))
		*at++ = 0x40 | c.wide << 3 | random_below(8);
	if (c.map)
		*at++ = 0x0f;
	if (c.map > 1)
		*at++ = c.map == 2 ? 0x38 : 0x3a;
	return at;
}

/* An @extra register of 0 also stands for none. */
static u8 *vector_escape(u8 *at, union choice c, u8 extra)
{
	u8 extensions = random_below(8) << 5;
	u8 tail = c.wide << 7 | (extra ^ 0xf) << 3 | c.simd_prefix;

	if (c.kind == VEX2_128) {
		*at++ = 0xc5;
		*at++ = tail;
	} else if (c.kind < EVEX_128) {
		*at++ = 0xc4;
		*at++ = extensions | c.map;
		*at++ = tail | (c.kind == VEX_256) << 2;
	} else {
		*at++ = 0x62;
		*at++ = extensions | 0x10 | c.map;
		*at++ = tail | 0x04;
		*at++ = (c.kind - EVEX_128) % 3 << 5 | (c.kind >= BROADCAST_128) << 4 | 0x08 |
			one_in(16);
	}
	return at;
}

static u8 *operand(u8 *at, union choice c)
{
	/* What is special about EVEX is its one-byte displacement. */
	u8 mod = c.kind >= EVEX_128 && !one_in(8) ? 1 : random_below(one_in(4) ? 4 : 3);
	u8 base = one_in(3) ? 4 : random_below(8);

	*at++ = mod << 6 | (is_group(c) ? c.group : random_below(8)) << 3 | base;
	if (mod != 3 && base == 4) {
		*at = random();
		base = *at++ & 7;
	}
	if (mod == 1) {
		/* Far enough from 0 that a wrong scale misses the whole operand. */
		*at++ = one_in(2) ? 64 : -128;
	} else if (mod == 2 || (mod == 0 && base == 5)) {
		u32 disp = random_u64() & ~63;

		at = mempcpy(at, &disp, sizeof(disp));
	}
	return at;
}

static bool is_gap(union choice c)
{
	return (c.group && !is_group(c)) || (c.kind != LEGACY && !c.map) ||
	       (c.kind == VEX2_128 && c.map != 1);
}

static u8 *opcode(u8 *at, union choice c, u8 extra)
{
	at = maybe_prefix(at, c);
	at = c.kind == LEGACY ? legacy_escape(at, c) : vector_escape(at, c, extra);
	*at++ = c.opcode;
	return at;
}

/* This is a nop from any of its bytes, and its start serves as an immediate. */
static u8 *pad(u8 *at)
{
	static const u8 padding[] = { [0 ... ENCODING_PADDING - 2] = 0x66, 0x90 };

	return mempcpy(at, padding, sizeof(padding));
}

size_t write_encoding(u8 code[ENCODING_MAX], unsigned int number)
{
	union choice c = { number };

	return is_gap(c) ? 0 : pad(operand(opcode(code, c, 0), c)) - code;
}

size_t write_register_form(u8 code[ENCODING_MAX], unsigned int number)
{
	union choice c = { number };
	u8 *at;

	if (is_gap(c))
		return 0;
	at = opcode(code, c, one_in(2) ? 0 : random_below(16));
	*at++ = 0xc0 | (is_group(c) ? c.group : random_below(8)) << 3 | random_below(8);
	return pad(at) - code;
}
