/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory from mmap() or malloc() has no symbols. But the debug information of
 * an instruction may tell which member of which structure it accesses.
 */
#ifndef __PERF_MEM_MEMBERS_H
#define __PERF_MEM_MEMBERS_H

#include "mem/model/access.h"
#include "util/base/set.h"

struct mem_symbols;

struct mem_member {
	const char *type;	/* "struct ring" */
	char *path;		/* ".head.index" */
	u64 offset;		/* in the type */
	u64 stride;		/* if not 0, it holds only within an array of the type */
};

struct mem_members {
	struct mem_set by_ip;
	bool everywhere;	/* also in code whose debug information is in another file */
};

/* Call this before symbol__init(). */
int mem_members__init(struct mem_members *members, bool everywhere);
void mem_members__exit(struct mem_members *members);

/*
 * The member that @ip accessed, @offset bytes into a mapping. Valid until the
 * next call; NULL if unknown. Runs objdump once for each function.
 */
const struct mem_member *mem_members__find(struct mem_members *members, struct mem_symbols *symbols,
					   struct mem_mapping *code, u64 ip, u64 offset);

#endif /* __PERF_MEM_MEMBERS_H */
