/* SPDX-License-Identifier: GPL-2.0 */
/* Tells which registers hold the same pointer, within a run of code that has one way in. */
#ifndef __PERF_MEM_NAMES_PLACES_H
#define __PERF_MEM_NAMES_PLACES_H

#include "mem/resolve/code/code.h"

#define NR_STORED	8

struct place {
	/* The same for the same pointer: 0 for none, and for a call's result its return address. */
	u64 pointer;
	s64 offset;
};

struct places {
	struct place regs[NR_REGS];
	struct {
		struct place at, value;
	} stored[NR_STORED];
	unsigned int nr_stored;
};

void places__enter(struct places *places, u64 addr);
/* What the first operand of @insn accesses. */
struct place places__address(const struct places *places, const struct instruction *insn);
void places__execute(struct places *places, const struct instruction *insn,
		     const struct step_arch *arch);

#endif /* __PERF_MEM_NAMES_PLACES_H */
