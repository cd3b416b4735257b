/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEEP_TO_CPU_H
#define KEEP_TO_CPU_H

#include <err.h>
#include <sched.h>

/*
 * Moves this thread to number @index of the CPUs that it may use. Left to itself, the
 * scheduler can keep two busy threads on one CPU for longer than a test runs.
 * A thread inherits this, so start the others first.
 */
static inline void keep_to_cpu(int index)
{
	cpu_set_t allowed, one;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) <= index)
		errx(1, "%d CPUs are needed", index + 1);

	CPU_ZERO(&one);
	for (int cpu = 0; index >= 0; cpu++) {
		if (CPU_ISSET(cpu, &allowed) && !index--)
			CPU_SET(cpu, &one);
	}
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "sched_setaffinity");
}

#endif /* KEEP_TO_CPU_H */
