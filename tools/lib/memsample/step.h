/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The effects tell which registers an instruction changes. A step tells what they
 * become, for the few instructions that compilers make addresses with.
 */
#ifndef __LIBMEMSAMPLE_STEP_H
#define __LIBMEMSAMPLE_STEP_H

#include <linux/memsample_decode.h>

#define NO_REG		MEMSAMPLE_REG_NONE
#define NR_REGS		32
/* In place of a register: what the instruction loads. */
#define FROM_MEMORY	(NO_REG + 1)

enum step_kind {
	STEP_OTHER,
	STEP_SUM,	/* to = a + b * times + constant */
	STEP_PRODUCT,	/* to = a + b * c */
	STEP_MASK,	/* to = a & constant */
	STEP_CHOICE,	/* to = a or b */
	STEP_LOAD,	/* a, and b after it, from the instruction's operand */
	STEP_STORE,	/* likewise, to it */
	STEP_COUNT,	/* adds to its operand in memory, or subtracts */
	STEP_PAUSE,	/* the hint that it spins */
	STEP_SYSCALL,
};

struct memsample_step {
	enum step_kind kind;
	u8 to, a, b, c;
	bool narrow;	/* of 32 bits, and so no pointer */
	s64 times, constant;
};

static inline struct memsample_step step__of(enum step_kind kind, u8 to, u8 a, u8 b)
{
	return (struct memsample_step){
		.kind = kind, .to = to, .a = a, .b = b, .c = NO_REG, .times = 1
	};
}

static inline struct memsample_step step__sum(u8 to, u8 a, u8 b, s64 times, s64 constant)
{
	struct memsample_step step = step__of(STEP_SUM, to, a, b);

	step.times = times;
	step.constant = constant;
	return step;
}

#endif /* __LIBMEMSAMPLE_STEP_H */
