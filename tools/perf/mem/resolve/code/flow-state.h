/* SPDX-License-Identifier: GPL-2.0 */
/* The values in a function's registers and stack, and what an instruction does to them. */
#ifndef __PERF_MEM_NAMES_FLOW_STATE_H
#define __PERF_MEM_NAMES_FLOW_STATE_H

#include "mem/resolve/code/code.h"
#include "mem/resolve/code/value.h"

#define NR_SLOTS	24

struct flow_state {
	struct value regs[NR_REGS];
	/* The pointers that were last put on the stack. */
	struct flow_slot {
		enum value_base frame;
		s64 offset;
		struct value value;
	} slots[NR_SLOTS];
	int nr_slots;
	u32 last_number;	/* for value::number */
};

/* Gives values their types. */
struct flow_typing {
	/* The calls that follow are for instructions within @block. */
	void (*enter)(struct flow_typing *typing, const struct code_range *block);
	void (*before)(struct flow_typing *typing, u64 addr, struct flow_state *state);
	/* @value is loaded from @place, or stored there. */
	void (*kept)(struct flow_typing *typing, u64 addr, const struct flow_state *state,
		     const struct value *place, struct value *value);
	void (*returned)(struct flow_typing *typing, u64 function, struct value *value);
};

/* As a function begins. */
void flow_state__init(struct flow_state *state, const struct step_arch *arch);
/* Like value__merge(). */
bool flow_state__merge(struct flow_state *state, const struct flow_state *other,
		       const struct step_arch *arch, bool loop);
void flow_state__execute(struct flow_state *state, const struct instruction *insn,
			 const struct step_arch *arch, struct flow_typing *typing);
/* The address that @insn accesses, if there is just one. */
struct value flow_state__address(const struct flow_state *state, const struct instruction *insn);

#endif /* __PERF_MEM_NAMES_FLOW_STATE_H */
