/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples may be matched with each other, by what stays.h found, and how sure that is. */
#ifndef __PERF_MEM_READ_DOUBTS_H
#define __PERF_MEM_READ_DOUBTS_H

#include "mem/read/stays.h"

/* The groups of struct mem_identity, in the order in which to try them. */
enum mem_match {
	MEM_MATCH_COMMON,
	MEM_MATCH_PAGE,
	MEM_MATCH_SUSPECT,
	MEM_MATCH_MAX,
};

static inline bool mem_identity__may_be_shared(const struct mem_identity *identity)
{
	return identity->met || identity->grouped || identity->common != MEM_NONE ||
	       identity->suspect != MEM_NONE;
}

/* The group of one sample of a stay, or MEM_NONE. @own is as for mem_place_fn. */
static inline u32 mem_identity__group(const struct mem_identity *identity, enum mem_match match,
				      bool own, bool is_store)
{
	/* What is read of a merged page may be anybody's, so no claim rests on it. */
	bool merged = identity->doubt == MEM_DOUBT_MERGED && !is_store;

	if (match == MEM_MATCH_COMMON)
		return own || merged ? MEM_NONE : identity->common;
	if (match == MEM_MATCH_PAGE)
		return merged || !mem_identity__may_be_shared(identity) ? MEM_NONE : identity->page;
	return identity->doubt == MEM_DOUBT_MERGED && !merged ? MEM_NONE : identity->suspect;
}

/* For a sample that was matched with no other. */
static inline enum mem_reason mem_identity__why_alone(const struct mem_identity *identity, bool own)
{
	if (identity->reused)
		return MEM_REASON_FRAME_REUSED;
	return identity->copied && own ? MEM_REASON_PRIVATE_COPY : MEM_REASON_NOT_SHARED;
}

/* Whether any stay is in a group of that kind. */
bool mem_stays__have(const struct mem_stays *stays, enum mem_match match);
/* For samples that were matched by mem_identity::page. */
enum mem_doubt mem_stays__doubt(const struct mem_stays *stays, u32 page, bool two_processes);

const char *mem_doubt__name(enum mem_doubt doubt);
const char *mem_doubt__text(enum mem_doubt doubt);

#endif /* __PERF_MEM_READ_DOUBTS_H */
