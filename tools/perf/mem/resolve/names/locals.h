/* SPDX-License-Identifier: GPL-2.0 */
/* Where a function's variables are, with those of the functions inlined in it. */
#ifndef __PERF_MEM_NAMES_LOCALS_H
#define __PERF_MEM_NAMES_LOCALS_H

#include "mem/resolve/code/code.h"
#include "mem/resolve/types/types.h"

/* In place of a register: the stack pointer before the call. */
#define FRAME_START	(NO_REG + 1)

struct local {
	struct code_range range;	/* the instructions for which this holds */
	u8 reg;
	s64 offset;
	/* Either the variable is at @reg + @offset, or that sum is its value, a pointer. */
	bool in_memory;
	const struct mem_type *type;	/* of what is at the sum */
	const struct way *way;		/* to the variable */
	const struct way *elements;	/* to what it points to, if it is a slice or the like */
};

/* Adds a struct local to @locals for each place of each variable. */
void locals__list(struct mem_set *locals, Dwarf_Die *function, struct types *types,
		  const struct step_arch *arch);

#endif /* __PERF_MEM_NAMES_LOCALS_H */
