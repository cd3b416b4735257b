/* SPDX-License-Identifier: GPL-2.0 */
/* Runs one instruction on this x86-64 CPU, with chosen registers. */
#ifndef TESTS_DECODE_STEP_H
#define TESTS_DECODE_STEP_H

#include <memsample/memsample.h>
#include <ucontext.h>

#define PAGE		4096
#define TRAP_DEBUG	1
#define TRAP_PAGE_FAULT	14
#define NR_GENERAL_REGS	16
/* Such registers are small enough that any sum of them is a user address. */
#define REGISTER_MASK	0xffffffffc0ULL
#define TEXT_ADDRESS	0x200000000000UL

/* Before the step, and after it or at its fault. */
extern struct memsample_regs regs;
extern mcontext_t outcome;

/* Returns where to write the instruction. */
u8 *prepare_steps(void);
/* Of @flags, only the arithmetic ones and the direction count. */
void step(u64 flags);
/* By its number in the encoding. */
u64 outcome_reg(int number);
void *map_page(u64 addr, int protection);

#endif /* TESTS_DECODE_STEP_H */
