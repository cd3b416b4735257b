/* SPDX-License-Identifier: GPL-2.0 */
/* The program's end of the channel. None of these allocates, waits or changes errno. */
#ifndef __PERF_HEAP_SEND_H
#define __PERF_HEAP_SEND_H

#include <stdbool.h>
#include <stddef.h>
#include "channel.h"
#include "unwind.h"

/* The load address of the program or library that has @address. */
void *file_of(const void *address);

/* Without this, or if perf record has gone, the others do nothing. */
void send__connect(bool own_malloc);
/* Not from within malloc(), whose caller may hold the lock of the fork handlers. */
void send__watch_forks(void);

/* Before the allocator has @block back. @kind is HEAP_MESSAGE_FREE or _RESIZING. */
void send__release(enum heap_message_kind kind, const void *block);
/* Once the allocator has given @block out. @old is realloc()'s argument, or NULL. */
void send__block(const void *block, size_t size, const void *old, const struct frame *caller);

#endif /* __PERF_HEAP_SEND_H */
