/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_ACCESS_H
#define __PERF_TICKS_ACCESS_H

#include "util/mem/record/ticks/counts.h"
#include "util/mem/record/ticks/place.h"

struct strbuf;
struct tick_watch;
union perf_event;

/* A tick or a breakpoint's hit, on its way to becoming a sample. */
struct tick_access {
	size_t record;			/* the offset of the kernel's sample in the round's copy */
	struct tick_event *event;
	u32 pid, tid;
	u64 id, time;
	struct tick_load load;		/* that it stands for */
	bool is_hit;
	int skip;
	struct tick_place place;

	u64 addr;			/* without a tag */
	enum tick_page page;
	u64 phys_addr, page_size;
	u64 reach;			/* a fault in an aligned block this large may replace it */
};

/* Whether pagemap gives this user frames. */
bool tick_pages__has_frames(void);

/*
 * Finds the page that is at the access's address now. @flags is /proc/kpageflags,
 * or negative; @frames says whether the physical address is wanted.
 */
void tick_access__find_page(struct tick_access *access, struct tick_process *process, int flags,
			    bool frames);

/* Takes back what the watches' changes have put in doubt. Sorts @accesses. */
void tick_accesses__check(struct tick_access *accesses, size_t nr, const struct tick_watch *code,
			  const struct tick_watch *data);

/* Appends the access's sample record, made from @raw, to @out. */
int tick_access__write(const struct tick_access *access, union perf_event *raw, struct strbuf *out);

#endif /* __PERF_TICKS_ACCESS_H */
