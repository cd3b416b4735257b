/* SPDX-License-Identifier: GPL-2.0 */
/* The one reader of the "perf mem" reports: a recording in, accesses out. */
#ifndef __PERF_MEM_READER_H
#define __PERF_MEM_READER_H

#include "util/data.h"
#include "util/debug.h"
#include "util/mem/hist/filter.h"
#include "util/mem/options.h"
#include "util/tool.h"
#include "mem/model/totals.h"
#include "mem/read/heap.h"
#include "mem/read/residency.h"
#include "mem/read/tasks.h"
#include "mem/resolve/symbols.h"

/* What to read, and what a report needs of it. */
struct mem_input {
	struct mem_options mem;
	bool has_symfs;		/* even "/", which perf takes for none */
	bool need_paddr;	/* fail, naming --phys-data, if no event records it */
	bool all_samples;	/* also deliver samples that have no data address */
};

/* A data source in the words of "perf mem report", or NULL. Equal ones are one pointer. */
struct mem_source_words {
	const char *level, *snoop, *tlb, *blocked;
};

/* Returns 0, or a negative errno value to stop. */
typedef int (*mem_access_fn)(const struct mem_access *access, void *priv);

struct mem_reader {
	/* From a pipe, the header is complete only once the first access has come. */
	struct perf_session *session;
	struct mem_totals totals;
	struct mem_symbols symbols;
	struct mem_tasks tasks;
	struct residency residency;	/* complete only after the read */

	/* The rest is private. */
	struct perf_tool tool;
	struct perf_data data;
	struct mem_input opts;
	struct mem_filter filter;
	struct mem_heap heap;
	struct mem_set words;		/* by data source */
	mem_access_fn fn;
	void *priv;
	struct event_info *events;
	size_t max_events;
	u64 clock;
	u64 kernel_start;
	char why_filtered[MEM_FILTER_WHY_LEN];
	bool arm64, has_data_maps;
	int err;			/* ours: there is no report */
	int read_err;			/* the file's: the report is partial */
};

/* Returns NULL after saying why. */
struct mem_reader *mem_reader__new(const struct mem_input *opts);

/*
 * Calls @fn for each access, in time order. Returns 0 if there is something to
 * report, as there is for a truncated file: mem_reader__close() fails then.
 */
int mem_reader__run(struct mem_reader *reader, mem_access_fn fn, void *priv);

/*
 * Frees the reader and returns the command's status.
 * Explains an @err of -ENOMEM or -E2BIG; any other must have had its message.
 */
int mem_reader__close(struct mem_reader *reader, int err);

/* The mapping that holds the instruction of @access. Cheap enough for the callback. */
struct mem_mapping *mem_reader__code(struct mem_reader *reader, const struct mem_access *access);
/* Likewise cheap. NULL if memory runs out. */
const struct mem_source_words *mem_reader__words(struct mem_reader *reader, u64 data_src);

static inline struct mem_thread *mem_reader__thread(struct mem_reader *reader, u32 id)
{
	return reader->tasks.threads.items[id];
}

static inline struct mem_process *mem_reader__process(struct mem_reader *reader, u32 id)
{
	return reader->tasks.processes.items[id];
}

static inline struct mem_mapping *mem_reader__mapping(struct mem_reader *reader, u32 id)
{
	return reader->tasks.mappings.pool.items[id];
}

#endif /* __PERF_MEM_READER_H */
