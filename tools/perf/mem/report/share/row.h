/* SPDX-License-Identifier: GPL-2.0 */
/* A line with its sums and names, as the renderers want it. */
#ifndef __PERF_MEM_SHARE_ROW_H
#define __PERF_MEM_SHARE_ROW_H

#include "mem/report/share/share.h"

/* A use is one thread's accesses to one address of a line. */
struct share_use {
	struct mem_thread *thread;
	struct mem_spot spot;		/* its vaddr is 0 if unknown */
	unsigned int offset;
	u8 skipped;			/* as for a sample; it then counts in the earlier line */
	bool is_victim, writes;
	struct mem_counts counts;
};

/* A field is a member, a lock, or failing those an offset, with all its uses. */
struct share_field {
	const struct share_use *uses;
	const struct share_use *writer, *reader;	/* the costliest of each; or NULL */
	u32 nr_uses;
	u32 nr_writers, nr_readers;	/* threads; a reader never writes it */
	unsigned int offset, size;	/* in the line; the size is 0 if unknown */
	bool is_victim;
	struct mem_counts counts;
	struct mem_name name;		/* by share_row__name(), at the first use's addresses */
};

/* One row is reused: share_row__load() fills it with line after line. */
struct share_row {
	const struct share *share;
	const struct share_line *line;
	struct mem_counts counts;
	const struct mem_mapping *mapping;
	u64 object_offset;		/* in anonymous memory, from the start of the mapping */
	bool has_offset;

	struct share_use *uses;		/* by offset */
	u64 *pids, *tids, *paddrs;	/* ascending */
	size_t nr_uses, nr_pids, nr_tids, nr_paddrs;
	size_t nr_threads, nr_processes;	/* a number may have been used twice */
	const struct mem_heap_object **blocks;	/* by address */
	size_t nr_blocks;

	/* After share_row__load_fields(). */
	struct share_field *fields;	/* by offset */
	size_t nr_fields;
	u8 *roles;			/* by task; 0 between calls */

	/* After share_row__sum(), for all the lines of a finding. */
	struct mem_counts sum;
	size_t sum_threads, sum_processes;

	struct share_sample **sorted;	/* private */
};

/* Makes room for the largest line, so that loading can't fail. */
int share_row__init(struct share_row *row, const struct share *share);
void share_row__exit(struct share_row *row);
void share_row__load(struct share_row *row, const struct share_line *line);
/* Also loads its first line. */
void share_row__sum(struct share_row *row, const struct share_finding *finding);

/* The virtual address of its line. */
static inline u64 share_use__line(const struct share_use *use)
{
	return use->spot.vaddr + use->skipped - use->offset;
}

#define SHARE_NAME_SIZE	512

/* The variable at the first offset that has one: "name" or "name+0x8". Or NULL. */
const char *share_row__symbol(const struct share_row *row, char name[SHARE_NAME_SIZE]);
const char *share_row__symbol_of(const struct share_row *row, const struct share_use *use,
				 char *name, int size);
/* Of the line's start in @block: negative if the block begins inside the line. */
s64 share_row__block_offset(const struct share_row *row, const struct mem_heap_object *block);
/* Where @block was allocated; never NULL. */
const struct heap_origin *share_row__origin(const struct share_row *row,
					    const struct mem_heap_object *block);

/* fields.c. This reads debug information. */
void share_row__load_fields(struct share_row *row);
/* The member of @use. Failing that, name->text is its variable, or empty. */
void share_row__name(const struct share_row *row, const struct share_use *use,
		     struct mem_name *name);

static inline const struct share_use *share_field__main_use(const struct share_field *field)
{
	return field->writer ?: field->reader;
}

#endif /* __PERF_MEM_SHARE_ROW_H */
