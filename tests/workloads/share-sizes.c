// SPDX-License-Identifier: GPL-2.0
/* Instructions of known sizes, for constructed samples. This is only compiled, and never run. */
#include <pthread.h>
#include <stdalign.h>

#define KEEP	__attribute__((__noipa__))
#define PAIR	long __attribute__((__vector_size__(16)))

alignas(64) struct config {
	pthread_mutex_t mutex;
	long limit;
} config;

alignas(64) struct slot {
	long hits, misses;
} slots[64];

alignas(64) long counts[8];

alignas(64) struct mailbox {
	long letters[3];
	long spare;
} mailbox;

struct ring {
	long head;
	long room[7], known_head;
};

KEEP void store8(long *to, long value)
{
	*to = value;
}

KEEP void store4(int *to, int value)
{
	*to = value;
}

KEEP PAIR load16(const PAIR *from)
{
	return *from;
}

KEEP long either_end(struct ring *ring, int is_writer)
{
	if (__builtin_expect(!is_writer, 1))
		return ring->head;
	ring->head = 1;
	return 0;
}

KEEP void advance(struct ring *ring)
{
	if (ring->head < 100)
		ring->head = 100;
}

KEEP void refresh(struct ring *ring)
{
	ring->known_head = ring->head;
}

KEEP void take(int *word)
{
	while (__atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE))
		;
}

KEEP void triple(int *word, int old)
{
	while (!__atomic_compare_exchange_n(word, &old, 3 * old, 1, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED))
		;
}

int main(void)
{
	return 0;
}
