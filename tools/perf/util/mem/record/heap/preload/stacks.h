/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_STACKS_H
#define __PERF_HEAP_STACKS_H

#include "unwind.h"

/* Returns the hash of the stack above @caller, once perf record has been told its frames. */
uint64_t stacks__identify(uint32_t image, const struct frame *caller);

/* For when the code at some addresses changes, or perf record has not been told after all. */
void stacks__forget(void);

#endif /* __PERF_HEAP_STACKS_H */
