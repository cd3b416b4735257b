/* SPDX-License-Identifier: GPL-2.0 */
/* Two recordings side by side, matched by name, since addresses differ from run to run. */
#ifndef __PERF_MEM_CHANGES_H
#define __PERF_MEM_CHANGES_H

#include <stdbool.h>
#include <stddef.h>
#include "util/base/set.h"

enum mem_side {
	MEM_BEFORE,
	MEM_AFTER,
	MEM_SIDES,
};

/* A report marks the samples that it is about: those on huge pages, or the remote ones. */
struct mem_marks {
	u64 samples;
	u64 known, marked;		/* those that it can judge, and those that are so */
};

enum mem_change_kind {
	MEM_CHANGE_CHANGED,
	MEM_CHANGE_NEW,
	MEM_CHANGE_GONE,
	MEM_CHANGE_SAME,
};

#define MEM_CHANGE_ALIASES	2

/* A report adds each of its rows with one side filled in. The sides of those that match merge. */
struct mem_change {
	/* What must match. Only the name is needed. */
	const char *comm;		/* becomes NULL unless both recordings have the command */
	const char *name;		/* of a mapping, an allocation site or a structure */
	const char *part;		/* a member, or a function if the name says nothing */
	/*
	 * Hashes of looser names, or 0: without a line number, say, which an edit
	 * moves. They are tried in turn on what would else be gone and new.
	 */
	u64 aliases[MEM_CHANGE_ALIASES];

	struct mem_marks marks[MEM_SIDES];	/* a side without samples is absent */
	double cost[MEM_SIDES];
	/* A static text, or NULL. Of those that merge, the first that was added stays. */
	const char *verdict[MEM_SIDES];

	/* Set by mem_changes__finish(). */
	enum mem_change_kind kind;
	bool is_notable;
	double weight;			/* its larger cost, or else share of the samples */
	size_t number;			/* in the order of adding */
};

/* Start zeroed, but for min_cost. */
struct mem_changes {
	/* Not 0 if the entries have costs: the least difference that counts as a change. */
	double min_cost;
	struct mem_change *entries;
	size_t nr, max;
	u64 samples[MEM_SIDES];
	/* The first ones: with costs all, and else those that have changed and have some weight. */
	size_t nr_notable;
	size_t nr_of_kind[MEM_CHANGE_SAME + 1];
	struct mem_set names;
};

/* Copies the names, so that a recording may be closed before the other is read. */
int mem_changes__add(struct mem_changes *changes, const struct mem_change *change);
/* Merges the entries that match, and sorts them. */
void mem_changes__finish(struct mem_changes *changes);
void mem_changes__exit(struct mem_changes *changes);

const char *mem_change_kind__name(enum mem_change_kind kind);
/* For an alias. Either text may be NULL. */
u64 mem_change__hash(const char *name, const char *part);

static inline void mem_marks__add(struct mem_marks *sum, const struct mem_marks *marks)
{
	sum->samples += marks->samples;
	sum->known += marks->known;
	sum->marked += marks->marked;
}

#endif /* __PERF_MEM_CHANGES_H */
