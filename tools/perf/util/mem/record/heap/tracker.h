/* SPDX-License-Identifier: GPL-2.0 */
/* Follows every block of every traced process, and writes those that a sample hits. */
#ifndef __PERF_HEAP_TRACKER_H
#define __PERF_HEAP_TRACKER_H

#include <linux/list.h>
#include "util/hashmap.h"
#include "util/mem/record/heap/execs.h"
#include "util/mem/record/heap/freed.h"
#include "util/mem/record/heap/live.h"
#include "util/mem/record/heap/rings.h"
#include "util/mem/record/heap/writer.h"

#define HEAP_RESIZING_BITS	8
#define HEAP_LONE_FREE_BITS	6
#define HEAP_ANY_PID		(-1)

/* A free of no block that we know */
struct lone_free {
	u64 start, time;
	const struct heap_ring *ring;
};

struct heap_tracker {
	struct heap_rings rings;
	struct heap_writer writer;
	struct heap_execs execs;
	struct list_head images;
	struct hashmap by_id, by_pid;
	struct heap_image *recent;
	struct live_pool pool;
	struct freed_blocks freed;
	/* By their address, the numbers in @freed of blocks that realloc() is at work on. */
	u64 resizing[1 << HEAP_RESIZING_BITS];
	struct lone_free lone_frees[1 << HEAP_LONE_FREE_BITS];
	u64 last_lone_free;
	u64 caught_up;			/* to this time */
	u64 nr_lineages;
	u64 losses_checked;		/* against the blocks that are in the file */
	u64 nr_untracked;		/* blocks that there was no room for */
	struct heap_losses losses, written_losses;
};

/* Call heap_tracker__exit() even if this fails. */
int heap_tracker__init(struct heap_tracker *tracker, int sample_clock, int stamp_clock);
void heap_tracker__exit(struct heap_tracker *tracker);

/* Each file gets the objects that its own samples hit. */
void heap_tracker__start_file(struct heap_tracker *tracker);

/* Takes in what the programs have sent. Returns how many messages that was. */
u64 heap_tracker__catch_up(struct heap_tracker *tracker);

/* These two are for what happened before @tracker->caught_up. */
void heap_tracker__sample(struct heap_tracker *tracker, s32 pid, u64 address, u64 time);
/* From @time on, @pid is another program or another process. */
void heap_tracker__pid_replaced(struct heap_tracker *tracker, s32 pid, u64 time);

/* Notices processes that have gone, and lets go of those that went before @samples_seen. */
void heap_tracker__sweep(struct heap_tracker *tracker, u64 samples_seen);

/* Brings @losses up to date, and writes what is new in it. */
void heap_tracker__write_losses(struct heap_tracker *tracker);

#endif /* __PERF_HEAP_TRACKER_H */
