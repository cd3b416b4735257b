/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_LIB_MEMSAMPLE_OPCODES_H
#define _X86_LIB_MEMSAMPLE_OPCODES_H

#include <linux/memsample_decode.h>

enum x86_encoding { X86_LEGACY, X86_VEX, X86_EVEX };
enum x86_map { X86_MAP_BASE, X86_MAP_0F, X86_MAP_0F38, X86_MAP_0F3A, X86_NR_MAPS };
enum x86_simd_prefix { X86_SIMD_NONE, X86_SIMD_66, X86_SIMD_F3, X86_SIMD_F2 };

/* The fields that tell one operation from another, wherever they were encoded. */
struct x86_opcode {
	u8 encoding;
	u8 map;
	u8 byte;
	u8 simd_prefix;
	u8 group;		/* ModRM.reg */
	u8 vector_bytes;	/* EVEX */
	bool broadcast;		/* EVEX */
	bool wide;		/* the W bit */
};

enum memsample_skip memsample_modrm_use(const struct x86_opcode *opcode, u8 *op, u8 *disp8_scale);

#endif /* _X86_LIB_MEMSAMPLE_OPCODES_H */
