/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf mem share works in four steps. The types below define the words.
 *
 *   collect.c	while the file is read, sums accesses up into stays and touches;
 *   identify.c	decides which stays are the same memory;
 *   touches.c	leaves out the accesses that can't be in a shared line;
 *   lines.c	gathers the remaining touches into cache lines, and judges each.
 *
 * A page is a piece of a file or of an address space, and a frame is the
 * physical memory that holds it. Identity is decided for whole pages, since any
 * sample of a page tells where all its lines were.
 */
#ifndef __PERF_MEM_SHARE_H
#define __PERF_MEM_SHARE_H

#include <stdbool.h>
#include <stdio.h>
#include "mem/read/reader.h"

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
	u32 thread : 31;
	u32 own : 1;			/* private, and written since the last fork() */
};

/* One sample, cut down to what a touch needs. */
struct share_access {
	struct share_touch_key key;
	u64 ip;
	u32 mapping, code;
	u64 weight : 61;
	u64 op : 2;
	u64 hitm : 1;
};

/*
 * A touch sums up the accesses of one thread to one address of a stay. The first
 * access to a part gets a touch of its own (is_first), even if more follow.
 */
struct share_touch {
	struct share_touch_key key;
	u64 ip;				/* of a store if there is one; else the commonest */
	u64 weight;
	u32 mapping, code;
	u32 samples, loads, stores, hitm, weighted;
	u16 votes;			/* for the ip */
	bool is_first, in_line;
};

enum share_verdict {
	SHARE_READ_ONLY	= 0,
	SHARE_TRUE	= 1,
	SHARE_FALSE	= 2,
	SHARE_MIXED	= SHARE_TRUE | SHARE_FALSE,
	SHARE_UNKNOWN,
	SHARE_VERDICT_MAX,
};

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
};

struct share_line {
	u64 paddr;		/* the latest; 0 without physical addresses */
	u64 samples;
	u32 first, nr;		/* in share::members, by offset and thread */
	u8 verdict, doubt;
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
	struct mem_members *types;	/* NULL if members are not to be named */
	unsigned int line_size;
	bool physical;
	bool has_loads, has_stores, has_hitm, has_weights;

	struct mem_set stays, touches;
	/* The first access to each part of a stay. Most are the only one, and need no touch. */
	struct mem_set firsts;
	struct share_backlog *backlog;
	struct share_fate *fates;	/* by stay */

	struct share_line *lines;	/* once ranked, the proven ones first */
	size_t nr_lines, nr_proven;
	struct share_touch **members;
	size_t nr_members;
	u8 *in_lines;			/* by thread: SHARE_IN_* */

	struct share_pair *pairs;
	size_t nr_pairs;
	size_t nr_unpaired;		/* processes past SHARE_MAX_PAIRED */
};

static inline struct share_stay *share__stay(const struct share *share, u32 index)
{
	return (struct share_stay *)share->stays.entries + index;
}

static inline u32 share_touch_key__part(const struct share_touch_key *key)
{
	return 1U << key->vaddr % SHARE_PAGE_SIZE / SHARE_PART_SIZE;
}

static inline struct mem_thread *share_touch__thread(const struct share_touch *touch,
						     const struct share *share)
{
	return mem_reader__thread(share->reader, touch->key.thread);
}

static inline unsigned int share_touch__offset(const struct share_touch *touch,
					       const struct share *share)
{
	return touch->key.vaddr & (share->line_size - 1);
}

static inline bool share_verdict__is_written(enum share_verdict verdict)
{
	return verdict & SHARE_MIXED;
}

/* collect.c; share__add() is a mem_access_fn. */
int share__start(struct share *share);
int share__add(const struct mem_access *access, void *priv);
int share__finish(struct share *share);

/* identify.c */
int share__identify(struct share *share);

/* touches.c */
int share_touch__add(struct share_touch *touch, const struct share_access *access);
int share__sift_firsts(struct share *share);
void share__count_left_out(struct share *share);

/* lines.c */
int share__find_lines(struct share *share);
const char *share_verdict__name(enum share_verdict verdict);
const char *share_doubt__name(enum share_doubt doubt);
const char *share_doubt__text(enum share_doubt doubt);

/* pairs.c: pairs grow with the square, so only the busiest processes have them. */
#define SHARE_MAX_PAIRED	512
int share__find_pairs(struct share *share);

/* rank.c */
int share__rank_lines(struct share *share);

#endif /* __PERF_MEM_SHARE_H */
