/* SPDX-License-Identifier: GPL-2.0 */
/* A pooled structure in the terms of its source: its members in order, and their lines of code. */
#ifndef __PERF_MEM_STRUCTURES_MEMBERS_H
#define __PERF_MEM_STRUCTURES_MEMBERS_H

#include "mem/structures/structures.h"

/* A member that has no members, or none that are the user's business. */
struct mem_leaf {
	char *name;			/* "lock.state", "slots[].key" */
	const struct mem_type *type;
	u64 offset, size;		/* with each index as 0 */
	u64 hole;			/* the bytes of padding after it */
	const struct mem_field *field;	/* NULL if it has no samples */
	struct mem_counts counts;
};

struct mem_leaves {
	struct mem_leaf *entries;	/* by offset, but in a union or an array */
	size_t nr, max;
	const struct mem_field *rest;	/* the samples that are in no member, or NULL */
};

/* A line of the user's code that uses a field. */
struct mem_usage {
	struct mem_line line;
	struct mem_counts counts;
	const struct mem_instruction *heaviest;
};

/* Returns 0 or -ENOMEM. Exit @leaves either way. */
int mem_leaves__list(struct mem_leaves *leaves, const struct mem_structure *structure);
void mem_leaves__exit(struct mem_leaves *leaves);

/* Returns how many there are, heaviest first, or -ENOMEM. The caller frees @usages. */
int mem_field__usages(const struct mem_field *field, struct mem_names *names,
		      struct mem_usage **usages);
/* The line's text, for the caller to free. NULL if the file is gone or has changed since. */
char *mem_usage__source(const struct mem_usage *usage, const struct mem_reader *reader);

#endif /* __PERF_MEM_STRUCTURES_MEMBERS_H */
