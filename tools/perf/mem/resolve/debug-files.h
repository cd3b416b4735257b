/* SPDX-License-Identifier: GPL-2.0 */
/* The DWARF of a binary, from the file itself or from a separate one. */
#ifndef __PERF_MEM_DEBUG_FILES_H
#define __PERF_MEM_DEBUG_FILES_H

#include <stdbool.h>

struct dso;

/* NULL if there is none of @dso's build. Sets @exists if there is, even one that is no use. */
struct debuginfo *mem_debug_file__open(struct dso *dso, bool *exists);

#endif /* __PERF_MEM_DEBUG_FILES_H */
