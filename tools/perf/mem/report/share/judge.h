/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two questions that make a verdict. Both are answered from samples that follow
 * one another in a line, by comparing what is seen with what would be expected.
 * The rate of sampling scales both alike, so it changes only the confidence.
 */
#ifndef __PERF_MEM_SHARE_JUDGE_H
#define __PERF_MEM_SHARE_JUDGE_H

#include "mem/report/share/share.h"

/* Whether @a and @b are of two workers that could have been in each other's way. */
static inline bool share_samples__are_rivals(const struct share_sample *a,
					     const struct share_sample *b,
					     const struct share *share)
{
	const struct mem_thread *x = share_sample__thread(a, share);
	const struct mem_thread *y = share_sample__thread(b, share);
	const struct mem_heap_object *p = a->access.heap, *q = b->access.heap;

	if (a->worker == b->worker || x->task == y->task ||
	    x->end <= y->start || y->end <= x->start)
		return false;
	/* The allocator gave one thread the block that another had freed. */
	return !p || !q || p->tid == q->tid || p->process != q->process || p->origin == q->origin ||
	       p->start >= q->start + q->size || q->start >= p->start + p->size;
}

/* Whether the line had to move between them. Nobody spins on what is never written. */
static inline bool share_samples__conflict(const struct share_sample *a,
					   const struct share_sample *b, const struct share *share)
{
	return (a->writes || b->writes || (a->spins && b->spins && a->first == b->first)) &&
	       share_samples__are_rivals(a, b, share);
}

/* Two samples between which a line changed hands. Start zeroed. */
struct share_conflict {
	const struct share_sample *earlier, *later;
	u32 at;				/* private */
};

bool share_line__next_conflict(const struct share_line *line, const struct share *share,
			       struct share_conflict *conflict);

/* Whether the later sample came before the worker of the earlier was due for its next. */
static inline bool share_conflict__is_close(const struct share_conflict *conflict,
					    const struct share *share)
{
	return conflict->later->time - conflict->earlier->time <=
	       (share->is_timed ? conflict->earlier->cost : NSEC_PER_MSEC);
}

/* bytes.c. @latest has a NULL for each byte of a line, and is left so. */
void share_line__count_bytes(struct share_line *line, const struct share *share,
			     const struct share_sample **latest);
/* Sets the flags of the members, and returns the verdict that the bytes alone would give. */
enum share_verdict share_finding__judge_bytes(struct share_finding *finding,
					      const struct share *share);

/* Gaps between two samples that one worker has in a line. */
struct share_gaps {
	u32 entered;			/* those that have a rival's sample */
	double expected;		/* to have one, if all used the line at once */
};

/* timing.c. Start zeroed, and add the lines of one finding. */
struct share_timing {
	u32 gaps;
	struct share_gaps brief;	/* in which about one rival's sample is due, or less */
	struct share_gaps abreast;	/* between two successive ticks, while another thread ran */
	u32 longest_run;		/* of brief gaps that were entered, one after the other */
	/* Of the conflicts between successive samples. */
	u32 conflicts, moves, close;	/* all, those of two CPUs, and those within a period */
	u32 rising;			/* those that are not close, and go to a later worker */

	u32 samples, hitm, spins, locks;
	const struct share_sample *first, *last;
};

struct share_worker;

struct share_worker *share_workers__new(const struct share *share);
void share_line__count_timing(const struct share_line *line, const struct share *share,
			      struct share_worker *workers, struct share_timing *timing);
/* How many observations show that the workers take turns: 0 if they don't seem to. */
double share_timing__turns(const struct share_timing *timing, const struct share_finding *finding,
			   const struct share *share);
bool share_timing__is_on_one_cpu(const struct share_timing *timing, bool has_turns,
				 const struct share *share);
/* The part of the time in the lines during which a rival was there too. */
double share_timing__together(const struct share_timing *timing);

#endif /* __PERF_MEM_SHARE_JUDGE_H */
