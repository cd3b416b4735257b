// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/cpumap.h"
#include "util/mem/record/heap/rings.h"

#define MIN_RINGS	16

struct ring_cursor {
	struct heap_ring *ring;
	u64 next, end;
	/* The first two words of the message at next. */
	u64 time, head;
};

static u64 namespace_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

/*
 * System V memory needs no descriptor, which a program might close or count,
 * and no name, which a perf that is killed would leave behind.
 */
static struct heap_channel *new_channel(unsigned int nr_rings, int *id)
{
	struct heap_channel *channel;

	*id = shmget(IPC_PRIVATE, sizeof(*channel) + nr_rings * sizeof(*channel->rings),
		     IPC_CREAT | SHM_NORESERVE | 0600);
	if (*id < 0)
		return NULL;

	channel = shmat(*id, NULL, 0);
	/* Linux lets others attach it for as long as anyone has it. */
	shmctl(*id, IPC_RMID, NULL);
	return channel == (void *)-1 ? NULL : channel;
}

int heap_rings__open(struct heap_rings *rings, int clock)
{
	struct heap_channel *channel;
	u64 cookie;
	int id;

	rings->clock = clock;
	rings->nr = roundup_pow_of_two(max(2 * cpu__max_present_cpu().cpu, MIN_RINGS));
	rings->cursors = calloc(rings->nr, sizeof(*rings->cursors));
	rings->queue = calloc(rings->nr, sizeof(*rings->queue));
	if (!rings->cursors || !rings->queue || getrandom(&cookie, sizeof(cookie), 0) < 0)
		return -errno;

	channel = new_channel(rings->nr, &id);
	if (!channel)
		return -errno;

	channel->cookie = cookie;
	channel->pid_namespace = namespace_of("/proc/self/ns/pid");
	channel->time_namespace = namespace_of("/proc/self/ns/time");
	channel->clock = clock;
	channel->nr_rings = rings->nr;
	for (unsigned int i = 0; i < rings->nr; i++)
		rings->cursors[i].ring = &channel->rings[i];
	rings->channel = channel;
	snprintf(rings->name, sizeof(rings->name), "%d:%" PRIx64, id, cookie);
	return 0;
}

void heap_rings__close(struct heap_rings *rings)
{
	if (rings->channel) {
		__atomic_store_n(&rings->channel->closed, 1, __ATOMIC_RELAXED);
		shmdt(rings->channel);
		rings->channel = NULL;
	}
	zfree(&rings->cursors);
	zfree(&rings->queue);
}

static u64 sample_time(struct heap_rings *rings, u64 raw)
{
	return rings->clock == HEAP_CLOCK_COUNTER ? tsc_to_perf_time(raw, &rings->counter) : raw;
}

static u64 raw_now(const struct heap_rings *rings)
{
	struct timespec time;

	if (rings->clock == HEAP_CLOCK_COUNTER)
		return heap_read_counter();

	clock_gettime(rings->clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

u64 heap_rings__now(struct heap_rings *rings)
{
	return sample_time(rings, raw_now(rings));
}

static u64 word_at(const struct ring_cursor *cursor, unsigned int offset)
{
	return __atomic_load_n(&cursor->ring->words[(cursor->next + offset) % HEAP_RING_WORDS],
			       __ATOMIC_RELAXED);
}

/* Whether there is another message from before @until. */
static bool peek(struct heap_rings *rings, struct ring_cursor *cursor, u64 until)
{
	u64 left = cursor->end - cursor->next;
	u8 nr_args;

	if (!left)
		return false;

	cursor->time = word_at(cursor, 0);
	cursor->head = word_at(cursor, 1);
	nr_args = cursor->head;
	if (left > HEAP_RING_WORDS || nr_args > HEAP_MESSAGE_MAX_ARGS ||
	    left < HEAP_MESSAGE_HEAD_WORDS + (u64)nr_args ||
	    (cursor->time > until && cursor->time > raw_now(rings) + NSEC_PER_MSEC)) {
		rings->damaged = true;
		cursor->next = cursor->end;
		return false;
	}
	return cursor->time <= until;
}

static void take(struct heap_rings *rings, struct ring_cursor *cursor, struct heap_message *message)
{
	message->time = sample_time(rings, cursor->time);
	message->image = cursor->head >> 32;
	message->kind = cursor->head >> 8;
	message->nr_args = cursor->head;
	for (unsigned int i = 0; i < message->nr_args; i++)
		message->args[i] = word_at(cursor, HEAP_MESSAGE_HEAD_WORDS + i);
	cursor->next += HEAP_MESSAGE_HEAD_WORDS + message->nr_args;
}

static bool is_before(const struct ring_cursor *a, const struct ring_cursor *b)
{
	return a->time != b->time ? a->time < b->time : (u16)a->head < (u16)b->head;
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

/*
 * A free is sent before the block can be given out again. So if that next
 * allocation is from before we began to look, we are sure to see the free too.
 */
u64 heap_rings__drain(struct heap_rings *rings, heap_message_fn fn, void *priv)
{
	struct ring_cursor **queue = rings->queue;
	u64 until = raw_now(rings), count = 0;
	struct heap_message message;
	unsigned int nr = 0;

	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	for (unsigned int i = 0; i < rings->nr; i++) {
		struct ring_cursor *cursor = &rings->cursors[i];

		/* Pairs with the store in send(). */
		cursor->end = __atomic_load_n(&cursor->ring->head, __ATOMIC_ACQUIRE);
		if (peek(rings, cursor, until))
			queue[nr++] = cursor;
	}
	for (unsigned int i = nr / 2; i--; )
		sift_down(queue, nr, i);

	for (; nr; count++) {
		take(rings, queue[0], &message);
		fn(&message, priv);
		if (!peek(rings, queue[0], until)) {
			/* Pairs with the load in has_room(). */
			__atomic_store_n(&queue[0]->ring->tail, queue[0]->next, __ATOMIC_RELEASE);
			queue[0] = queue[--nr];
		}
		sift_down(queue, nr, 0);
	}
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

bool heap_rings__missed_free(struct heap_rings *rings, u32 image, u64 address, u64 time)
{
	struct heap_channel *channel = rings->channel;
	u64 dropped;

	if (rings->damaged)
		return true;
	if (!__atomic_load_n(&channel->dropped_a_free, __ATOMIC_ACQUIRE))
		return false;

	dropped = __atomic_load_n(&channel->dropped_frees[heap_dropped_slot(image, address)],
				  __ATOMIC_RELAXED);
	return dropped && sample_time(rings, dropped) >= time;
}
