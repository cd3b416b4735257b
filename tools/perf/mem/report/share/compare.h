/* SPDX-License-Identifier: GPL-2.0 */
/* What became of the contention of an earlier recording. */
#ifndef __PERF_MEM_SHARE_COMPARE_H
#define __PERF_MEM_SHARE_COMPARE_H

#include "mem/output/table.h"
#include "mem/report/share/row.h"

struct mem_json;

enum { SHARE_BEFORE, SHARE_NOW, SHARE_NR_SIDES };

/* A subject is what a finding is about, in words that hold from one run to the next. */
struct share_subject {
	u64 hash;			/* of owner and member */
	char *owner;			/* an allocation site, a variable or a mapping */
	char *member;			/* without indexes; or the function that writes it */
	u64 loose_hash;			/* without the site's line, which an edit moves */
	u64 owner_hash;			/* 0 for a mapping, which may hold anything */
	struct share_side {
		u32 nr_lines;		/* 0 if the recording has no contention there */
		u8 verdict;		/* of its costliest finding */
		double percent;		/* of the recording's cost */
	} sides[SHARE_NR_SIDES];
};

struct share_comparison {
	const char *baseline;		/* the file's name */
	struct mem_set subjects;
	size_t nr_subjects;		/* once finished, so many lead the set, costliest first */
	bool is_timed[SHARE_NR_SIDES];
	double false_percent[SHARE_NR_SIDES];
};

void share_comparison__init(struct share_comparison *comparison, const char *baseline);
void share_comparison__exit(struct share_comparison *comparison);
/* Keeps no pointer into the recording of @row. */
int share_comparison__add(struct share_comparison *comparison, struct share_row *row, int side);
int share_comparison__finish(struct share_comparison *comparison);

/* changes.c */
struct mem_table share_comparison__table(const struct share_comparison *comparison);
void share_comparison__print_head(const struct share_comparison *comparison, FILE *out);
void share_comparison__json(const struct share_comparison *comparison, struct mem_json *json);
void share_comparison__csv(const struct share_comparison *comparison);

#endif /* __PERF_MEM_SHARE_COMPARE_H */
