/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record --heap adds to an access. These live as long as the reader. */
#ifndef __PERF_MEM_MODEL_HEAP_H
#define __PERF_MEM_MODEL_HEAP_H

#include <stdbool.h>
#include <linux/types.h>

struct mem_mapping;
struct mem_process;

#define HEAP_MAX_CALLERS	4

struct heap_site {
	u32 id;				/* dense; the same wherever the name is */
	/* "main (stats.cc:41)"; or else "make_table+0x1d", "libx.so+0x1234" or "unknown" */
	const char *name;
	const char *function, *srcline;	/* either may be NULL */
};

struct heap_origin {
	const struct heap_site *site;
	u32 nr_callers;
	const struct heap_site *callers[HEAP_MAX_CALLERS];	/* innermost first */
};

/* The calls that led to an allocation, innermost first. */
struct mem_heap_stack {
	u32 id;
	u32 nr;
	struct heap_origin origin;		/* filled in by mem_heap__origin() */
	struct mem_heap_call {
		struct mem_mapping *code;	/* NULL if unknown */
		u64 ip;				/* within the call instruction */
	} calls[];
};

/* One block of one process, from its allocation to its free. */
struct mem_heap_object {
	u32 id;				/* a block that is handed out again has another */
	u32 origin;			/* the id that it first had, before any realloc() */
	u64 start, size;		/* as asked for */
	u64 time;			/* of the allocation, or of the realloc() */
	s32 tid;			/* that allocated it */
	struct mem_process *process;
	struct mem_heap_stack *stack;	/* never NULL; realloc() keeps it */
};

struct mem_heap_totals {
	bool recorded;			/* with --heap */
	u64 named;			/* samples that were delivered with an object */
	u64 doubted;			/* those in the file whose object could be wrong */
	u64 missed;			/* allocations and frees that were not recorded */
};

#endif /* __PERF_MEM_MODEL_HEAP_H */
