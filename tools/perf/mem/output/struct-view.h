/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A structure as it lies in memory, for the rows of any report to open into: its
 * members, holes and cache lines, and under each member the code that uses it.
 */
#ifndef __PERF_MEM_STRUCT_VIEW_H
#define __PERF_MEM_STRUCT_VIEW_H

#include <stdio.h>
#include "mem/structures/structures.h"

struct mem_json;

struct mem_struct_view {
	struct mem_structures *structures;
	const struct mem_structure *structure;
	double cost;		/* that is 100% of the time */
	/* A word on how threads share @field, of up to 7 letters, or NULL. Optional. */
	const char *(*sharing)(void *priv, const struct mem_field *field);
	void *priv;
};

/* For a table's details(). Unless @all, members without samples and light lines are left out. */
void mem_struct_view__print(const struct mem_struct_view *view, bool all, FILE *out);
/* The members "members", and "lines" for the samples that are in none. */
void mem_struct_view__json(const struct mem_struct_view *view, struct mem_json *json);

#endif /* __PERF_MEM_STRUCT_VIEW_H */
