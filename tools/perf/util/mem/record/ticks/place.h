/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_PLACE_H
#define __PERF_TICKS_PLACE_H

#include "util/mem/record/ticks/thread.h"

struct tick_place {
	struct tick_pick pick;
	bool exact;			/* or else it takes a breakpoint on the pick */
	bool is_ahead;			/* the access was yet to be made */
	struct memsample_access access;
};

/* Both return 0, or why the tick has to be skipped. */
int tick_thread__place_tick(struct tick_thread *thread, const struct memsample_arch *arch,
			    struct memsample_regs *regs, unsigned int want,
			    struct tick_place *place);
/* For the registers of a breakpoint's hit on @place->pick. */
int tick_thread__place_hit(struct tick_thread *thread, const struct memsample_arch *arch,
			   struct memsample_regs *regs, unsigned int want,
			   struct tick_place *place);

#endif /* __PERF_TICKS_PLACE_H */
