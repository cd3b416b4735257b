/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libmemsample tells which registers an instruction changes. A step tells what
 * they become, for the few instructions that compilers make addresses with.
 */
#ifndef __PERF_MEM_NAMES_STEP_H
#define __PERF_MEM_NAMES_STEP_H

#include <stdbool.h>
#include <stddef.h>
#include <memsample/memsample.h>

#define NO_REG		MEMSAMPLE_REG_NONE
#define NR_REGS		32
/* In place of a register: what the instruction loads. */
#define FROM_MEMORY	(NO_REG + 1)
/* Of a call's arguments, only the first few are followed. */
#define NR_ARGS		4
#define RESULT_REG	0

enum step_kind {
	STEP_OTHER,
	STEP_SUM,	/* to = a + b * times + constant */
	STEP_PRODUCT,	/* to = a + b * c */
	STEP_MASK,	/* to = a & constant */
	STEP_CHOICE,	/* to = a or b */
	STEP_LOAD,	/* a, and b after it, from the instruction's operand */
	STEP_STORE,	/* likewise, to it */
	STEP_SYSCALL,
};

struct step {
	enum step_kind kind;
	u8 to, a, b, c;
	bool narrow;	/* of 32 bits, and so no pointer */
	s64 times, constant;
};

/* An architecture's steps and calling convention. Registers have libmemsample's numbers. */
struct step_arch {
	void (*decode)(struct step *step, const u8 *code, size_t size, u64 addr);
	u8 (*from_dwarf)(unsigned int reg);
	u64 call_clobbers, syscall_clobbers;
	u8 args[NR_ARGS];
	u8 sp, fp, link;
	u8 perf_sp, perf_fp, perf_ip;	/* in a sample's registers */
	u8 call_length;			/* of a direct call */
	u8 pushed_by_call;
	u8 mutex_size;			/* of glibc's pthread_mutex_t */
};

extern const struct step_arch step_x86, step_arm64;

static inline struct step step__of(enum step_kind kind, u8 to, u8 a, u8 b)
{
	return (struct step){ .kind = kind, .to = to, .a = a, .b = b, .c = NO_REG, .times = 1 };
}

static inline struct step step__sum(u8 to, u8 a, u8 b, s64 times, s64 constant)
{
	struct step step = step__of(STEP_SUM, to, a, b);

	step.times = times;
	step.constant = constant;
	return step;
}

#endif /* __PERF_MEM_NAMES_STEP_H */
