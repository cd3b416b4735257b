/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ARM_SPE_EVENTS_H
#define __PERF_ARM_SPE_EVENTS_H

#include <stdbool.h>
#include <linux/types.h>

struct evlist;
struct evsel;

#define ARM_SPE_NO_PAGE_SIZE "Arm SPE records carry no page size"

/* Is this an event that recorded SPE packets? It has no samples itself. */
bool evsel__is_arm_spe(struct evsel *evsel);

/* The first event that recorded SPE packets, or NULL. */
struct evsel *evlist__find_arm_spe(struct evlist *evlist);

/* Did an SPE event record physical addresses? */
bool arm_spe__has_phys_addr(struct evlist *evlist);

/* Are this event's samples made from SPE records, now or by perf inject? */
bool evsel__is_arm_spe_sample(struct evsel *evsel);

/*
 * One record makes a sample in "memory", "l1d-access", "tlb-access" and so on.
 * True for all those events but the one that covers the most accesses.
 */
bool evsel__repeats_arm_spe(struct evsel *evsel);

/*
 * The number of operations between two records of @cpu. @spe is the event to
 * assume if the file doesn't say which one ran there.
 */
u64 arm_spe__interval(struct evsel *spe, int cpu);

/* Tells the user, once, why an SPE recording shows no page sizes. */
void arm_spe__explain_page_size(struct evlist *evlist);

#endif /* __PERF_ARM_SPE_EVENTS_H */
