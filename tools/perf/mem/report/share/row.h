/* SPDX-License-Identifier: GPL-2.0 */
/* A line with its sums and names, as the renderers want it. */
#ifndef __PERF_MEM_SHARE_ROW_H
#define __PERF_MEM_SHARE_ROW_H

#include "mem/output/view.h"
#include "mem/report/share/share.h"

/* A use is one thread's accesses to one address of a line, with its touches merged. */
struct share_use {
	struct mem_thread *thread;
	struct mem_mapping *mapping, *code;
	u64 vaddr;			/* 0 if unknown */
	u64 ip;
	unsigned int offset;
	struct share_counts counts;
};

/* One row is reused: share_row__load() fills it with line after line. */
struct share_row {
	const struct share *share;
	const struct share_line *line;
	struct share_counts counts;
	const struct mem_object *object;
	u64 object_offset;		/* in anonymous memory, from the start of the mapping */
	bool has_offset;

	struct share_use *uses;		/* by offset */
	u64 *pids, *tids, *paddrs;	/* ascending */
	size_t nr_uses, nr_pids, nr_tids, nr_paddrs;
	size_t nr_threads, nr_processes;	/* a number may have been used twice */
};

/* Makes room for the largest line, so that loading can't fail. */
int share_row__init(struct share_row *row, const struct share *share);
void share_row__exit(struct share_row *row);
void share_row__load(struct share_row *row, const struct share_line *line);

/* NAN if no sample has a latency. */
double share_counts__latency(const struct share_counts *counts);

#define SHARE_NAME_SIZE	512

/* The variable at the first offset that has one: "name" or "name+0x8". Or NULL. */
const char *share_row__symbol(const struct share_row *row, char name[SHARE_NAME_SIZE]);
/* Likewise for @use; but "name.head" or "struct ring.head" if the member is known. */
const char *share_row__variable(const struct share_row *row, const struct share_use *use,
				char name[SHARE_NAME_SIZE]);

/* text.c */
int share__show(struct share_row *row, const struct mem_view_opts *opts);
/* Tells what a reader must know of how the lines were found. */
void share__print_notes(const struct share *share, FILE *out);

/* export.c */
void share__json(struct share_row *row);
void share__csv(struct share_row *row);

#endif /* __PERF_MEM_SHARE_ROW_H */
