/* SPDX-License-Identifier: GPL-2.0 */
/* perf record's end of the channel. The program can write all of it, so nothing is trusted. */
#ifndef __PERF_HEAP_RINGS_H
#define __PERF_HEAP_RINGS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/mem/record/heap/clock.h"
#include "util/mem/record/heap/preload/channel.h"

struct heap_message {
	u64 time;		/* as in the samples */
	u64 head;
	const struct heap_ring *ring;
	const u64 *args;	/* in the ring, where the program could still change them */
};

struct heap_rings {
	struct heap_channel *channel;
	size_t size;
	int fd;
	struct ring_cursor *cursors, **queue;
	unsigned int nr;
	struct heap_clock clock;
	u64 last_loss;		/* no free has been missed since this time */
	bool damaged;		/* the program wrote over a ring */
};

typedef void (*heap_messages_fn)(const struct heap_message *messages, unsigned int nr, void *priv);

/* The caller has set @rings->clock. Call heap_rings__close() even if this fails. */
int heap_rings__open(struct heap_rings *rings);
/* Programs that live on stop sending. */
void heap_rings__close(struct heap_rings *rings);

/* Passes on what was sent up to now, in order of time. Returns how many messages that was. */
u64 heap_rings__drain(struct heap_rings *rings, heap_messages_fn fn, void *priv);
/* A thread that was killed may have left a ring locked. */
void heap_rings__release(struct heap_rings *rings, u32 dead_image);

/* From now on, any free may have been missed. */
void heap_rings__give_up(struct heap_rings *rings);
u64 heap_rings__nr_dropped(const struct heap_rings *rings);
bool heap_rings__dropped_since(struct heap_rings *rings, u32 family, u64 address, u64 time);

/* Whether @address may have been freed since @time, and the message lost. */
static inline bool heap_rings__missed_free(struct heap_rings *rings, u32 family, u64 address,
					   u64 time)
{
	return time <= rings->last_loss && heap_rings__dropped_since(rings, family, address, time);
}

#endif /* __PERF_HEAP_RINGS_H */
