/* SPDX-License-Identifier: GPL-2.0 */
/* The way down a type, through members and elements, to an offset in it. */
#ifndef __PERF_MEM_NAMES_TRAIL_H
#define __PERF_MEM_NAMES_TRAIL_H

#include "mem/resolve/types/types.h"

struct trail {
	struct mem_hop hops[MEM_MAX_HOPS];	/* the first is the type itself */
	int nr;
	bool is_vague;				/* it ends among bit fields that share a byte */
};

static inline const char *hop__name(const struct mem_hop *hop)
{
	return hop->member ? hop->member->name : NULL;
}

/*
 * Goes as far as is certain towards @offset + @stride * some number, where @size
 * bytes are accessed; 0 if unknown. False if that may be in more than one member,
 * or is in none.
 */
bool trail__find(struct trail *trail, const struct mem_type *type, s64 offset, s64 stride,
		 u32 size);
/* Whether it leads through a @type, at @offset in that. */
bool trail__passes(const struct trail *trail, const struct mem_type *type, u64 offset);
/* Whether it ends as @other does from its record on, indexes aside. */
bool trail__ends_like(const struct trail *trail, const struct trail *other);
/* The last hop that the user can tell apart. */
const struct mem_hop *trail__last(const struct trail *trail);
/* The first structure that is the user's or names a member, past a library's wrappers; or NULL. */
const struct mem_hop *trail__record(const struct trail *trail);
/* What the pointer at its end points to; NULL if there is none. */
const struct mem_type *trail__target(const struct trail *trail, struct types *types);

#endif /* __PERF_MEM_NAMES_TRAIL_H */
