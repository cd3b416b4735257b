/* SPDX-License-Identifier: GPL-2.0 */
/* Two recordings side by side, matched by name, since addresses differ from run to run. */
#ifndef __PERF_MEM_CHANGES_H
#define __PERF_MEM_CHANGES_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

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

/* The strings are borrowed. */
struct mem_change {
	const char *comm;		/* NULL if the recordings don't both have the command */
	const char *name;		/* of a mapping or an allocation site */
	const char *function;		/* NULL unless the name alone says nothing */
	struct mem_marks marks[MEM_SIDES];
	bool flagged[MEM_SIDES];	/* as in need of a change */
	enum mem_change_kind kind;
	double weight;			/* its larger share of a recording's samples */
};

/* Start zeroed. */
struct mem_changes {
	struct mem_change *entries;
	size_t nr, max;
	u64 samples[MEM_SIDES];
	size_t nr_notable;		/* the first ones: not the same, and of some weight */
};

int mem_changes__add(struct mem_changes *changes, const struct mem_change *change);
/* Merges the entries that match, and sorts them. */
void mem_changes__finish(struct mem_changes *changes);
void mem_changes__exit(struct mem_changes *changes);

const char *mem_change_kind__name(enum mem_change_kind kind);

static inline void mem_marks__add(struct mem_marks *sum, const struct mem_marks *marks)
{
	sum->samples += marks->samples;
	sum->known += marks->known;
	sum->marked += marks->marked;
}

#endif /* __PERF_MEM_CHANGES_H */
