/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_UNWIND_H
#define __PERF_HEAP_UNWIND_H

#include <stdint.h>

/* The registers as they will be once a call returns. */
struct frame {
	uintptr_t pc, sp, fp;
};

#define CALLERS_FRAME() ((struct frame){			\
	.pc = (uintptr_t)__builtin_return_address(0),		\
	.sp = (uintptr_t)__builtin_dwarf_cfa(),			\
	.fp = *(uintptr_t *)__builtin_frame_address(0),		\
})

/* Calls dlsym(). */
void unwind__init(void);

/* Returns how many return addresses it put in @pcs: at least one. Takes no lock. */
unsigned int unwind(const struct frame *from, uint64_t *pcs, unsigned int max);

/* Other code may come to the addresses of a library that was unloaded. */
void unwind__forget(void);

#endif /* __PERF_HEAP_UNWIND_H */
