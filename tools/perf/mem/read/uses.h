/* SPDX-License-Identifier: GPL-2.0 */
/* What anonymous memory is for, told from how the loader and libc lay it out. */
#ifndef __PERF_MEM_USES_H
#define __PERF_MEM_USES_H

#include "util/base/set.h"
#include "mem/model/access.h"

/* @thread has made @new, which is not among the ranges yet, by mprotect() of @old if any. */
int mem_use__new_mapping(struct mem_thread *thread, struct mem_mapping *new,
			 const struct mem_mapping *old, struct mem_set *texts);
/* @parent has started another thread. */
void mem_use__new_thread(struct mem_thread *parent);
void mem_use__set(struct mem_mapping *mapping, enum mem_use use);

#endif /* __PERF_MEM_USES_H */
