/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_EXPORT_WRITE_H
#define __PERF_MEM_EXPORT_WRITE_H

#include "mem/report/export/export.h"

struct mem_output;

struct mem_writer {
	struct mem_export export;
	struct mem_output *output;
	bool json;
	u64 rows;
};

/* A mem_access_fn. */
int mem_writer__add(const struct mem_access *access, void *priv);
void mem_writer__finish(struct mem_writer *writer);

#endif /* __PERF_MEM_EXPORT_WRITE_H */
