/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loads and stores sampled on any kernel. The kernel gives timer ticks with the
 * user registers, and perf record turns them into samples before it writes them.
 * Documentation/admin-guide/perf-phys/ticks.rst has the method.
 */
#ifndef __PERF_MEM_TICKS_H
#define __PERF_MEM_TICKS_H

#include <stdbool.h>
#include <stddef.h>

/* Ticks any closer would leave the program little time. */
#define MEM_TICKS_MIN_PERIOD_NS	100000

struct evlist;
struct evsel;
struct mem_ticks;
struct mmap;
struct record_opts;

/* Returns why this machine can't, or NULL. */
const char *mem_ticks__unsupported(void);

/* Whether this user can have physical addresses. */
bool mem_ticks__has_frames(void);

/* Tries the debug traps first, if @breakpoints. */
struct mem_ticks *mem_ticks__new(bool breakpoints);
/* @evsel is a cpu-clock. It is to sample @operation, in MEM_OPERATION_* bits. */
int mem_ticks__add(struct mem_ticks *ticks, struct evsel *evsel, int operation);

/* Just before and after the events are opened. Both do nothing if @ticks is NULL. */
int mem_ticks__start(struct mem_ticks *ticks, struct evlist *evlist, struct record_opts *opts);
void mem_ticks__opened(struct mem_ticks *ticks);

/* Like perf_mmap__push(), for all ring buffers at once. @push gets whole records. */
int mem_ticks__push(struct mem_ticks *ticks, bool last, void *to,
		    int push(struct mmap *map, void *to, void *buf, size_t size));

/* Tells the user what became of the ticks, and frees @ticks. */
void mem_ticks__finish(struct mem_ticks *ticks);

#endif /* __PERF_MEM_TICKS_H */
