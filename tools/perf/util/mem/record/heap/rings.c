// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/cpumap.h"
#include "util/mem/record/heap/rings.h"

#define MIN_LOCKED_RINGS	8
#define BATCH			64
/* How far the reader goes before it makes room, and looks ahead, in words */
#define TAIL_STEP		(HEAP_RING_WORDS / 16)
#define PREFETCH		256

struct ring_cursor {
	struct heap_ring *ring;
	u64 next, end, tail;
	/* The first two words of the message at next. */
	u64 stamp, head;
};

static u64 namespace_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

static u32 seccomp_level(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[128];
	u32 level = 0;

	if (!status)
		return 0;
	while (fgets(line, sizeof(line), status))
		level += heap_seccomp_level(line);
	fclose(status);
	return level;
}

/* The file has no name that a perf that is killed would leave behind. */
int heap_rings__open(struct heap_rings *rings)
{
	unsigned int nr_cpus = cpu__max_present_cpu().cpu;
	unsigned int nr_locked = roundup_pow_of_two(max_t(unsigned int, nr_cpus, MIN_LOCKED_RINGS));
	unsigned int nr_own = 0;
	struct heap_channel *channel;

#ifdef __x86_64__
	if (rings->clock.of_stamps == HEAP_CLOCK_COUNTER)
		nr_own = nr_cpus;
#endif
	rings->nr = nr_own + nr_locked;
	rings->size = sizeof(*channel) + rings->nr * sizeof(*channel->rings);
	rings->cursors = calloc(rings->nr, sizeof(*rings->cursors));
	rings->queue = calloc(rings->nr, sizeof(*rings->queue));
	rings->fd = memfd_create("perf-heap", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (!rings->cursors || !rings->queue || rings->fd < 0 || fchmod(rings->fd, 0600) ||
	    ftruncate(rings->fd, rings->size) ||
	    fcntl(rings->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		return -errno;

	channel = mmap(NULL, rings->size, PROT_READ | PROT_WRITE, MAP_SHARED, rings->fd, 0);
	if (channel == MAP_FAILED)
		return -errno;

	channel->pid_namespace = namespace_of("/proc/self/ns/pid");
	channel->time_namespace = namespace_of("/proc/self/ns/time");
	channel->clock = rings->clock.of_stamps;
	channel->nr_cpu_rings = nr_own;
	channel->nr_locked_rings = nr_locked;
	channel->seccomp = seccomp_level();
	for (unsigned int i = 0; i < rings->nr; i++)
		rings->cursors[i].ring = &channel->rings[i];
	rings->channel = channel;
	return 0;
}

void heap_rings__close(struct heap_rings *rings)
{
	if (rings->channel) {
		__atomic_store_n(&rings->channel->closed, 1, __ATOMIC_RELAXED);
		munmap(rings->channel, rings->size);
		rings->channel = NULL;
	}
	if (rings->size && rings->fd >= 0)
		close(rings->fd);
	zfree(&rings->cursors);
	zfree(&rings->queue);
}

void heap_rings__give_up(struct heap_rings *rings)
{
	rings->damaged = true;
	rings->last_loss = ULLONG_MAX;
}

static const u64 *words_of(const struct ring_cursor *cursor)
{
	return (const u64 *)&cursor->ring->words[cursor->next % HEAP_RING_WORDS];
}

static noinline bool is_in_the_future(const struct heap_rings *rings, u64 stamp)
{
	struct heap_clock clock = rings->clock;

	heap_clock__read(&clock);
	return stamp > clock.latest.stamp &&
	       (stamp - clock.latest.stamp) * clock.scale > NSEC_PER_MSEC;
}

/* Whether there is another message from before the clock was last read. */
static __always_inline bool peek(struct heap_rings *rings, struct ring_cursor *cursor)
{
	u64 left = cursor->end - cursor->next, until = rings->clock.latest.stamp;
	const u64 *words = words_of(cursor);
	unsigned int nr_args;

	if (!left)
		return false;

	if (left > PREFETCH)
		__builtin_prefetch(words + PREFETCH);
	cursor->stamp = __atomic_load_n(&words[0], __ATOMIC_RELAXED);
	cursor->head = __atomic_load_n(&words[1], __ATOMIC_RELAXED);
	nr_args = HEAP_HEAD_NR_ARGS(cursor->head);
	if (left > HEAP_RING_WORDS || nr_args > HEAP_MESSAGE_MAX_ARGS ||
	    left < HEAP_MESSAGE_HEAD_WORDS + nr_args ||
	    (cursor->stamp > until && is_in_the_future(rings, cursor->stamp))) {
		heap_rings__give_up(rings);
		cursor->next = cursor->end;
		return false;
	}
	return cursor->stamp <= until;
}

static __always_inline void take(struct heap_rings *rings, struct ring_cursor *cursor,
				 struct heap_message *message)
{
	message->time = heap_clock__time(&rings->clock, cursor->stamp);
	message->head = cursor->head;
	message->ring = cursor->ring;
	message->args = words_of(cursor) + HEAP_MESSAGE_HEAD_WORDS;
	cursor->next += HEAP_MESSAGE_HEAD_WORDS + HEAP_HEAD_NR_ARGS(cursor->head);
}

/* Seldom, since the writer reads it for each message. Pairs with the load in has_room(). */
static void make_room(struct ring_cursor *cursor, u64 step)
{
	if (cursor->next - cursor->tail > step) {
		cursor->tail = cursor->next;
		__atomic_store_n(&cursor->ring->tail, cursor->tail, __ATOMIC_RELEASE);
	}
}

static bool is_before(const struct ring_cursor *a, const struct ring_cursor *b)
{
	if (a->stamp != b->stamp)
		return a->stamp < b->stamp;
	return HEAP_HEAD_KIND(a->head) < HEAP_HEAD_KIND(b->head);
}

/* The queue is a binary heap with the earliest message first. */
static void sift_down(struct ring_cursor **queue, unsigned int nr, unsigned int at)
{
	struct ring_cursor *cursor = queue[at];

	for (unsigned int child; (child = 2 * at + 1) < nr; at = child) {
		if (child + 1 < nr && is_before(queue[child + 1], queue[child]))
			child++;
		if (!is_before(queue[child], cursor))
			break;
		queue[at] = queue[child];
	}
	queue[at] = cursor;
}

static void note_losses(struct heap_rings *rings)
{
	u32 *flag = &rings->channel->dropped_a_free;
	struct heap_clock clock = rings->clock;

	if (__atomic_load_n(flag, __ATOMIC_RELAXED) &&
	    __atomic_exchange_n(flag, 0, __ATOMIC_SEQ_CST))
		rings->last_loss = max(rings->last_loss, heap_clock__read(&clock));
}

/*
 * A free is sent before the block can be given out again. So if that next
 * allocation is from before we began to look, we are sure to see the free too.
 */
u64 heap_rings__drain(struct heap_rings *rings, heap_messages_fn fn, void *priv)
{
	struct ring_cursor **queue = rings->queue;
	unsigned int nr = 0;
	u64 count = 0;

	heap_clock__read(&rings->clock);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	note_losses(rings);
	for (unsigned int i = 0; i < rings->nr; i++) {
		struct ring_cursor *cursor = &rings->cursors[i];

		/* Pairs with the stores in ring__send() and ring__try_own(). */
		cursor->end = __atomic_load_n(&cursor->ring->head, __ATOMIC_ACQUIRE);
		if (peek(rings, cursor))
			queue[nr++] = cursor;
	}
	for (unsigned int i = nr / 2; i--; )
		sift_down(queue, nr, i);

	while (nr) {
		struct heap_message batch[BATCH];
		unsigned int size = 0;

		while (nr && size < BATCH) {
			/* In registers, for as long as no other ring's turn may have come */
			struct ring_cursor cursor = *queue[0];
			u64 turn = nr > 2 ? min(queue[1]->stamp, queue[2]->stamp) :
				   nr > 1 ? queue[1]->stamp : ULLONG_MAX;
			bool more;

			do {
				take(rings, &cursor, &batch[size++]);
				more = peek(rings, &cursor);
			} while (more && size < BATCH && cursor.stamp < turn);

			*queue[0] = cursor;
			if (!more)
				queue[0] = queue[--nr];
			sift_down(queue, nr, 0);
		}
		fn(batch, size, priv);
		count += size;
		if (nr)
			make_room(queue[0], TAIL_STEP);
	}
	for (unsigned int i = 0; i < rings->nr; i++)
		make_room(&rings->cursors[i], 0);
	return count;
}

void heap_rings__release(struct heap_rings *rings, u32 dead_image)
{
	for (unsigned int i = 0; i < rings->nr; i++) {
		u32 *writer = &rings->cursors[i].ring->writer;

		if (__atomic_load_n(writer, __ATOMIC_RELAXED) == dead_image)
			__atomic_store_n(writer, 0, __ATOMIC_RELEASE);
	}
}

u64 heap_rings__nr_dropped(const struct heap_rings *rings)
{
	u64 sum = 0;

	for (unsigned int i = 0; i < rings->nr; i++)
		sum += __atomic_load_n(&rings->cursors[i].ring->dropped, __ATOMIC_RELAXED);
	return sum;
}

bool heap_rings__dropped_since(struct heap_rings *rings, u32 family, u64 address, u64 time)
{
	u32 slot = heap_dropped_slot(family, address);
	u64 stamp = __atomic_load_n(&rings->channel->dropped_frees[slot], __ATOMIC_RELAXED);
	u64 dropped = heap_clock__time(&rings->clock, stamp);
	s64 age = rings->clock.latest.time - dropped;

	/* The scale of the clock may have been up to 0.1% different since. */
	return rings->damaged || (stamp && dropped + llabs(age) / 1024 >= time);
}
