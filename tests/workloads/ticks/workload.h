/* SPDX-License-Identifier: GPL-2.0 */
/* The programs that the ticks source is tested on. main.c lists them. */
#ifndef TESTS_TICKS_WORKLOAD_H
#define TESTS_TICKS_WORKLOAD_H

#include <stddef.h>
#include <stdnoreturn.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))

/* The calling thread's CPU time, in microseconds. */
long cpu_time(void);
/* The physical address, or 0 without the right to know it. */
unsigned long phys_of(const void *addr);
void *map(void *addr, size_t size, int prot, int flags);
void run_threads(void *(*body)(void *number), long nr);
noreturn void die(const char *what);

void store_for(long *word, long ms);

/* Each gets its two numbers from the command line. */
void run_forms(long ms, long unused);
void run_generated(long ms, long rounds);
void run_split(long ms, long threads);
void run_replaced(long ms, long rounds);
void run_sizes(long ms, long unused);
void run_gaps(long ms, long threads);
void run_short(long ms, long unused);
void run_switches(long ms, long steps);
void run_arena(long ms, long unused);
void run_large(long ms, long megabytes);
void run_prefetch(long ms, long megabytes);
void run_secret(long ms, long unused);

#endif /* TESTS_TICKS_WORKLOAD_H */
