/* SPDX-License-Identifier: GPL-2.0 */
/* An imagined database server: its processes, their memory, and what they touch. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "recording.h"

#define NR_NODES	2
#define NODE_SIZE	(64ULL << 30)
#define MAX_CALLCHAIN	8

enum { EVENT_LOADS, EVENT_STORES };

struct workload;

/* Writes the tasks and their mappings. Release the result with free(). */
struct workload *workload_start(struct recording *rec, unsigned int nr_cpus);

/* Completes a sample whose CPU and time are set. @callchain has MAX_CALLCHAIN entries. */
void workload_sample(struct workload *work, struct sample *sample, __u64 *callchain);

/* Returns a number below @limit. Every run draws the same ones. */
__u64 workload_random(struct workload *work, __u64 limit);

#endif /* BENCH_WORKLOAD_H */
