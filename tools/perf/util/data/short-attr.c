// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/data/short-attr.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"

/*
 * The size of perf 5.13 to 6.2. Less would gain nothing, as a perf before 6.0
 * refuses PERF_RECORD_FINISHED_INIT. It would also do harm: in a stream, stock
 * perf takes the ids that follow a short attr for its missing fields.
 */
#define LEAST_SIZE PERF_ATTR_SIZE_VER7

static u32 short_size(const void *attr, u32 size)
{
	while (size >= LEAST_SIZE + sizeof(u64) &&
	       !memchr_inv(attr + size - sizeof(u64), 0, sizeof(u64)))
		size -= sizeof(u64);
	return size;
}

u32 evlist__short_attr_size(struct evlist *evlist)
{
	struct evsel *evsel;
	u32 size = LEAST_SIZE;

	evlist__for_each_entry(evlist, evsel)
		size = max(size, short_size(&evsel->core.attr, sizeof(evsel->core.attr)));
	return size;
}

int perf_event__process_short_attr(const struct perf_tool *tool, const union perf_event *event,
				   perf_event__handler_t process)
{
	u32 old_size = event->attr.attr.size, size = short_size(&event->attr.attr, old_size);
	size_t ids_offset = sizeof(event->header) + old_size;
	union perf_event *copy = memdup(event, event->header.size);
	int err;

	if (!copy)
		return -ENOMEM;

	copy->attr.attr.size = size;
	copy->header.size -= old_size - size;
	memcpy(perf_record_header_attr_id(copy), (void *)event + ids_offset,
	       event->header.size - ids_offset);
	err = process(tool, copy, NULL, NULL);
	free(copy);
	return err;
}
