/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_PROBE_H
#define __PERF_MEM_PROBE_H

#include "util/mem/record/source.h"

/* Like parse_event(), but it knows the ticks events too. */
int evlist__parse_mem_events(struct evlist *evlist, const char *list);

/* Opens and closes the events. Returns 0 or a negative errno value. */
int mem_choice__probe(const struct mem_choice *choice);

#endif /* __PERF_MEM_PROBE_H */
