/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which samples are in the same memory. A page is a piece of a file or of an
 * address space, and a frame is the physical memory that holds it. This is decided
 * for whole pages, since any sample of a page tells where all its lines were.
 */
#ifndef __PERF_MEM_READ_STAYS_H
#define __PERF_MEM_READ_STAYS_H

#include <linux/bits.h>
#include "mem/read/reader.h"

/* The smallest page of any machine. A larger one counts as several. */
#define MEM_SMALL_SHIFT	12
#define MEM_SMALL_PAGE		BIT_ULL(MEM_SMALL_SHIFT)

/* What a page's index is relative to. */
enum mem_space {
	MEM_SPACE_OBJECT,	/* a file or a segment: the same for all who map it */
	MEM_SPACE_PRIVATE,	/* the addresses of one process, in one mmap() */
	MEM_SPACE_KERNEL,
	MEM_SPACE_PHYSICAL,	/* there is no virtual address */
};

/* A stay is one page's residence in one frame. Migration or reuse starts another. */
struct mem_stay {
	struct mem_stay_key {
		u64 frame;		/* 0 if unknown */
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
};

/* A doubt is the reason why a line that looks shared is not proven to be. */
enum mem_doubt {
	MEM_PROVEN,
	MEM_DOUBT_MERGED,
	MEM_DOUBT_NOT_CONCURRENT,
	MEM_DOUBT_MOVED,
	MEM_DOUBT_ALIASED,
	MEM_DOUBT_NO_MAPPING,
	MEM_DOUBT_NO_FLAGS,
	MEM_DOUBT_KERNEL,
	MEM_DOUBT_LOST,
	MEM_DOUBT_MAX,
};

#define MEM_NONE	((u32)-1)

/*
 * What identity.c found out about a stay. The first three members are
 * groups that it is in, each named by the index of one of its stays, or MEM_NONE.
 */
struct mem_identity {
	u32 page;		/* the stays of one page, in whatever frame */
	u32 common;		/* copy-on-write stays that shared a frame until written */
	u32 suspect;		/* stays that may be the same memory, without proof */
	u8 doubt;		/* why there is no proof */
	u8 moved : 1;		/* the page changed frames; set in its first stay only */
	u8 met : 1;		/* a second thread accessed the page; likewise */
	u8 reused : 1;		/* the frame also held something else */
	u8 grouped : 1;		/* it is in a group with another stay */
	u8 copied : 1;		/* a write makes a private copy of it */
};

/* The look-up of a stay misses the cache twice, so an access waits while those are fetched. */
#define MEM_STAYS_BACKLOG	32

struct mem_pending_stay {
	struct mem_stay_key stay;
	u64 clock;
	u32 hash;		/* of the key */
	u32 mapping, task, process, nr_forks;
	bool makes_own, in_doubt;
};

/*
 * Tells the stay of access @number, counting from 0, a few accesses after it was
 * added. It is @own if the page is private, and written since the last fork().
 */
typedef void (*mem_place_fn)(void *priv, u32 number, u32 stay, bool own);

struct mem_stays {
	struct mem_reader *reader;
	struct mem_set all;
	struct mem_identity *identities;	/* by stay; after mem_stays__identify() */
	bool physical;				/* some frame is known */

	/* Private. */
	mem_place_fn place;
	void *priv;
	u32 added, placed;
	struct mem_pending_stay pending[MEM_STAYS_BACKLOG];
};

static inline struct mem_stay *mem_stays__at(const struct mem_stays *stays, u32 index)
{
	return (struct mem_stay *)stays->all.entries + index;
}

void mem_stays__init(struct mem_stays *stays, struct mem_reader *reader, mem_place_fn place,
		     void *priv);
void mem_stays__exit(struct mem_stays *stays);
int mem_stays__add(struct mem_stays *stays, const struct mem_access *access);
/* After the read, call these two. */
int mem_stays__flush(struct mem_stays *stays);
int mem_stays__identify(struct mem_stays *stays);

#endif /* __PERF_MEM_READ_STAYS_H */
