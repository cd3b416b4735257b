/* SPDX-License-Identifier: GPL-2.0 */
/*
 * People change data structures, not addresses. This pools samples by structure,
 * over all its elements, blocks and lifetimes; then by member; then by instruction.
 *
 * Names are known only after the read, so keep each access as a struct mem_sample,
 * and pass those to mem_structures__add() then. What is pooled never moves, and
 * lives until mem_structures__exit().
 */
#ifndef __PERF_MEM_STRUCTURES_H
#define __PERF_MEM_STRUCTURES_H

#include "mem/resolve/heap-sites.h"
#include "mem/structures/sample.h"

enum mem_structure_kind {
	MEM_STRUCTURE_VARIABLE,
	MEM_STRUCTURE_SITE,		/* the blocks of one type from one allocation site */
	MEM_STRUCTURE_TYPE,		/* known by the pointer that led to it, or by its type */
	MEM_STRUCTURE_STACK,
	MEM_STRUCTURE_UNNAMED,		/* all else in the mappings of one name */
};

struct mem_structure {
	u32 id;				/* dense, from 0 */
	enum mem_structure_kind kind;
	const char *name;		/* never NULL */
	const struct mem_type *type;	/* of one element; NULL if unknown */
	const struct heap_origin *origin;	/* of the first block, or NULL */
	struct mem_field *fields;	/* a list, in no order */
	struct mem_counts counts;
};

/*
 * A field is one member in all elements of a structure, where an array in the
 * element is one member too. The samples whose member is unknown make one field.
 */
struct mem_field {
	u32 id;
	struct mem_field *next;
	struct mem_structure *structure;
	struct mem_name *name;		/* of its first sample; NULL if unknown */
	u64 offset, size;		/* in mem_structure::type, with each index as 0 */
	u32 nr_threads, nr_writers;
	struct mem_instruction *instructions;	/* a list, in no order */
	struct mem_counts counts;
};

/* One instruction's accesses to a field. Each call chain, and each process, counts apart. */
struct mem_instruction {
	u32 id;
	struct mem_instruction *next;
	struct mem_field *field;
	struct mem_spot spot;		/* of its first sample */
	struct mem_counts counts;
};

/* Where one sample is. Without a name, the addresses are its own and the size is 0. */
struct mem_place {
	struct mem_field *field;
	struct mem_instruction *instruction;
	u64 element;			/* the address of the mem_structure::type around it */
	u64 start, size;		/* of the member */
};

struct mem_structures {
	struct mem_reader *reader;
	struct mem_names *names;
	bool no_members;		/* set this to read no debug information for them */
	bool splits_stacks;		/* and this to pool their scalars by type too */
	struct mem_pool structures, fields, instructions;

	/* Private. */
	struct mem_set by_key, places, users;
};

void mem_structures__init(struct mem_structures *structures, struct mem_reader *reader,
			  struct mem_names *names);
void mem_structures__exit(struct mem_structures *structures);

/* These two return 0, -ENOMEM or -E2BIG. The first counts nothing. */
int mem_structures__find(struct mem_structures *structures, const struct mem_sample *sample,
			 struct mem_place *place);
/* @cost is from mem_access__cost(). */
int mem_structures__add(struct mem_structures *structures, const struct mem_sample *sample,
			float cost, struct mem_place *place);

const char *mem_structure_kind__name(enum mem_structure_kind kind);

#endif /* __PERF_MEM_STRUCTURES_H */
