/* SPDX-License-Identifier: GPL-2.0 */
/* Random values for the decoders' tests, which seed them with srandom(). */
#ifndef TESTS_DECODE_RANDOM_H
#define TESTS_DECODE_RANDOM_H

#include <memsample/memsample.h>
#include <stdlib.h>

static inline u32 random_below(u32 limit)
{
	return random() % limit;
}

static inline bool one_in(u32 odds)
{
	return !random_below(odds);
}

static inline u64 random_u64(void)
{
	u64 value = 0;

	for (int i = 0; i < 3; i++)
		value = value << 31 ^ random();
	return value;
}

static inline void random_regs(struct memsample_regs *regs)
{
	for (int i = 0; i < MEMSAMPLE_NR_REGS; i++)
		regs->reg[i] = random_u64();
}

#endif /* TESTS_DECODE_RANDOM_H */
