/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shared memory through which traced programs tell perf record of their
 * allocations. Both ends come from one build, so this is no interface.
 *
 * A writer never waits. It takes whichever ring is free and has room, and
 * failing that drops its message.
 */
#ifndef __PERF_HEAP_CHANNEL_H
#define __PERF_HEAP_CHANNEL_H

#include <stdint.h>

/* Its value is "ID:COOKIE": a System V segment, and proof that the id is still ours. */
#define HEAP_CHANNEL_VARIABLE	"PERF_HEAP_CHANNEL"

#define HEAP_RING_WORDS		(512U * 1024)
#define HEAP_DROPPED_BITS	20
#define HEAP_MAX_FRAMES		16
/* Instead of a clock id: arm64's counter, by which SPE stamps its records. */
#define HEAP_CLOCK_COUNTER	(-1)

/*
 * An image is a process from a fork or an exec to the next exec. Of messages
 * with the same time, the earlier kind counts as first: that can only end a
 * block early.
 */
enum heap_message_kind {
	HEAP_MESSAGE_FORKING,	/* the child's image */
	HEAP_MESSAGE_START,	/* pid, HEAP_START_* */
	HEAP_MESSAGE_STACK,	/* its hash, then return addresses */
	HEAP_MESSAGE_ALLOC,	/* address, size, the stack's hash, tid */
	HEAP_MESSAGE_RESIZED,	/* the same, then the old address; size 0 if that failed */
	HEAP_MESSAGE_FORKED,	/* the child's image */
	HEAP_MESSAGE_RESIZING,	/* address */
	HEAP_MESSAGE_FREE,	/* address */
};

#define HEAP_START_EXEC		1
#define HEAP_START_OWN_MALLOC	2

/* In a ring: the time, a word made by heap_message_head(), and the arguments. */
#define HEAP_MESSAGE_HEAD_WORDS	2
#define HEAP_MESSAGE_MAX_ARGS	(1 + HEAP_MAX_FRAMES)

static inline uint64_t heap_message_head(uint32_t image, unsigned int kind, unsigned int nr_args)
{
	return (uint64_t)image << 32 | kind << 8 | nr_args;
}

/* Each part has a pair of cache lines to itself. */
struct heap_ring {
	union {
		struct {
			uint32_t writer;	/* the image that holds the ring, or 0 */
			uint64_t head;
			uint64_t dropped;
		};
		char writers_part[128];
	};
	union {
		uint64_t tail;
		char readers_part[128];
	};
	uint64_t words[HEAP_RING_WORDS];
};

struct heap_channel {
	union {
		struct {
			uint64_t cookie;
			uint64_t pid_namespace, time_namespace;
			int32_t clock;
			uint32_t nr_rings;
			uint32_t closed;
			uint32_t dropped_a_free;
		};
		char read_mostly[128];
	};
	union {
		uint32_t nr_images;
		char written[128];
	};
	/* By heap_dropped_slot(), the time of the latest free that was dropped. */
	uint64_t dropped_frees[1U << HEAP_DROPPED_BITS];
	struct heap_ring rings[];
};

static inline uint64_t heap_hash(uint64_t word)
{
	return word * 0x9e3779b97f4a7c15ULL;
}

static inline uint32_t heap_dropped_slot(uint32_t image, uint64_t address)
{
	return heap_hash(address ^ (uint64_t)image << 44) >> (64 - HEAP_DROPPED_BITS);
}

static inline uint64_t heap_read_counter(void)
{
	uint64_t count = 0;

#ifdef __aarch64__
	asm volatile("isb; mrs %0, cntvct_el0; isb" : "=r" (count) : : "memory");
#endif
	return count;
}

#endif /* __PERF_HEAP_CHANNEL_H */
