/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem export: a sample as one flat row. */
#ifndef __PERF_MEM_EXPORT_H
#define __PERF_MEM_EXPORT_H

#include <linux/perf_event.h>
#include "mem/model/access.h"

struct mem_reader;

/* Their order is an interface: add at the end. */
enum mem_column {
	MEM_COLUMN_HOST,
	MEM_COLUMN_EVENT,
	MEM_COLUMN_SOURCE,
	MEM_COLUMN_TIME,
	MEM_COLUMN_WALL_TIME,
	MEM_COLUMN_CPU,
	MEM_COLUMN_CPU_NODE,
	MEM_COLUMN_PID,
	MEM_COLUMN_TID,
	MEM_COLUMN_COMM,
	MEM_COLUMN_MODE,
	MEM_COLUMN_IP,
	MEM_COLUMN_SYMBOL,
	MEM_COLUMN_DSO,
	MEM_COLUMN_VADDR,
	MEM_COLUMN_PADDR,
	MEM_COLUMN_PADDR_UNKNOWN,
	MEM_COLUMN_PAGE_SIZE,
	MEM_COLUMN_CODE_PAGE_SIZE,
	MEM_COLUMN_NODE,
	MEM_COLUMN_NODE_KIND,
	MEM_COLUMN_TIER,
	MEM_COLUMN_MAPPING,
	MEM_COLUMN_MAPPING_KIND,
	MEM_COLUMN_MAPPING_START,
	MEM_COLUMN_MAPPING_END,
	MEM_COLUMN_OFFSET,
	MEM_COLUMN_VARIABLE,
	MEM_COLUMN_VARIABLE_OFFSET,
	MEM_COLUMN_PERIOD,
	MEM_COLUMN_WEIGHT,
	MEM_COLUMN_WEIGHT2,
	MEM_COLUMN_WEIGHT3,
	MEM_COLUMN_DATA_SRC,
	MEM_COLUMN_OP,
	MEM_COLUMN_LEVEL,
	MEM_COLUMN_SNOOP,
	MEM_COLUMN_TLB,
	MEM_COLUMN_LOCKED,
	MEM_COLUMN_BLOCKED,
	MEM_COLUMN_CGROUP,
	MEM_COLUMN_TRANSACTION,
	MEM_COLUMN_CALLCHAIN,
	MEM_COLUMN_MAPPING_LABEL,
	MEM_COLUMN_ALLOC_SITE,
	MEM_COLUMN_ALLOC_FUNCTION,
	MEM_COLUMN_ALLOC_SRCLINE,
	MEM_COLUMN_ALLOC_ID,
	MEM_COLUMN_ALLOC_SIZE,
	MEM_COLUMN_ALLOC_OFFSET,
	MEM_COLUMN_MAX
};

struct mem_value {
	enum { MEM_VALUE_NULL, MEM_VALUE_UINT, MEM_VALUE_HEX, MEM_VALUE_TEXT } type;
	union {
		u64 number;
		const char *text;
	};
};

#define MEM_EXPORT_CACHE	256

/* Start with { .reader = reader }. The rest holds the texts of the latest row. */
struct mem_export {
	struct mem_reader *reader;
	struct mem_value row[MEM_COLUMN_MAX];
	char *callchain;
	size_t max_callchain;
	struct mem_source_texts {
		bool filled;
		u64 data_src;
		char level[256], snoop[64], tlb[64], blocked[16];
	} sources[MEM_EXPORT_CACHE];
};

/* Fills export->row, which is good until the next call. */
int mem_export__fill(struct mem_export *export, const struct mem_access *access);
void mem_export__exit(struct mem_export *export);

#endif /* __PERF_MEM_EXPORT_H */
