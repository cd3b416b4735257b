// SPDX-License-Identifier: GPL-2.0
/*
 * Code and pages are looked at some milliseconds after the access. What was
 * found counts only if the kernel has reported no change to it since.
 */
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/base/array.h"
#include "util/mem/record/ticks/access.h"
#include "util/mem/record/ticks/watch.h"

/* A fault is logged as it starts. Another thread's may have been under way at the access. */
#define FAULT_NS	(2 * NSEC_PER_MSEC)

static int compare_places(const void *first, const void *second)
{
	const struct tick_access *a = first, *b = second;

	return mem_compare(a->pid, b->pid) ?: mem_compare(a->addr, b->addr);
}

static int compare_records(const void *first, const void *second)
{
	const struct tick_access *a = first, *b = second;

	return mem_compare(a->time, b->time) ?: mem_compare(a->record, b->record);
}

/* The first of the sorted accesses that is in process @pid at or above @addr, or later. */
static struct tick_access *first_from(struct tick_access *accesses, size_t nr, u32 pid, u64 addr)
{
	while (nr) {
		struct tick_access *middle = &accesses[nr / 2];

		if (middle->pid < pid || (middle->pid == pid && middle->addr < addr)) {
			accesses = middle + 1;
			nr -= nr / 2 + 1;
		} else {
			nr /= 2;
		}
	}
	return accesses;
}

static void check_code(struct tick_access *accesses, size_t nr, const struct tick_change *change)
{
	for (struct tick_access *access = first_from(accesses, nr, change->pid, 0);
	     access < accesses + nr && access->pid == change->pid; access++) {
		u64 ip = access->place.pick.ip;

		if (change->time < access->time)
			continue;
		if (ip >= change->start && ip < change->end)
			access->skip = TICK_SKIP_CODE_CHANGED;
		/* An executable mapping may hold data too. */
		if (!access->page && access->addr >= change->start && access->addr < change->end)
			access->page = TICK_PAGE_CHANGED;
	}
}

static bool replaces_page(const struct tick_change *change, const struct tick_access *access)
{
	if (change->kind != TICK_CHANGE_FAULT)
		return change->time >= access->time &&
		       access->addr >= change->start && access->addr < change->end;

	return change->time + (change->tid == access->tid ? 0 : FAULT_NS) >= access->time &&
	       (change->start ^ access->addr) < access->reach;
}

static void check_data(struct tick_access *accesses, size_t nr, const struct tick_change *change,
		       u64 reach)
{
	u64 from = change->start - min(change->start, reach);

	for (struct tick_access *access = first_from(accesses, nr, change->pid, from);
	     access < accesses + nr && access->pid == change->pid &&
	     access->addr - min(access->addr, reach) < change->end; access++) {
		if (!access->page && replaces_page(change, access))
			access->page = TICK_PAGE_CHANGED;
	}
}

void tick_accesses__check(struct tick_access *accesses, size_t nr, const struct tick_watch *code,
			  const struct tick_watch *data)
{
	u64 reach = 0;

	if (!nr)
		return;

	for (size_t i = 0; i < nr; i++) {
		reach = max(reach, accesses[i].reach);
		if (tick_watch__has_gap(code))
			accesses[i].skip = TICK_SKIP_CODE_CHANGED;
		if (tick_watch__has_gap(data) && !accesses[i].page)
			accesses[i].page = TICK_PAGE_LATE;
	}

	qsort(accesses, nr, sizeof(*accesses), compare_places);
	for (size_t i = 0; i < code->nr; i++) {
		if (code->changes[i].kind != TICK_CHANGE_EXIT)
			check_code(accesses, nr, &code->changes[i]);
	}
	for (size_t i = 0; i < data->nr; i++) {
		if (data->changes[i].kind <= TICK_CHANGE_MAPPING)
			check_data(accesses, nr, &data->changes[i], reach);
	}
	qsort(accesses, nr, sizeof(*accesses), compare_records);
}
