/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf mem data: which data structures take the time.
 *
 *	mem_data__init(&data, reader) ?: mem_reader__run(reader, mem_data__add, &data) ?:
 *	mem_data__finish(&data);
 *
 * Then data.objects has the rows, heaviest first. Exit @data whatever has failed.
 */
#ifndef __PERF_MEM_DATA_H
#define __PERF_MEM_DATA_H

#include "mem/model/changes.h"
#include "mem/output/table.h"
#include "mem/report/data/layout.h"
#include "mem/structures/structures.h"

struct mem_view_opts;

enum mem_facet {
	MEM_FACET_PAGE_SIZE,
	MEM_FACET_NODE,
	MEM_FACET_LEVEL,		/* the address of its name */
	MEM_FACETS,
};

/* The part of an object's time that was on one page size, node or cache level. */
struct mem_data_part {
	u64 value;
	struct mem_counts counts;
};

struct mem_data_parts {
	struct mem_data_part *entries;	/* heaviest first */
	size_t nr;
};

struct mem_data_object {
	const struct mem_structure *structure;
	double time_percent;
	/* Advice is about a type. Of the objects that have the type, the heaviest has it. */
	struct layout_advice advice;
	double advice_percent;		/* the time of them all */
	struct mem_data_parts parts[MEM_FACETS];
};

struct mem_data_sample {
	struct mem_sample sample;
	u64 time;
	float cost;
	u32 instruction;		/* its id; set by mem_data__finish(), like the next */
	u64 in_element;			/* the offset of its address in the structure's type */
	const char *level;		/* NULL if unknown */
	s16 node;			/* -1 if unknown */
	u8 page_shift;			/* 0 if unknown */
};

struct mem_data {
	struct mem_reader *reader;
	struct mem_data_object *objects;
	size_t nr;
	double cost, untyped_cost;
	bool is_timed, has_latency;
	const struct mem_type *undecided;	/* the first with too few samples for advice */
	struct mem_changes *changes;	/* since a baseline, or NULL */
	bool in_ms;			/* their costs are; or else they are percentages */
	double total[MEM_SIDES];

	struct mem_names *names;
	struct mem_structures structures;
	struct mem_set samples;		/* in time order */
	bool *is_shared;		/* by field: two threads used one element's */
	size_t max_fields;
};

int mem_data__init(struct mem_data *data, struct mem_reader *reader);
/* A mem_access_fn. */
int mem_data__add(const struct mem_access *access, void *data);
int mem_data__finish(struct mem_data *data);
void mem_data__exit(struct mem_data *data);

/* The name of its type, or NULL. */
const char *mem_data_object__type(const struct mem_data_object *object);

/* evidence.c: gives the objects their advice. */
int mem_data__advise(struct mem_data *data);

/* compare.c. @data gets @changes. Without them the table has no rows. */
int mem_data__compare(const struct mem_data *before, struct mem_data *data,
		      struct mem_changes *changes);
struct mem_table mem_data__changes_table(struct mem_data *data);

/* text.c */
int mem_data__print(struct mem_data *data, const struct mem_view_opts *opts);

#endif /* __PERF_MEM_DATA_H */
