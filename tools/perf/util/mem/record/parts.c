// SPDX-License-Identifier: GPL-2.0
/* The table of the recorder's parts. */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include "util/debug.h"
#include "util/mem/record/parts.h"
#include "util/strbuf.h"

/* A part that is not built is NULL, so each can come with a patch of its own. */
#pragma weak mem_part_children
#pragma weak mem_part_ticks
#pragma weak mem_part_jobs
#pragma weak mem_part_coverage
#pragma weak mem_part_heap
#pragma weak mem_part_residency

static const struct mem_part_ops * const all_parts[MEM_MAX_PARTS] = {
	&mem_part_children,
	&mem_part_ticks,
	&mem_part_jobs,
	&mem_part_coverage,
	&mem_part_heap,
	&mem_part_residency,
};

/* Stops at the first part that fails, and gives its result. */
#define call_each(parts, callback, ...)							\
({											\
	struct mem_parts *__parts = (parts);						\
	int __err = 0;									\
											\
	for (int __i = 0; !__err && __i < __parts->nr; __i++) {				\
		struct mem_part *__part = &__parts->active[__i];			\
		__auto_type __call = (*__part->ops).callback;				\
											\
		__err = __call ? __call(__part->state, ##__VA_ARGS__) : 0;		\
	}										\
	__err;										\
})

/* A thread's copy of what it took from a ring: whole records, then the start of a cut one. */
static __thread struct strbuf taken;
static __thread size_t whole;

int mem_parts__create(struct mem_parts *parts, struct evlist *evlist, struct record_opts *opts,
		      const char *command)
{
	int err = 0;

	parts->recording.evlist = evlist;
	parts->recording.opts = opts;
	parts->recording.command = command;

	for (int i = 0; !err && i < MEM_MAX_PARTS; i++) {
		struct mem_part part = { .ops = all_parts[i] };

		err = part.ops ? part.ops->create(&part.state, &parts->recording) : 0;
		if (!part.state)
			continue;
		parts->active[parts->nr++] = part;
		parts->drains |= !!part.ops->drain;
		parts->sees_records |= !!part.ops->see_records;
	}
	return err;
}

int mem_parts__prepare(struct mem_parts *parts, void *to,
		       int write(void *to, void *records, size_t size),
		       int push(struct mmap *map, void *to, void *records, size_t size))
{
	parts->recording.to = to;
	parts->recording.write = write;
	parts->recording.push = push;
	return call_each(parts, prepare);
}

int mem_parts__start(struct mem_parts *parts, const struct perf_event_mmap_page *page)
{
	return call_each(parts, start, page);
}

int mem_parts__drain(struct mem_parts *parts, bool last)
{
	return call_each(parts, drain, last);
}

/* A record that wraps around its ring comes in two calls. It is held back until the second. */
int mem_parts__see_records(struct mem_parts *parts, void **data, size_t *size)
{
	const struct perf_event_header *header;

	if (!parts->sees_records)
		return 0;

	taken.len -= whole;
	if (taken.len)
		memmove(taken.buf, taken.buf + whole, taken.len);
	whole = 0;
	if (strbuf_add(&taken, *data, *size)) {
		pr_err("Not enough memory.\n");
		return -ENOMEM;
	}

	for (; whole + sizeof(*header) <= taken.len; whole += header->size) {
		header = (void *)taken.buf + whole;
		if (header->size < sizeof(*header) || header->size > taken.len - whole)
			break;
	}
	*data = taken.buf;
	*size = whole;
	return call_each(parts, see_records, *data, *size);
}

int mem_parts__see_trace(struct mem_parts *parts, const void *data, size_t size)
{
	return call_each(parts, see_trace, data, size);
}

int mem_parts__end_round(struct mem_parts *parts)
{
	return call_each(parts, end_round);
}

int mem_parts__timeout(struct mem_parts *parts)
{
	/* Unsigned, the -1 that stands for no timeout is the longest. */
	unsigned int shortest = -1;

	for (int i = 0; i < parts->nr; i++) {
		const struct mem_part *part = &parts->active[i];

		if (part->ops->timeout)
			shortest = min_t(unsigned int, shortest, part->ops->timeout(part->state));
	}
	return shortest;
}

int mem_parts__end_file(struct mem_parts *parts, bool last)
{
	return call_each(parts, end_file, last);
}

void mem_parts__destroy(struct mem_parts *parts)
{
	for (int i = 0; i < parts->nr; i++)
		parts->active[i].ops->destroy(parts->active[i].state);
	parts->nr = 0;
	strbuf_release(&taken);
}
