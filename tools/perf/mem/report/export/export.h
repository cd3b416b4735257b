/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem export: a sample as one flat row. */
#ifndef __PERF_MEM_EXPORT_H
#define __PERF_MEM_EXPORT_H

#include <linux/perf_event.h>
#include "mem/model/access.h"

struct mem_output;
struct mem_reader;
struct mem_structures;

#define MEM_EXPORT_CACHE	256

/* Start with the first four. The rest holds the texts of the latest row. */
struct mem_export {
	struct mem_reader *reader;
	struct mem_structures *structures;
	struct mem_output *output;
	bool json;

	u64 rows;
	char *callchain;
	size_t max_callchain;
	struct mem_source_texts {
		bool filled;
		u64 data_src;
		char level[256], snoop[64], tlb[64], blocked[16];
	} sources[MEM_EXPORT_CACHE];
};

/* A mem_access_fn, which writes a row. */
int mem_export__add(const struct mem_access *access, void *priv);
void mem_export__finish(struct mem_export *export);
void mem_export__exit(struct mem_export *export);

#endif /* __PERF_MEM_EXPORT_H */
