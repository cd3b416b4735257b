/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __LIBMEMSAMPLE_X86_H
#define __LIBMEMSAMPLE_X86_H

#include "../../../arch/x86/lib/memsample_opcodes.h"
#include "internal.h"

/**
 * struct x86_insn - an instruction's fields, wherever they were encoded
 * @decoded: its accesses
 * @opcode: with vector_bytes and wide set for every encoding
 * @immediate: sign-extended
 * @immediate_high: the rest of one of 64 bits
 * @modrm: the byte, or 0
 * @reg: the register in ModRM.reg
 * @rm: the register in ModRM.rm, or in the opcode if there is no ModRM;
 *	MEMSAMPLE_REG_NONE if the operand is in memory
 * @vvvv: the register in a VEX prefix
 * @operand_bytes: 2, 4 or 8, as the prefixes say
 * @rex: there is a REX prefix, so byte registers 4 to 7 are not AH to BH
 * @address: of an operand in memory, also for a lea
 */
struct x86_insn {
	struct memsample_insn decoded;
	struct x86_opcode opcode;
	s32 immediate;
	u32 immediate_high;
	u8 modrm;
	u8 reg;
	u8 rm;
	u8 vvvv;
	u8 operand_bytes;
	bool rex;
	struct memsample_operand address;
};

/* Returns false if the instruction is unknown. */
bool memsample_x86_parse(struct x86_insn *insn, const u8 *code, size_t size);
void memsample_x86_effects(struct memsample_effects *effects, const u8 *code, size_t size);
struct memsample_step memsample_x86_step(const u8 *code, size_t size, u64 addr);
/* Of an instruction that has accesses: how many bytes each takes. */
u16 memsample_x86_access_bytes(const struct x86_insn *insn);

static inline bool x86_is_rip_relative(u8 modrm)
{
	return (modrm & 0xc7) == 0x05;
}

static inline int x86_stack_slot(const struct x86_insn *insn)
{
	return insn->operand_bytes == 2 ? 2 : 8;
}

#endif /* __LIBMEMSAMPLE_X86_H */
