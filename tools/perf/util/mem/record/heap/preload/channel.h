/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shared memory through which traced programs tell perf record of their
 * allocations. Both ends come from one build, so this is no interface.
 *
 * A writer never waits. It takes its CPU's own ring, or else whichever of the
 * other rings is free and has room, and failing that drops its message.
 */
#ifndef __PERF_HEAP_CHANNEL_H
#define __PERF_HEAP_CHANNEL_H

#include <stdint.h>

/* Its value is "DEVICE:INODE:PATH". The numbers prove that the path still leads to us. */
#define HEAP_CHANNEL_VARIABLE	"PERF_HEAP_CHANNEL"

#define HEAP_RING_WORDS		(512U * 1024)
#define HEAP_DROPPED_BITS	20
#define HEAP_MAX_FRAMES		16
/* Instead of a clock id: heap_read_counter(). */
#define HEAP_CLOCK_COUNTER	(-1)

/*
 * An image is a process from a fork or an exec to the next exec. A family is an
 * image and all that it forks, and has that first image's number. Of messages with
 * the same time, the earlier kind counts as first: that can only end a block early.
 */
enum heap_message_kind {
	HEAP_MESSAGE_FORKING,	/* the child's image */
	HEAP_MESSAGE_START,	/* pid, an enum heap_outcome */
	HEAP_MESSAGE_STACK,	/* its hash, then return addresses */
	HEAP_MESSAGE_ALLOC,	/* address, size, the stack's hash */
	HEAP_MESSAGE_RESIZED,	/* the same, then the old address; size 0 if that failed */
	HEAP_MESSAGE_FORKED,	/* the child's image */
	HEAP_MESSAGE_RESIZING,	/* address */
	HEAP_MESSAGE_FREE,	/* address */
	HEAP_MESSAGE_STOP,	/* an enum heap_outcome */
};

/* Whether a process is traced, or why it is not. */
enum heap_outcome {
	HEAP_TRACED,
	HEAP_TRACED_CHILD,
	HEAP_OWN_MALLOC,
	/* From here on, the library stays out of the way. */
	HEAP_SANITIZER,
	HEAP_SECCOMP,
	HEAP_NO_CLOCK,
	HEAP_ADDRESS_LIMIT,
	HEAP_NR_OUTCOMES
};

/* In a ring: the time, a word made by heap_message_head(), and the arguments. */
#define HEAP_MESSAGE_HEAD_WORDS	2
#define HEAP_MESSAGE_MAX_ARGS	(1 + HEAP_MAX_FRAMES)

static inline uint64_t heap_message_head(uint32_t image, uint32_t tid, unsigned int kind,
					 unsigned int nr_args)
{
	return (uint64_t)image << 32 | tid << 10 | kind << 6 | nr_args;
}

#define HEAP_HEAD_IMAGE(head)	((uint32_t)((head) >> 32))
#define HEAP_HEAD_TID(head)	((uint32_t)(head) >> 10)
#define HEAP_HEAD_KIND(head)	((uint32_t)(head) >> 6 & 15)
#define HEAP_HEAD_NR_ARGS(head)	((uint32_t)(head) & 63)

/* Each part has a pair of cache lines to itself. */
struct heap_ring {
	union {
		struct {
			uint64_t head;
			uint64_t dropped;
			uint32_t writer;	/* the image that holds the ring, or 0 */
		};
		char writers_part[128];
	};
	union {
		uint64_t tail;
		char readers_part[128];
	};
	/* A message does not wrap around: it runs on into the spare words. */
	uint64_t words[HEAP_RING_WORDS + 32];
};

struct heap_channel {
	union {
		struct {
			uint64_t pid_namespace, time_namespace;
			int32_t clock;
			uint32_t nr_cpu_rings;		/* these come first */
			uint32_t nr_locked_rings;	/* a power of 2 */
			uint32_t seccomp;		/* perf's own heap_seccomp_level() */
			uint32_t closed;
			uint32_t season;		/* changes a few times a second */
			uint32_t dropped_a_free;	/* since perf record last looked */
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

static inline uint32_t heap_dropped_slot(uint32_t family, uint64_t address)
{
	return heap_hash(address ^ (uint64_t)family << 44) >> (64 - HEAP_DROPPED_BITS);
}

/* On x86 a fence would double the cost, so the CPU may read it a little early. */
static inline uint64_t heap_read_counter(void)
{
	uint64_t count = 0;

#if defined(__x86_64__)
	count = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	asm volatile("isb; mrs %0, cntvct_el0" : "=r" (count) : : "memory");
#endif
	return count;
}

/* Summed over the lines of /proc/self/status, this grows with each seccomp filter. */
static inline uint32_t heap_seccomp_level(const char *line)
{
	uint32_t number = 0;

	for (const char *name = "Seccomp"; *name; name++) {
		if (*line++ != *name)
			return 0;
	}
	for (; *line && *line != '\n'; line++) {
		if (*line >= '0' && *line <= '9')
			number = number * 10 + *line - '0';
	}
	return number;
}

#endif /* __PERF_HEAP_CHANNEL_H */
