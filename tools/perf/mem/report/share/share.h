/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf mem share judges data structures, not addresses. One cache line seldom has
 * enough samples for a verdict, but all the lines of an array or a type do.
 *
 *   collect.c	keeps the samples, and read/stays.h tells which are in the same page;
 *   lines.c	gathers them into the cache lines that two threads use;
 *   reuse.c	keeps apart the objects that had one line in turn;
 *   fold.c	adds the blocks that were too short-lived to be sampled twice;
 *   findings.c	joins the lines that hold the same members into a finding;
 *   bytes.c	asks of a finding: do the threads use the same bytes, or neighbours?
 *   timing.c	asks: do they do so at the same time, on different CPUs?
 *   judge.c	makes a verdict and a cost of the two answers, and rank.c an order;
 *   advice.c	says what to change, with fix.c for false sharing.
 *
 * The rest only presents that: see print.h, and results.h for perf mem advise.
 *
 * A worker is a thread, or a goroutine or fiber that moves between threads.
 * A conflict is two successive samples in a line, of two workers, with a write.
 * It is a clash if they are on the same bytes, and else a harm to the other bytes.
 */
#ifndef __PERF_MEM_SHARE_H
#define __PERF_MEM_SHARE_H

#include <math.h>
#include <stdio.h>
#include <linux/log2.h>
#include <linux/time64.h>
#include "mem/read/doubts.h"
#include "mem/read/jobs.h"
#include "mem/structures/structures.h"

/*
 * A verdict rests on few samples unless so many observations bear it out. Each is
 * about even odds if the verdict is wrong, so five leave a chance of 3%.
 */
#define SHARE_ENOUGH	5

/* What is seen less than once in so many of the times that it is expected is the exception. */
#define SHARE_SELDOM	4
/* Enough observations even of what is seldom. */
#define SHARE_PLENTY	(SHARE_ENOUGH * SHARE_SELDOM)
/* Longer than any time slice: such turns are the program's own. */
#define SHARE_LONG_TURN	(50 * NSEC_PER_MSEC)

enum share_verdict {
	SHARE_READ_ONLY	= 0,
	SHARE_TRUE	= 1,
	SHARE_FALSE	= 2,
	SHARE_MIXED	= SHARE_TRUE | SHARE_FALSE,
	SHARE_UNKNOWN,
	SHARE_HANDOFF,
	SHARE_VERDICT_MAX,
};

extern const struct share_verdict_words {
	const char *name, *text;
} share_verdicts[SHARE_VERDICT_MAX];

#define share_verdict__name(verdict)	(share_verdicts[verdict].name)
#define SHARE_WANT_UNPROVEN	BIT(SHARE_VERDICT_MAX)

#define SHARE_MAX_FOLDED	64U

struct share_sample {
	struct mem_sample access;
	u64 time;
	/* A clock that runs by the periods, so it stands still between bursts of samples. */
	u64 busy;
	float cost;
	u32 stay;
	u32 worker;			/* during the read, its job */
	u32 cpu : 12;			/* or its thread, if that was not recorded */
	u32 folded_to : 7;		/* see fold.c: 1 + its offset in its block, or 0 */
	u32 skipped : 6;		/* in a copy for a further line: the bytes before it */
	u32 own : 1;			/* private, and written since the last fork() */
	u32 is_late : 1;		/* a breakpoint took it, whenever the recorder got to run */
	u32 is_repeat : 1;		/* and the one before it too: they count as one */
	u32 in_line : 1;

	/* The rest is set once it is in a line. */
	u32 writes : 1;			/* a store, or the code shows that one comes with it */
	u32 in_lock : 1;
	u32 spins : 1;
	u32 copies : 1;			/* the code keeps the value that it loads */
	u16 first, past;		/* the bytes of the line that it stands for */
	u32 member;			/* in share::members; at first, its field */
};

struct share_line {
	u64 paddr;			/* the latest; 0 if unknown */
	u64 samples;			/* that begin in it */
	float cost;
	u32 first, nr;			/* in share::in_order, by time */
	u32 finding, next;		/* the finding's next line, or MEM_NONE */
	u8 verdict, doubt;
	u8 class;			/* see rank.c */
	bool is_written;
	bool is_folded;			/* it stands for many blocks: see fold.c */
	bool is_named;			/* false if it is too little used to be worth that */
	bool has_conflict;		/* see share_samples__conflict() */
};

/* One member of a finding's structure, in all its lines. bytes.c counts these. */
struct share_member {
	struct share_member_key {
		u64 what;
		u32 finding, field;
	} key;
	const struct share_sample *example;	/* an atomic, or else a write, if any */
	double cost;
	u64 users, writers;		/* a bit for each worker, modulo 64 */
	u32 samples, writes, spins, copies;

	/* Those seen, those of two writes, and those expected if all used it alike. */
	u32 clashes, write_clashes;
	float expected;
	/* Those that it suffers: all, those to a write, and those within a period. */
	u32 harms, write_harms, close_harms;
	/* The commonest kind of those, by a majority vote. */
	const struct share_sample *harmed, *harmer;
	u32 votes;

	bool is_shared;			/* a worker writes bytes of it that another uses */
	bool is_handed_over;		/* the same, even if that has few of its samples */
	bool is_contested;		/* several workers write the same bytes */
	bool is_victim;			/* it would gain from a line of its own */
};

/* The lines of one structure that hold the same members. They have one verdict. */
struct share_finding {
	u64 samples;
	double cost, false_cost;
	u32 line, nr_lines;		/* once ranked, the costliest line is the first */
	u32 first_member, nr_members;
	float support;			/* observations that bear the verdict out */
	u8 verdict;
	bool on_one_cpu;		/* so nothing moved, and it cost nothing */
};

#define SHARE_IN_PROVEN		BIT(0)
#define SHARE_IN_UNPROVEN	BIT(1)

struct share_pair {
	struct mem_process *a, *b;
	u64 samples;			/* of the two, in the lines that both touch */
	u32 lines, written;
};

struct share {
	/* Options. */
	bool names_members;
	unsigned int verdicts;		/* a bit for each that is wanted; 0 for all */
	unsigned int line_size;		/* 0 until the first access, for that of the recording */

	struct mem_reader *reader;
	struct mem_totals *totals;
	struct mem_names *names;
	struct mem_structures structures;	/* of the samples in lines */
	struct share_collector *collector;

	/* How often a sample is of another thread than the one before; and of another CPU too. */
	u64 thread_changes, cpu_changes;
	bool physical, one_cpu_online;
	bool has_loads, has_hitm, has_weights;
	bool has_writes;		/* sampled, or seen in the code */
	bool is_timed;			/* costs are nanoseconds */
	double cost;			/* of the whole recording */
	double ticks_per_sample;	/* over 1 where some fell on no access, as on a division */
	/* Of all findings, wanted or not: those with enough samples, and the rest. */
	double false_cost, doubtful_cost;
	double one_cpu_cost;		/* of those that would be false sharing on two CPUs */

	struct mem_set samples, members;
	struct mem_jobs jobs;
	struct mem_stays stays;

	struct share_line *lines;	/* once ranked, the proven ones first */
	size_t nr_lines, nr_proven;
	struct share_sample **in_order;	/* the samples of each line, one line after the other */
	size_t nr_in_lines, max_in_line;
	struct share_finding *findings;	/* as the lines */
	size_t nr_findings;
	u8 *thread_in;			/* by thread: SHARE_IN_* */

	struct share_pair *pairs;
	size_t nr_pairs;
	size_t nr_unpaired;		/* processes past SHARE_MAX_PAIRED */
	struct share_results *results;	/* after share__results() */
};

#define SHARE_MIN_LINE_SIZE	8

static inline bool share__is_line_size(unsigned long size)
{
	return is_power_of_2(size) && size >= SHARE_MIN_LINE_SIZE && size <= MEM_SMALL_PAGE;
}

static inline struct mem_stay *share__stay(const struct share *share, u32 index)
{
	return mem_stays__at(&share->stays, index);
}

static inline struct share_sample *share__sample(const struct share *share, u32 index)
{
	return (struct share_sample *)share->samples.entries + index;
}

static inline struct share_member *share__member(const struct share *share, u32 index)
{
	return (struct share_member *)share->members.entries + index;
}

/* Where a loop over lines, members or samples is. */
struct share_walk {
	const struct share *share;
	u32 at, past;
};

static inline struct share_walk share_finding__lines(const struct share_finding *finding,
						     const struct share *share)
{
	return (struct share_walk){ share, finding->line, MEM_NONE };
}

static inline struct share_walk share_finding__members(const struct share_finding *finding,
						       const struct share *share)
{
	return (struct share_walk){
		share, finding->first_member, finding->first_member + finding->nr_members
	};
}

static inline struct share_walk share_line__samples(const struct share_line *line,
						    const struct share *share)
{
	return (struct share_walk){ share, line->first, line->first + line->nr };
}

/* The loops below declare their last argument with one of these, so they don't allow break. */
#define __with_line(line) \
	for (struct share_line *__line = &__l.share->lines[__l.at], *(line) = __line; __line; \
	     __line = NULL)

#define __with_member(member) \
	for (struct share_member *__member = share__member(__m.share, __m.at), \
	     *(member) = __member; __member; __member = NULL)

#define __with_sample(sample) \
	for (struct share_sample *__sample = __s.share->in_order[__s.at], *(sample) = __sample; \
	     __sample; __sample = NULL)

#define share_finding__for_each_line(finding, in, line) \
	for (struct share_walk __l = share_finding__lines(finding, in); __l.at != __l.past; \
	     __l.at = __l.share->lines[__l.at].next) \
		__with_line(line)

#define share_finding__for_each_member(finding, in, member) \
	for (struct share_walk __m = share_finding__members(finding, in); __m.at != __m.past; \
	     __m.at++) \
		__with_member(member)

#define share_line__for_each_sample(line, in, sample) \
	for (struct share_walk __s = share_line__samples(line, in); __s.at != __s.past; __s.at++) \
		__with_sample(sample)

/* An unproven line is a finding by itself. */
static inline size_t share__nr_proven_findings(const struct share *share)
{
	return share->nr_findings - (share->nr_lines - share->nr_proven);
}

static inline struct mem_thread *share_sample__thread(const struct share_sample *sample,
						      const struct share *share)
{
	return mem_reader__thread(share->reader, sample->access.thread);
}

static inline struct mem_spot share_sample__spot(const struct share_sample *sample,
						 const struct share *share)
{
	return mem_sample__spot(&sample->access, share->reader);
}

/* In its line. */
static inline unsigned int share_sample__offset(const struct share_sample *sample,
						const struct share *share)
{
	if (sample->folded_to)
		return sample->folded_to - 1;
	return (sample->access.vaddr + sample->skipped) & (share->line_size - 1);
}

/* The readers of a member that is shared anyway gain nothing, but its writer may. */
static inline bool share_sample__is_victim(const struct share_sample *sample,
					   const struct share *share)
{
	const struct share_member *member = share__member(share, sample->member);

	return member->is_victim && (sample->writes || !member->is_shared);
}

static inline bool share_verdict__is_contended(enum share_verdict verdict)
{
	return verdict >= SHARE_TRUE && verdict <= SHARE_MIXED;
}

static inline bool share_verdict__has_false(enum share_verdict verdict)
{
	return verdict == SHARE_FALSE || verdict == SHARE_MIXED;
}

static inline bool share_finding__has_few_samples(const struct share_finding *finding)
{
	return finding->support < SHARE_ENOUGH;
}

/* For qsort(): the greater comes first. */
static inline int share_cost__compare(double a, double b)
{
	return (a < b) - (a > b);
}

static inline double share__cost_percent(const struct share *share, double cost)
{
	return share->cost ? fmin(100 * cost / share->cost, 100) : 0;
}

/* NAN unless the source's period is time. */
static inline double share__time_percent(const struct share *share, double cost)
{
	return share->is_timed ? share__cost_percent(share, cost) : NAN;
}

/* share.c: before the file is read, and all that follows it. */
int share__start(struct share *share, struct mem_reader *reader);
int share__analyse(struct share *share);
void share__exit(struct share *share);
/* Why the recording could miss false sharing that takes @percent of the time; or NULL. */
const char *share__too_little(const struct share *share, double percent);

/* collect.c */
int share__start_collecting(struct share *share);
int share__finish(struct share *share);
void share__stop_collecting(struct share *share);

/* lines.c */
int share__find_lines(struct share *share);
void share__count_left_out(struct share *share);
/* Makes one line for each object that had this memory in turn. */
int share__add_lines(struct share *share, struct share_sample **samples, u32 nr,
		     enum mem_doubt doubt);

/* fold.c */
int share__fold_blocks(struct share *share);

/* reuse.c: moves the samples of the first object to the front, and returns how many they are. */
int share__part_objects(struct share *share, struct share_sample **samples, u32 nr);

/* findings.c */
int share__find_findings(struct share *share);
/* That of its costliest member with a name, or NULL. */
const struct mem_structure *share_finding__structure(const struct share_finding *finding,
						     const struct share *share);
/* Gives each finding its lines, in the order that they have. */
void share__chain_lines(struct share *share);

/* judge.c */
int share__judge(struct share *share);

/* pairs.c: pairs grow with the square, so only the busiest processes have them. */
#define SHARE_MAX_PAIRED	512
int share__find_pairs(struct share *share);

/* rank.c */
void share__rank(struct share *share);

#endif /* __PERF_MEM_SHARE_H */
