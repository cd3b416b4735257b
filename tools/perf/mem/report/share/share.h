/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf mem share works in steps. The types below define the words.
 *
 *   collect.c	while the file is read, sums accesses up into stays and touches;
 *   identify.c	decides which stays are the same memory;
 *   touches.c	leaves out the accesses that can't be in a shared line;
 *   lines.c	gathers the remaining touches into cache lines;
 *   judge.c	gives each line a verdict;
 *   findings.c	joins the lines of an array into one finding, which rank.c orders.
 *
 * A page is a piece of a file or of an address space, and a frame is the
 * physical memory that holds it. Identity is decided for whole pages, since any
 * sample of a page tells where all its lines were.
 */
#ifndef __PERF_MEM_SHARE_H
#define __PERF_MEM_SHARE_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/log2.h>
#include "mem/read/reader.h"
#include "mem/resolve/names/names.h"

/* The smallest page of any machine. A larger one counts as several. */
#define SHARE_PAGE_SHIFT	12
#define SHARE_PAGE_SIZE		BIT_ULL(SHARE_PAGE_SHIFT)
/* A part is 1/32 of a page, so that a u32 can tell which parts were accessed. */
#define SHARE_PART_SIZE		(SHARE_PAGE_SIZE / 32)

/* What a page's index is relative to. */
enum share_space {
	SHARE_SPACE_OBJECT,	/* a file or a segment: the same for all who map it */
	SHARE_SPACE_PRIVATE,	/* the addresses of one process, in one mmap() */
	SHARE_SPACE_KERNEL,
	SHARE_SPACE_PHYSICAL,	/* there is no virtual address */
};

/* A stay is one page's residence in one frame. Migration or reuse starts another. */
struct share_stay {
	struct share_stay_key {
		u64 frame;		/* 0 without physical addresses */
		u64 index;
		u32 space : 2;
		u32 process : 29;	/* 0 in an object */
		u32 after_loss : 1;	/* only without a frame to tell such stays apart */
		u32 holder;		/* the object, or the origin of the mapping */
	} key;
	u64 first, last;		/* by mem_access::clock */
	/* When a write last made it the process's own copy; if it always was, the last write. */
	u64 dirtied;
	u32 mapping;			/* of the first access */
	u32 task : 29;			/* likewise */
	u32 confirmed : 1;		/* lost records can't have put another page here */
	u32 met : 1;			/* a second thread accessed it */
	u32 was_clean : 1;		/* accessed while others may have had the page too */
	union {
		u32 written_in;		/* private: mem_process::nr_forks + 1 at a store */
		u32 processes;		/* in an object: a bit for each, modulo 32 */
	};
	u32 parts;			/* a bit for each that was accessed */
};

struct share_touch_key {
	u64 vaddr;
	u32 stay;
	u32 who : 30;			/* a thread, or an actor */
	u32 is_actor : 1;
	u32 own : 1;			/* private, and written since the last fork() */
} __packed __aligned(4);

/*
 * A job is what runs on one stack. Most never leave their thread, but a goroutine
 * or a fiber may. A large stack counts as several jobs, unless it is a goroutine's.
 */
struct share_job {
	struct share_job_key {
		u64 process;
		u64 goroutine;		/* or 0 */
		u64 block;		/* of the stack; 0 for all of a goroutine's */
	} key;
	u32 thread;			/* of its latest sample */
	bool moved;			/* from a thread that lives on */
};

/* An actor is a thread with a heap block, a call chain or a job, where those are recorded. */
struct share_actor {
	const struct mem_heap_object *heap __aligned(8);
	u32 thread, chain;
	u64 job;			/* 1 + its index, or 0 */
};

/* One sample, cut down to what a touch needs. */
struct share_access {
	struct share_touch_key key;
	u64 ip;
	u32 mapping : 30;
	u32 op : 2;
	u32 code : 29;
	u32 is_echo : 1;		/* a breakpoint took it along with the one before */
	u32 hitm : 1;
	u32 exact : 1;
	u32 weight;
	u32 order;			/* its place among all accesses */
	float cost;			/* see cost.c */
} __packed __aligned(4);

/*
 * A touch sums up the accesses of one thread to one address of a stay. The first
 * access to a part gets a touch of its own (is_first), even if more follow.
 */
struct share_touch {
	struct share_touch_key key;
	u64 ip;				/* of a store if there is one; else the commonest */
	u64 weight;
	double cost;
	u32 mapping, code;
	u32 samples, loads, stores, hitm, weighted;
	u32 first, last;		/* by share_access::order */
	u32 votes : 15;			/* for the ip */
	u32 draws : 6;			/* its samples without the echoes, as far as they fit */
	u32 skipped : 6;		/* if not 0, it began so many bytes before its line */
	u32 exact : 1;
	u32 is_first : 1;
	u32 in_line : 1;
	u32 in_lock : 1;
	u32 is_victim : 1;		/* of false sharing */
};

#define SHARE_MAX_VOTES		GENMASK(14, 0)
#define SHARE_MAX_DRAWS		GENMASK(5, 0)

/* How a line or an address went from thread to thread, by pairs of successive samples. */
struct share_turns {
	u32 changes;			/* the pairs of two threads */
	u32 close;			/* the pairs that were close in time */
	u32 close_changes;		/* those that were both */
	u32 rallies;			/* and followed another such pair */
};

struct share_visit {
	u64 clock;
	u32 task;
	u32 job;			/* as an actor's, if it has moved by now; or 0 */
	bool is_echo;
};

enum share_verdict {
	SHARE_READ_ONLY	= 0,
	SHARE_TRUE	= 1,
	SHARE_FALSE	= 2,
	SHARE_MIXED	= SHARE_TRUE | SHARE_FALSE,
	SHARE_UNKNOWN,
	SHARE_HANDOFF,
	SHARE_VERDICT_MAX,
};

#define SHARE_WANT_UNPROVEN	BIT(SHARE_VERDICT_MAX)

/* A doubt is the reason why a line that looks shared is not proven to be. */
enum share_doubt {
	SHARE_PROVEN,
	SHARE_DOUBT_MERGED,
	SHARE_DOUBT_NOT_CONCURRENT,
	SHARE_DOUBT_MOVED,
	SHARE_DOUBT_ALIASED,
	SHARE_DOUBT_NO_MAPPING,
	SHARE_DOUBT_NO_FLAGS,
	SHARE_DOUBT_KERNEL,
	SHARE_DOUBT_LOST,
	SHARE_DOUBT_MAX,
};

#define SHARE_NONE	((u32)-1)

/*
 * A fate is what identify.c found out about a stay. The first three members are
 * groups that it is in, each named by the index of one of its stays, or SHARE_NONE.
 */
struct share_fate {
	u32 page;		/* the stays of one page, in whatever frame */
	u32 common;		/* copy-on-write pages that shared a frame until written */
	u32 suspect;		/* pages that may be the same memory, without proof */
	u32 busy_parts;		/* the parts that may hold a shared line */
	u8 doubt;		/* why there is no proof */
	u8 moved : 1;		/* the page changed frames; set in its first stay only */
	u8 met : 1;		/* a second thread accessed the page; likewise */
	u8 reused : 1;		/* the frame also held something else */
	u8 copied : 1;		/* a write makes a private copy of it */
};

struct share_counts {
	u64 samples, loads, stores, hitm, weight, weighted;
	double cost;
};

/* A verdict that would fall without fewer samples than this says so. */
#define SHARE_FEW_SAMPLES	5

struct share_line {
	u64 paddr;		/* the latest; 0 without physical addresses */
	u64 samples;		/* that begin in it */
	float cost;
	u32 first, nr;		/* in share::members, by offset and thread */
	u32 finding, next;	/* the finding's next line, or SHARE_NONE */
	u8 verdict, doubt;
	bool few_samples;
};

/* The lines of a finding have one verdict. */
struct share_finding {
	u64 samples;
	double cost;
	u32 line, nr_lines;	/* once ranked, the costliest line is the first */
};

#define SHARE_IN_PROVEN		BIT(0)
#define SHARE_IN_UNPROVEN	BIT(1)

struct share_pair {
	struct mem_process *a, *b;
	u64 samples;		/* of the two, in the lines that both touch */
	u32 lines, written;
};

struct share {
	struct mem_reader *reader;
	struct mem_totals *totals;
	struct mem_names *names;
	bool names_members;
	unsigned int verdicts;		/* a bit for each that is wanted; 0 for all */
	unsigned int line_size;		/* 0 until the first access, for that of the recording */
	bool physical, has_one_cpu;
	bool has_loads, has_stores, has_hitm, has_weights;

	bool is_timed;			/* costs are nanoseconds */
	double cost;
	/* These are without the samples whose frame is unknown. */
	double placed_cost, busiest_cost, *task_costs;
	size_t max_tasks;
	u64 *task_clocks;		/* of the latest sample from ticks */
	size_t max_clocks;
	double false_percent;		/* of the time, whichever verdicts are wanted; or NAN */

	struct mem_set stays, touches, actors, jobs, tallies;
	const struct mem_job_regs *job_regs;
	struct share_seat *seats;
	/* The first access to each part of a stay. Most are the only one, and need no touch. */
	struct mem_set firsts;
	struct share_backlog *backlog;
	struct share_fate *fates;	/* by stay */

	struct share_line *lines;	/* once ranked, the proven ones first */
	size_t nr_lines, nr_proven;
	struct share_touch **members;
	size_t nr_members, max_members;	/* in all lines, and in one */
	struct share_finding *findings;	/* likewise */
	size_t nr_findings;
	u8 *in_lines;			/* by thread: SHARE_IN_* */

	struct share_pair *pairs;
	size_t nr_pairs;
	size_t nr_unpaired;		/* processes past SHARE_MAX_PAIRED */
};

#define SHARE_MIN_LINE_SIZE	8

static inline bool share__is_line_size(unsigned long size)
{
	return is_power_of_2(size) && size >= SHARE_MIN_LINE_SIZE && size <= SHARE_PAGE_SIZE;
}

static inline struct share_stay *share__stay(const struct share *share, u32 index)
{
	return (struct share_stay *)share->stays.entries + index;
}

static inline u32 share_touch_key__part(const struct share_touch_key *key)
{
	return 1U << key->vaddr % SHARE_PAGE_SIZE / SHARE_PART_SIZE;
}

static inline struct share_line *share__next(const struct share *share,
					     const struct share_line *line)
{
	return line->next == SHARE_NONE ? NULL : &share->lines[line->next];
}

/* An unproven line is a finding by itself. */
static inline size_t share__nr_proven_findings(const struct share *share)
{
	return share->nr_findings - (share->nr_lines - share->nr_proven);
}

static inline struct share_actor share__actor(const struct share *share,
					      const struct share_touch_key *key)
{
	if (key->is_actor)
		return ((struct share_actor *)share->actors.entries)[key->who];
	return (struct share_actor){ .thread = key->who };
}

/* @job is as an actor's. Returns it if it has moved between threads, or else 0. */
static inline u32 share__moved_job(const struct share *share, u32 job)
{
	return job && ((struct share_job *)share->jobs.entries)[job - 1].moved ? job : 0;
}

static inline struct mem_thread *share_touch__thread(const struct share_touch *touch,
						     const struct share *share)
{
	return mem_reader__thread(share->reader, share__actor(share, &touch->key).thread);
}

static inline struct mem_spot share_touch__spot(const struct share_touch *touch,
						const struct share *share)
{
	struct share_actor actor = share__actor(share, &touch->key);

	return (struct mem_spot){
		.code		= mem_reader__mapping(share->reader, touch->code),
		.ip		= touch->ip,
		.exact		= touch->exact,
		.chain		= actor.chain,
		.mapping	= mem_reader__mapping(share->reader, touch->mapping),
		.vaddr		= touch->key.vaddr - touch->skipped,
		.heap		= actor.heap,
	};
}

static inline unsigned int share_touch__offset(const struct share_touch *touch,
					       const struct share *share)
{
	return touch->key.vaddr & (share->line_size - 1);
}

static inline bool share_verdict__is_contended(enum share_verdict verdict)
{
	return verdict >= SHARE_TRUE && verdict <= SHARE_MIXED;
}

static inline bool share_verdict__has_false(enum share_verdict verdict)
{
	return verdict == SHARE_FALSE || verdict == SHARE_MIXED;
}

/* share.c: all that follows the reading of the file. */
int share__analyse(struct share *share);
void share__exit(struct share *share);

/* collect.c; share__add() is a mem_access_fn. */
int share__start(struct share *share, struct mem_reader *reader);
int share__add(const struct mem_access *access, void *priv);
int share__finish(struct share *share);

/* parties.c: returns the job of @access as an actor has it, or an error. */
int share__find_job(struct share *share, const struct mem_access *access,
		    const struct mem_mapping *code);

/* turns.c */
int share__start_turns(struct share *share);
int share__count_turn(struct share *share, const struct share_touch_key *key,
		      const struct share_visit *by);
int share__finish_turns(struct share *share);
/* Those of the address @vaddr of a stay, or of its line. */
struct share_turns share__turns(const struct share *share, u32 stay, u64 vaddr, bool of_line);

/* cost.c. What is a share of time is NAN unless the source's period is time. */
struct share_parties;
int share__charge(struct share *share, const struct mem_access *access, float *cost);
double share__cost_percent(const struct share *share, double cost);
double share__time_percent(const struct share *share, double cost);
double share__false_percent(const struct share *share);
double share_finding__false_cost(const struct share_finding *finding, const struct share *share);
/* The most that the run could get shorter, in percent. @parties are those of all its lines. */
double share_finding__gain(const struct share_finding *finding, const struct share *share,
			   const struct share_parties *parties);

/* identify.c */
int share__identify(struct share *share);

/* touches.c */
int share_touch__add(struct share_touch *touch, const struct share_access *access);
int share__sift_firsts(struct share *share);
void share__count_left_out(struct share *share);

/* lines.c */
int share__find_lines(struct share *share);

/* judge.c */
int share__judge_lines(struct share *share);
void share_line__hand_off(struct share_line *line, const struct share *share);

/* findings.c */
int share__find_findings(struct share *share);
/* Fills share::findings in from the lines, and chains those in the order that they have. */
void share__sum_findings(struct share *share);
bool share_finding__has_few_samples(const struct share_finding *finding, const struct share *share);

/* words.c */
const char *share_verdict__name(enum share_verdict verdict);
const char *share_verdict__text(enum share_verdict verdict);
const char *share_doubt__name(enum share_doubt doubt);
const char *share_doubt__text(enum share_doubt doubt);

/* pairs.c: pairs grow with the square, so only the busiest processes have them. */
#define SHARE_MAX_PAIRED	512
int share__find_pairs(struct share *share);

/* rank.c */
void share__filter_lines(struct share *share);
int share__rank(struct share *share);

#endif /* __PERF_MEM_SHARE_H */
