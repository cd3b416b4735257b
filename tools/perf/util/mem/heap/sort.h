/* SPDX-License-Identifier: GPL-2.0 */
/* The alloc_site sort key of perf report. Unless it is in use, these do nothing. */
#ifndef __PERF_HEAP_SORT_H
#define __PERF_HEAP_SORT_H

struct evlist;
struct machine;
struct mem_info;
struct perf_sample;
struct perf_session;
struct perf_tool;
struct thread;
union perf_event;

/* After setup_sorting(), and before the records are processed. */
int alloc_site__init(struct perf_session *session);
/* These two take the place of perf_event__process_*(), and call them. */
int alloc_site__process_mmap2(const struct perf_tool *tool, union perf_event *event,
			      struct perf_sample *sample, struct machine *machine);
int alloc_site__process_event_update(const struct perf_tool *tool, union perf_event *event,
				     struct evlist **evlist);
int alloc_site__resolve(struct mem_info *mi, struct thread *thread,
			const struct perf_sample *sample);
unsigned int alloc_site__width(struct mem_info *mi);
/* Fails, with a message, unless the recording had sound heap objects. */
int alloc_site__check(void);
void alloc_site__exit(void);

#endif /* __PERF_HEAP_SORT_H */
