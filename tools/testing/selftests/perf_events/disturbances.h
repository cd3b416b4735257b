/* SPDX-License-Identifier: GPL-2.0 */
/* Changes to memory, tasks and CPUs, for the stress test to sample through. */
#ifndef SELFTESTS_PERF_DISTURBANCES_H
#define SELFTESTS_PERF_DISTURBANCES_H

#include <stdbool.h>
#include <stddef.h>

struct disturbance {
	const char *name;
	/* Works on pmd_size() aligned bytes. Returns whether it had its effect. */
	bool (*run)(char *area);
};

extern const struct disturbance disturbances[];
extern const size_t disturbance_count;

#endif /* SELFTESTS_PERF_DISTURBANCES_H */
