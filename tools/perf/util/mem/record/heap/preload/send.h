/* SPDX-License-Identifier: GPL-2.0 */
/* What a process tells perf record. None of these allocates, waits or changes errno. */
#ifndef __PERF_HEAP_SEND_H
#define __PERF_HEAP_SEND_H

#include "unwind.h"

#pragma GCC visibility push(hidden)

/* The functions about blocks may be called only once this has been true. */
extern bool send__is_on;

void send__connect(const char *channel, enum heap_outcome outcome);
/* Not from within malloc(), whose caller may hold the lock of the fork handlers. */
void send__watch_forks(void);
/* For good, and perf record names no block of this process from now on. */
void send__stop(enum heap_outcome why);

/* Before the allocator has @block back */
void send__free(uintptr_t block);
void send__resizing(uintptr_t block);
/* Once it has given @block out */
void send__alloc(uintptr_t block, size_t size, const struct frame *caller);
void send__resized(uintptr_t block, size_t size, uintptr_t old, const struct frame *caller);

#pragma GCC visibility pop

#endif /* __PERF_HEAP_SEND_H */
