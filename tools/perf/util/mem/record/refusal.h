/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_REFUSAL_H
#define __PERF_MEM_REFUSAL_H

#include <stdbool.h>
#include <stddef.h>

struct evsel;
struct record_opts;

#define PHYS_ADDR_CURE \
	"--phys-data needs CAP_PERFMON (or root), or kernel.perf_event_paranoid at 1 or lower"

bool phys_addr__is_refused(void);

/* Whether the kernel refuses this user even the most harmless event, on the targets of @opts. */
bool mem_events__are_forbidden(const struct record_opts *opts);

/* Like evsel__open_strerror(). Returns 0 if memory sampling is not the cause. */
int evsel__mem_open_strerror(struct evsel *evsel, int err, char *msg, size_t size);

#endif /* __PERF_MEM_REFUSAL_H */
