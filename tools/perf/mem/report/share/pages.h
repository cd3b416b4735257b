/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which samples are in the same memory. A page is a piece of a file or of an
 * address space, and a frame is the physical memory that holds it. This is decided
 * for whole pages, since any sample of a page tells where all its lines were.
 */
#ifndef __PERF_MEM_SHARE_PAGES_H
#define __PERF_MEM_SHARE_PAGES_H

#include <linux/bits.h>
#include <linux/types.h>

/* The smallest page of any machine. A larger one counts as several. */
#define SHARE_PAGE_SHIFT	12
#define SHARE_PAGE_SIZE		BIT_ULL(SHARE_PAGE_SHIFT)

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
 * What identify.c found out about a stay. The first three members are
 * groups that it is in, each named by the index of one of its stays, or SHARE_NONE.
 */
struct share_identity {
	u32 page;		/* the stays of one page, in whatever frame */
	u32 common;		/* copy-on-write pages that shared a frame until written */
	u32 suspect;		/* pages that may be the same memory, without proof */
	u8 doubt;		/* why there is no proof */
	u8 moved : 1;		/* the page changed frames; set in its first stay only */
	u8 met : 1;		/* a second thread accessed the page; likewise */
	u8 reused : 1;		/* the frame also held something else */
	u8 grouped : 1;		/* it is in a group with another stay */
	u8 copied : 1;		/* a write makes a private copy of it */
};

#endif /* __PERF_MEM_SHARE_PAGES_H */
