/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Layout advice. A program pays for each cache line that it fetches, so a layout
 * is judged by the lines that its hot loops need for one element:
 *
 *   fields.c	lists the parts of a struct that can be moved;
 *   evidence.c	finds those loops, the fields that they use, and whether they miss;
 *   arrange.c	puts the fields in a new order, and counts the lines of any order;
 *   advice.c	picks the change that saves enough lines, and words it.
 */
#ifndef __PERF_MEM_DATA_LAYOUT_H
#define __PERF_MEM_DATA_LAYOUT_H

#include "util/base/set.h"
#include "mem/resolve/types/layout.h"

#define LAYOUT_LINE		64
#define LAYOUT_MAX_LOOPS	16

/* What can be moved as one: a member of the struct itself, or a run of bit fields. */
struct layout_field {
	const char *name;
	u32 offset, size, align;
	bool is_first, is_last;		/* must stay so, as a base class or a flexible array */

	u32 loops;			/* a bit for each that uses it */
	u32 used_from, used_to;		/* the bytes in it that they use */
	bool is_written;
	u64 threads;			/* a bit for each that was sampled on it, modulo 64 */
	u32 place;			/* its offset in the plan that it is part of */
	int rank;			/* there */
	bool is_apart;			/* written by some threads, so kept from the rest */
};

struct layout_evidence {
	const char *type;		/* "struct node" */
	struct mem_decl decl;
	u32 size, align;
	struct layout_field *fields;	/* by offset */
	u32 nr_fields;

	/* Shares of the type's time. The loops are heaviest first. */
	double loops[LAYOUT_MAX_LOOPS];
	u32 nr_loops;
	double starts[LAYOUT_LINE];	/* by where in a line the element starts */

	bool is_scanned;		/* elements are visited in the order of their addresses */
	bool is_concurrent;		/* by threads that run at the same time */
};

struct layout_plan {
	struct layout_field *fields;	/* by place */
	u32 size;
	u32 nr_hot, hot_bytes;		/* the first fields that can be moved */
	u32 first_hot;
};

enum layout_kind {
	LAYOUT_REORDER,
	LAYOUT_SPLIT,
	LAYOUT_ALIGN,
};

struct layout_advice {
	char *text;			/* NULL if there is none */
	enum layout_kind kind;
	struct layout_field *order;	/* all fields; to be freed, like the text */
	u32 nr_fields;
	double lines_before, lines_after;	/* that a loop fetches for one element */
};

/* fields.c. Sets all that comes from the type alone. Free the fields even if it fails. */
int layout_evidence__init(struct layout_evidence *evidence, const struct mem_type *type,
			  struct mem_set *texts);
/* NULL in padding. */
struct layout_field *layout_evidence__field(const struct layout_evidence *evidence, u64 offset);

int layout_plan__hot_first(struct layout_plan *plan, const struct layout_evidence *evidence);
/* The lines for one element, on average. With an @align of 0, elements start where they did. */
double layout_plan__lines(const struct layout_plan *plan, const struct layout_evidence *evidence,
			  u32 align);

int layout_advice__make(struct layout_advice *advice, const struct layout_evidence *evidence);
const char *layout_kind__name(enum layout_kind kind);

#endif /* __PERF_MEM_DATA_LAYOUT_H */
