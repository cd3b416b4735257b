/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a user instruction does to memory, and which one a tick should sample.
 *
 * Nothing here sleeps, faults or locks, so all of it can run in an interrupt
 * or a debug trap. The same sources build in user space for the tests.
 */
#ifndef _LINUX_MEMSAMPLE_DECODE_H
#define _LINUX_MEMSAMPLE_DECODE_H

#include <linux/types.h>

struct pt_regs;

/* No instruction of any architecture is longer. */
#define MEMSAMPLE_INSN_MAX	15

/* A read-modify-write is both a load and a store. */
#define MEMSAMPLE_LOAD		0x1
#define MEMSAMPLE_STORE		0x2
#define MEMSAMPLE_LOCK		0x4
#define MEMSAMPLE_PREFETCH	0x8
#define MEMSAMPLE_MODIFY	(MEMSAMPLE_LOAD | MEMSAMPLE_STORE)

/* Why an instruction gives no address. */
enum memsample_skip {
	MEMSAMPLE_EXACT,		/* it does give one */
	MEMSAMPLE_SKIP_NO_ACCESS,	/* none, or none of the wanted kind */
	MEMSAMPLE_SKIP_HINT,		/* prefetch or cache maintenance */
	MEMSAMPLE_SKIP_VECTOR,		/* a vector register holds the addresses */
	MEMSAMPLE_SKIP_MASKED,		/* a mask decides what is touched */
	MEMSAMPLE_SKIP_FORM,		/* another access that we can't place */
	MEMSAMPLE_SKIP_UNKNOWN,		/* invalid, cut short or too new */
};

/* General registers go by their number in the encoding. These follow them. */
enum {
	MEMSAMPLE_REG_SP = 31,		/* arm64 */
	MEMSAMPLE_REG_IP,
	MEMSAMPLE_REG_FS_BASE,		/* x86 */
	MEMSAMPLE_REG_GS_BASE,		/* x86 */
	MEMSAMPLE_NR_REGS,
	MEMSAMPLE_REG_NONE = MEMSAMPLE_NR_REGS,
};

struct memsample_regs {
	u64 reg[MEMSAMPLE_NR_REGS];
};

/* Which part of a register or of a sum counts. */
enum memsample_width {
	MEMSAMPLE_U64,
	MEMSAMPLE_U32,
	MEMSAMPLE_S32,
};

/**
 * struct memsample_operand - segment + width(base + (index_width(index) << shift) + disp)
 * @disp: displacement; from the instruction's first byte if @base is the IP
 * @segment: register
 * @base: register
 * @index: register
 * @shift: log2 of the scale
 * @index_width: enum memsample_width
 * @width: enum memsample_width
 * @op: MEMSAMPLE_LOAD, MEMSAMPLE_STORE, MEMSAMPLE_LOCK and MEMSAMPLE_PREFETCH
 */
struct memsample_operand {
	s64 disp;
	u8 segment;
	u8 base;
	u8 index;
	u8 shift;
	u8 index_width;
	u8 width;
	u8 op;
};

/* Where execution goes next. */
enum memsample_flow {
	MEMSAMPLE_FLOW_NEXT,
	MEMSAMPLE_FLOW_BRANCH,		/* to the target, or to the next one */
	MEMSAMPLE_FLOW_JUMP,		/* to the target */
	MEMSAMPLE_FLOW_CALL,		/* to the target, and later to the next one */
	MEMSAMPLE_FLOW_CALL_INDIRECT,	/* anywhere, and later to the next one */
	MEMSAMPLE_FLOW_END,		/* anywhere */
};

/**
 * struct memsample_insn - a decoded instruction
 * @operand: the accesses
 * @target: of a direct branch, from the instruction's first byte
 * @nr_operands: 0 unless the instruction was decoded exactly
 * @length: in bytes; 0 if unknown
 * @flow: enum memsample_flow
 * @repeat: the register that counts repetitions, or MEMSAMPLE_REG_NONE
 * @link: the register that holds a return's target, or MEMSAMPLE_REG_NONE
 * @slow: it takes long whatever the caches hold, as a division does
 */
struct memsample_insn {
	struct memsample_operand operand[2];
	s64 target;
	u8 nr_operands;
	u8 length;
	u8 flow;
	u8 repeat;
	u8 link;
	bool slow;
};

struct memsample_access {
	u64 addr;	/* of the first byte; may be tagged, or outside user space */
	u8 op;
};

/**
 * struct memsample_picker - picks instructions for one breakpoint
 * @read: copies user code without faulting, and returns whether it could. The
 *	range never crosses a 4 KiB boundary.
 * @pending: private: the last pick, until memsample_pick_done()
 * @missed: private: picks that were not executed
 *
 * Zero it and set @read.
 */
struct memsample_picker {
	bool (*read)(struct memsample_picker *picker, void *to, u64 from, size_t size);
	u64 pending;
	struct memsample_miss {
		u64 addr;
		u8 strikes;
		u8 rest;
	} missed[32];
};

static inline void memsample_insn_init(struct memsample_insn *insn)
{
	*insn = (struct memsample_insn) {
		.repeat = MEMSAMPLE_REG_NONE,
		.link = MEMSAMPLE_REG_NONE,
	};
}

/* Adds an access at @base + @disp, for the decoder to refine. */
static inline struct memsample_operand *
memsample_insn_add(struct memsample_insn *insn, u8 op, u8 base, s64 disp)
{
	struct memsample_operand *operand = &insn->operand[insn->nr_operands++];

	*operand = (struct memsample_operand) {
		.disp = disp,
		.segment = MEMSAMPLE_REG_NONE,
		.base = base,
		.index = MEMSAMPLE_REG_NONE,
		.op = op,
	};
	return operand;
}

/*
 * A prefetch is decoded as MEMSAMPLE_SKIP_HINT, and counts no operand. But it can
 * stall on a TLB miss, so the first operand has its address, for memsample_resolve().
 */
static inline bool memsample_insn_prefetches(const struct memsample_insn *insn)
{
	return insn->operand[0].op & MEMSAMPLE_PREFETCH;
}

/* A decoder's result, once it has added the operands. */
static inline enum memsample_skip memsample_insn_finish(struct memsample_insn *insn,
							enum memsample_skip skip)
{
	if (!memsample_insn_prefetches(insn))
		return skip;
	insn->nr_operands = 0;
	return MEMSAMPLE_SKIP_HINT;
}

/* Each architecture has these. */
extern const unsigned int memsample_insn_align;
enum memsample_skip memsample_decode(struct memsample_insn *insn, const u8 *code, size_t size);
/* Takes the user registers of current. Returns false for 32-bit code. */
bool memsample_read_regs(struct memsample_regs *to, struct pt_regs *regs);

/*
 * The access that the instruction at the IP is about to make. @want is
 * MEMSAMPLE_LOAD, MEMSAMPLE_STORE or both. Where two accesses qualify, the low
 * bit of @turn chooses.
 */
enum memsample_skip memsample_resolve(const struct memsample_insn *insn,
				      const struct memsample_regs *regs, unsigned int want,
				      unsigned int turn, struct memsample_access *access);

/*
 * Chooses the instruction that stands for a tick at @regs, and stores its
 * address in @pick. If that is the IP itself, sample at once: the registers
 * are live, and a breakpoint would not fire in a resumed string instruction.
 */
enum memsample_skip memsample_pick(struct memsample_picker *picker,
				   const struct memsample_regs *regs, unsigned int want, u64 *pick);

/* The breakpoint on the last pick fired, or was taken away before the next tick. */
void memsample_pick_done(struct memsample_picker *picker);

#endif /* _LINUX_MEMSAMPLE_DECODE_H */
