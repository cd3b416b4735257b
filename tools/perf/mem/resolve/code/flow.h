/* SPDX-License-Identifier: GPL-2.0 */
/* Follows values through a function, along every path. */
#ifndef __PERF_MEM_NAMES_FLOW_H
#define __PERF_MEM_NAMES_FLOW_H

#include "mem/resolve/code/flow-state.h"

struct flow {
	struct code *code;
	const struct step_arch *arch;	/* if its calls differ from those of C */
	u64 entry;
	const struct code_range *ranges;
	size_t nr_ranges;
	bool leaves;			/* also follows jumps out of those */
	struct flow_typing *typing;	/* or NULL */

	u64 run;			/* where the run of code starts that is being visited */

	/* Gets each instruction with the state before it, once that is settled. */
	void (*visit)(struct flow *flow, const struct instruction *insn,
		      const struct flow_state *state);
};

/* Visits nothing if the function is too large, or memory runs out. */
void flow__run(struct flow *flow);

#endif /* __PERF_MEM_NAMES_FLOW_H */
