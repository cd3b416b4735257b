/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's decoders and picker in user space. Every architecture's are
 * there on every host, so that a recording can be read on another machine.
 */
#ifndef __LIBMEMSAMPLE_MEMSAMPLE_H
#define __LIBMEMSAMPLE_MEMSAMPLE_H

#include "step.h"

/**
 * struct memsample_effects - what one instruction does to the registers
 * @clobbered: bit n is set if register n, as in struct memsample_regs, may get
 *	an unknown value. It may name too many, and is all ones for an unknown
 *	instruction or a system call. The IP is left to memsample_insn.flow, and
 *	a call does not include what the called function does.
 * @by: what is added to @moved, over all 64 bits
 * @moved: a register that changes by a constant and is not in @clobbered, or
 *	MEMSAMPLE_REG_NONE
 * @computed_jump: a jump, not a call or a return, whose target depends on a
 *	register. One through a fixed slot, as in a PLT on x86, is not.
 * @size: bytes accessed by each memsample_insn.operand, in one repetition of a
 *	string instruction; 0 if unknown
 */
struct memsample_effects {
	u64 clobbered;
	s64 by;
	u8 moved;
	bool computed_jump;
	u16 size[2];
};

/**
 * struct memsample_arch - one architecture's decoder and picker
 * @name: "x86_64" or "arm64"
 * @insn_align: instructions start at multiples of this
 * @perf_regs: the perf_event_attr.sample_regs_user that @read_regs needs
 * @unsampled: a bit for each register that samples lack; @read_regs gives 0
 * @read_regs: takes a sample's registers: a value for each bit of the mask,
 *	lowest first. The mask includes @perf_regs.
 * @decode: memsample_decode()
 * @effects: what the instruction at the start of the code does to registers
 * @step: what it computes, if it is at the given address
 * @pick: memsample_pick(), for a caller that learns late whether a pick ran. It
 *	leaves nothing pending.
 * @resolve: memsample_resolve()
 * @pick_ran: says that an earlier pick was executed
 * @pick_missed: says that it was not
 * @scan_targets: calls found() with each offset from the code's start, inside
 *	it or not, that a direct branch, a call, a lea or an adr in it could
 *	name. It needs no instruction boundaries, so on x86 it finds too many.
 *	It leaves out x86's branches of one-byte reach, which any byte may seem.
 */
struct memsample_arch {
	const char *name;
	unsigned int insn_align;
	u64 perf_regs;
	u64 unsampled;
	void (*read_regs)(struct memsample_regs *to, const u64 *values, u64 mask);
	enum memsample_skip (*decode)(struct memsample_insn *insn, const u8 *code, size_t size);
	void (*effects)(struct memsample_effects *effects, const u8 *code, size_t size);
	struct memsample_step (*step)(const u8 *code, size_t size, u64 addr);
	enum memsample_skip (*pick)(struct memsample_picker *picker,
				    const struct memsample_regs *regs, unsigned int want,
				    u64 *pick);
	enum memsample_skip (*resolve)(const struct memsample_insn *insn,
				       const struct memsample_regs *regs, unsigned int want,
				       unsigned int turn, struct memsample_access *access);
	void (*pick_ran)(struct memsample_picker *picker, u64 pick);
	void (*pick_missed)(struct memsample_picker *picker, u64 pick);
	void (*scan_targets)(const u8 *code, size_t size,
			     void (*found)(s64 offset, void *priv), void *priv);
};

/* Takes uname's or perf's name for a machine. Returns NULL if it has no decoder. */
const struct memsample_arch *memsample_arch_find(const char *machine);

#endif /* __LIBMEMSAMPLE_MEMSAMPLE_H */
