/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record calls. Each function runs that callback of part.h, for every part. */
#ifndef __PERF_MEM_PARTS_H
#define __PERF_MEM_PARTS_H

#include "util/mem/record/part.h"

#define MEM_MAX_PARTS	6

struct mem_parts {
	struct mem_recording recording;
	struct mem_part {
		const struct mem_part_ops *ops;
		void *state;
	} active[MEM_MAX_PARTS];
	int nr;
	bool drains;		/* a part reads the rings, so perf record must not */
	bool sees_records;
};

int mem_parts__create(struct mem_parts *parts, struct evlist *evlist, struct record_opts *opts,
		      const char *command);
int mem_parts__prepare(struct mem_parts *parts, void *to,
		       int write(void *to, void *records, size_t size),
		       int push(struct mmap *map, void *to, void *records, size_t size));
int mem_parts__start(struct mem_parts *parts, const struct perf_event_mmap_page *page);
int mem_parts__drain(struct mem_parts *parts, bool last);
/* Takes bytes from a ring, and leaves in @data and @size what is to be written for them. */
int mem_parts__see_records(struct mem_parts *parts, void **data, size_t *size);
int mem_parts__see_trace(struct mem_parts *parts, const void *data, size_t size);
int mem_parts__end_round(struct mem_parts *parts);
int mem_parts__timeout(struct mem_parts *parts);
int mem_parts__end_file(struct mem_parts *parts, bool last);
void mem_parts__destroy(struct mem_parts *parts);

#endif /* __PERF_MEM_PARTS_H */
