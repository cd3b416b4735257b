/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_UNWIND_H
#define __PERF_HEAP_UNWIND_H

#include "channel.h"
#include "system.h"

/* The registers as they will be once a call returns. */
struct frame {
	uintptr_t pc, sp, fp;
};

#define CALLERS_FRAME() (&(struct frame){			\
	.pc = (uintptr_t)__builtin_return_address(0),		\
	.sp = (uintptr_t)__builtin_dwarf_cfa(),			\
	.fp = *(uintptr_t *)__builtin_frame_address(0),		\
})

#define MAX_STACK_READS	(2 * (HEAP_MAX_FRAMES - 1))

struct walk {
	unsigned int nr_pcs;		/* at least one */
	uint64_t *pcs;			/* the caller gives room for HEAP_MAX_FRAMES */
	/* All that the result depends on, beside the first pc: words of the stack, in order */
	unsigned int nr_reads;
	const uintptr_t *reads[MAX_STACK_READS];
	bool used_fp;			/* and the first frame pointer */
	/* Whether each of those words is sure to be there if the ones before it are the same */
	bool repeatable;
};

/* Call it from the main thread, before any library has been opened. */
void unwind__init(void);
/* Takes no lock. */
void unwind(const struct frame *from, struct walk *walk);
void unwind__forget(void);

#endif /* __PERF_HEAP_UNWIND_H */
