/* SPDX-License-Identifier: GPL-2.0 */
/* The DWARF of a binary, from the file itself or from a separate one. */
#ifndef __PERF_MEM_DEBUG_FILES_H
#define __PERF_MEM_DEBUG_FILES_H

#include "util/base/set.h"

struct debuginfo;
struct dso;

void mem_debug_files__init(struct mem_set *files);
void mem_debug_files__exit(struct mem_set *files);
/* Opened once, since that may decompress all of it. NULL if there is none of @dso's build. */
struct debuginfo *mem_debug_files__get(struct mem_set *files, struct dso *dso);

#endif /* __PERF_MEM_DEBUG_FILES_H */
