/* SPDX-License-Identifier: GPL-2.0 */
/* perf record's end of the channel. The program can write all of it, so nothing is trusted. */
#ifndef __PERF_HEAP_RINGS_H
#define __PERF_HEAP_RINGS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/mem/record/heap/preload/channel.h"
#include "util/tsc.h"

struct heap_message {
	u64 time;		/* as in the samples */
	u32 image;
	u8 kind, nr_args;
	u64 args[HEAP_MESSAGE_MAX_ARGS];
};

struct heap_rings {
	struct heap_channel *channel;
	struct ring_cursor *cursors, **queue;
	unsigned int nr;
	int clock;
	struct perf_tsc_conversion counter;	/* for HEAP_CLOCK_COUNTER */
	bool damaged;		/* the program wrote over a ring */
	char name[48];		/* for HEAP_CHANNEL_VARIABLE */
};

typedef void (*heap_message_fn)(const struct heap_message *message, void *priv);

int heap_rings__open(struct heap_rings *rings, int clock);
/* Programs that live on stop sending. */
void heap_rings__close(struct heap_rings *rings);

u64 heap_rings__now(struct heap_rings *rings);
/* Passes on what was sent up to now, in order of time. Returns how many messages that was. */
u64 heap_rings__drain(struct heap_rings *rings, heap_message_fn fn, void *priv);
/* A thread that was killed may have left a ring locked. */
void heap_rings__release(struct heap_rings *rings, u32 dead_image);

u64 heap_rings__nr_dropped(const struct heap_rings *rings);
/* Whether @address may have been freed since @time, and the message dropped. */
bool heap_rings__missed_free(struct heap_rings *rings, u32 image, u64 address, u64 time);

#endif /* __PERF_HEAP_RINGS_H */
