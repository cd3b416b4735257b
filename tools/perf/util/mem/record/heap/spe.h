/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_SPE_H
#define __PERF_HEAP_SPE_H

#include "util/mem/record/heap/tracker.h"

/* heap_tracker__sample() for each access in a piece of an Arm SPE trace. */
void heap_tracker__spe(struct heap_tracker *tracker, const void *data, size_t size);

#endif /* __PERF_HEAP_SPE_H */
