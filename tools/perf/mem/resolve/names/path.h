/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a trail as the user would: "stats[3].hits". */
#ifndef __PERF_MEM_NAMES_PATH_H
#define __PERF_MEM_NAMES_PATH_H

#include "mem/resolve/names/spot.h"
#include "mem/resolve/names/trail.h"

/* The path starts with @variable, or if that is NULL with the first type that says something. */
void path__write(struct mem_name *name, const struct trail *trail, const char *variable, u64 vaddr);

#endif /* __PERF_MEM_NAMES_PATH_H */
