/* SPDX-License-Identifier: GPL-2.0 */
/* Whose each area is: the code that uses it, and the lines that allocated in it. */
#ifndef __PERF_MEM_ATTRIBUTION_H
#define __PERF_MEM_ATTRIBUTION_H

#include "mem/model/areas.h"
#include "mem/model/changes.h"

struct heap_site;
struct mem_reader;

/* The samples of one area that fell in the blocks of one allocation site. */
struct mem_portion {
	u32 area, site_id;
	const struct heap_site *site;
	struct mem_marks marks;
	u64 blocks, bytes;		/* of the blocks that were sampled */
};

/* Either may be NULL. */
struct mem_user {
	const char *function;
	const char *binary;		/* without its folder */
};

struct mem_attributed {
	struct mem_marks marks;		/* of the samples that are in no portion */
	const struct mem_portion *top_portion;	/* set by mem_attribution__finish() */
	bool flagged;			/* by the report, for mem_attribution__compare() */

	/* The rest is private. */
	bool has_user;
	struct drawn_ip *ips;
	u64 samples;
	struct mem_user user;
};

struct mem_attribution {
	struct mem_reader *reader;
	struct mem_areas areas;
	struct mem_attributed *attributed;	/* one for each area */
	size_t max_attributed;
	struct mem_set portions;

	/* The rest is private. */
	bool *counted_blocks;
	size_t max_blocks;
	u32 random;
};

void mem_attribution__init(struct mem_attribution *attribution, struct mem_reader *reader);
void mem_attribution__exit(struct mem_attribution *attribution);

/* @known and @marked are as in struct mem_marks. Returns the area's index, or an error. */
int mem_attribution__add(struct mem_attribution *attribution, const struct mem_access *access,
			 bool known, bool marked);
void mem_attribution__finish(struct mem_attribution *attribution);

/* The binary with most of the area's samples, and its busiest function. This may read symbols. */
const struct mem_user *mem_attribution__user(const struct mem_attribution *attribution, u32 area);

static inline const char *mem_user__name(const struct mem_user *user)
{
	return user->function ?: user->binary;
}

/* Fills in and finishes @changes. */
int mem_attribution__compare(const struct mem_attribution *before,
			     const struct mem_attribution *after, struct mem_changes *changes);

#endif /* __PERF_MEM_ATTRIBUTION_H */
