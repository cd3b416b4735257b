/* SPDX-License-Identifier: GPL-2.0 */
/* The debug information of each binary, opened once: that may decompress all of it. */
#ifndef __PERF_MEM_DEBUG_FILES_H
#define __PERF_MEM_DEBUG_FILES_H

#include "mem/base/set.h"

struct debuginfo;
struct dso;
struct mem_reader;

void mem_debug_files__init(struct mem_set *files);
void mem_debug_files__exit(struct mem_set *files);
/* NULL if @dso has none. */
struct debuginfo *mem_debug_files__find(struct mem_set *files, struct dso *dso);

struct mem_set *mem_reader__debug_files(struct mem_reader *reader);

#endif /* __PERF_MEM_DEBUG_FILES_H */
