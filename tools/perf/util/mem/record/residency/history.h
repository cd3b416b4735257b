/* SPDX-License-Identifier: GPL-2.0 */
/* What is kept of all the looks at one process, in room that does not grow with their number. */
#ifndef __PERF_RESIDENCY_HISTORY_H
#define __PERF_RESIDENCY_HISTORY_H

#include "util/mem/format/residency.h"

/* Start zeroed. */
struct resident_history {
	struct resident_vmas latest;
	/* The largest VMAs that have since shrunk or gone, as most do before a program exits. */
	struct resident_vmas past;
};

/* Takes the VMAs of @look, even if it fails. */
int resident_history__add(struct resident_history *history, struct resident_vmas *look);
void resident_history__exit(struct resident_history *history);

#endif /* __PERF_RESIDENCY_HISTORY_H */
