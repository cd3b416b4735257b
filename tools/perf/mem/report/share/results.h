/* SPDX-License-Identifier: GPL-2.0 */
/* What perf mem share finds, for a command that does more with it than print it. */
#ifndef __PERF_MEM_SHARE_RESULTS_H
#define __PERF_MEM_SHARE_RESULTS_H

#include "mem/read/reader.h"

struct share;

struct share_code {
	struct mem_mapping *code;
	u64 ip;
	double time_percent;
	u64 samples;
};

/* A finding that is mixed gives two: what the fix would relieve, and what would go on missing. */
struct share_result {
	bool is_false;			/* or else it is true sharing */
	bool is_lock;
	bool may_cost;			/* following the advice may make the program slower */
	bool few_samples;
	const char *advice;		/* NULL if there is none that can be followed */
	const char *why_no_fix;		/* for false sharing without advice; may be NULL */
	const char *kind;		/* of true sharing: "lock", "spin", "data", ...; or NULL */
	const char *where;		/* "stats (server.c:41)"; never NULL */
	double time_percent;		/* of a PMU's samples, by their latency */
	struct share_code *instructions;
	size_t nr_instructions;
};

struct share_results {
	struct share_result *all;	/* the costliest first */
	size_t nr;
	const char *too_little;		/* why the recording can't show sharing, or NULL */
};

/* Returns NULL if memory runs out. */
struct share *share__new(struct mem_reader *reader);
/* A mem_access_fn. Pass it only the accesses that have a data address. */
int share__add(const struct mem_access *access, void *share);
/* After the read. @results live as long as @share. */
int share__results(struct share *share, const struct share_results **results);
/* Before the reader is closed. */
void share__delete(struct share *share);

#endif /* __PERF_MEM_SHARE_RESULTS_H */
