/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem export: a sample as one flat row. */
#ifndef __PERF_MEM_EXPORT_H
#define __PERF_MEM_EXPORT_H

#include <linux/perf_event.h>
#include "access.h"

struct mem_reader;

/* The names and their order are an interface: add at the end. */
#define MEM_EXPORT_COLUMNS(X)								\
	X(host) X(event) X(source) X(time) X(wall_time) X(cpu) X(cpu_node)		\
	X(pid) X(tid) X(comm) X(mode) X(ip) X(symbol) X(dso)				\
	X(vaddr) X(paddr) X(paddr_unknown) X(page_size) X(code_page_size)		\
	X(node) X(node_kind) X(tier)							\
	X(mapping) X(mapping_kind) X(mapping_start) X(mapping_end) X(offset)		\
	X(variable) X(variable_offset) X(period) X(weight) X(weight2) X(weight3)	\
	X(data_src) X(op) X(level) X(snoop) X(tlb) X(locked) X(blocked)			\
	X(cgroup) X(transaction) X(callchain)

#define MEM_COLUMN_ID(name)	MEM_COLUMN_##name,

enum mem_column {
	MEM_EXPORT_COLUMNS(MEM_COLUMN_ID)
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
