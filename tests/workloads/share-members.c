// SPDX-License-Identifier: GPL-2.0
/* Ways to reach a member of shared memory. This is only compiled, and never run. */
#include <stddef.h>
#include <sys/mman.h>

#define KEEP	__attribute__((__noipa__))

struct slot {
	long id, hits;
};

struct ring {
	long head, tail;
	struct slot stats;
	long counts[8];
};

struct ring *attached;

KEEP void by_argument(struct ring *ring)
{
	ring->tail++;
}

KEEP void by_global(void)
{
	attached->tail++;
}

KEEP void by_atomic(struct ring *ring)
{
	for (int i = 0; i < 1000; i++)
		__atomic_fetch_add(&ring->tail, 1, __ATOMIC_RELAXED);
}

KEEP void by_global_atomic(void)
{
	for (int i = 0; i < 1000; i++)
		__atomic_fetch_add(&attached->tail, 1, __ATOMIC_RELAXED);
}

KEEP void by_cast(int fd)
{
	struct ring *ring = mmap(NULL, sizeof(*ring), PROT_WRITE, MAP_SHARED, fd, 0);

	for (int i = 0; i < 1000; i++)
		__atomic_store_n(&ring->tail, i, __ATOMIC_RELAXED);
}

KEEP void by_nesting(struct ring *ring)
{
	ring->stats.hits++;
}

KEEP void by_index(struct ring *ring, long i)
{
	ring->counts[i]++;
}

KEEP void by_atomic_index(struct ring *ring, long i)
{
	__atomic_fetch_add(&ring->counts[i], 1, __ATOMIC_RELAXED);
}

KEEP void by_element(struct slot *slots, long i)
{
	slots[i].hits++;
}

KEEP void by_callback(struct ring *ring, void (*step)(void))
{
	step();
	step();
	step();
	step();
	ring->tail++;
}

int main(void)
{
	return 0;
}
