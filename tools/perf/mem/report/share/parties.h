/* SPDX-License-Identifier: GPL-2.0 */
/* The threads of a line, and whether they were there at the same time. */
#ifndef __PERF_MEM_SHARE_PARTIES_H
#define __PERF_MEM_SHARE_PARTIES_H

#include "mem/report/share/share.h"

/* Some samples, and the places of the first and the last in the recording's order. */
struct share_span {
	u64 samples, draws;		/* the latter as a touch's */
	u32 first, last;
};

/* A party is one thread, before and after any exec; or a job that moves between threads. */
struct share_party {
	u32 id;				/* a task's; those of jobs come after all threads' */
	u64 start, end;			/* of its life */
	struct share_span all, stores;
	double cost;
};

struct share_parties {
	const struct share *share;
	struct share_party *all;
	u32 nr;
	bool of_threads;		/* set this to take no job as a party */
	u32 *by_id;			/* 1 + its index in @all, or 0 */
	struct share_span stores;	/* of all parties */
	struct share_span onlookers;	/* the samples of the parties with no store */
};

int share_parties__init(struct share_parties *parties, const struct share *share);
void share_parties__exit(struct share_parties *parties);

/* Clear, add any touches, and finish before asking. */
void share_parties__clear(struct share_parties *parties);
void share_parties__add(struct share_parties *parties, struct share_touch **touches, u32 nr);
void share_parties__finish(struct share_parties *parties);

struct share_party *share_parties__of(const struct share_parties *parties,
				      const struct share_touch *touch);

/* Whether @writer may have written while @other used the memory. */
bool share_parties__overlap(const struct share_parties *parties, const struct share_party *writer,
			    const struct share_party *other);
/* Whether that holds for no two of them. */
bool share_parties__never_overlap(const struct share_parties *parties);
/*
 * Whether @turns are far fewer than @parties would take if they ran at once.
 * They are those of a line or of an address in it. @line tells when each was there.
 */
bool share_parties__take_turns(const struct share_parties *parties,
			       const struct share_parties *line, struct share_turns turns);

#endif /* __PERF_MEM_SHARE_PARTIES_H */
