// SPDX-License-Identifier: GPL-2.0
/*
 * Ways to reach a member. This is only compiled, and never run. The accesses of a
 * line with a comment that starts with "=" must have just the names in it.
 */
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>
#include <time.h>

#ifdef __clang__
#define KEEP	__attribute((noinline, used))
#else
#define KEEP	__attribute((noipa, used))
#endif

struct slot {
	long id, hits;
};

struct odd {
	long a, b, c;
};

struct ring {
	long head, tail;
	struct slot stats;
	long counts[8];
	struct slot slots[4];
	struct ring *next;
	pthread_mutex_t mu;
	struct timespec when;
	int grid[3][4];
	union {
		long value;
		char pad[16];
	};
	union {
		long number;
		double real;
	} either;
	unsigned char low : 4, high : 4, alone : 3;
	struct odd tail_of[];
};

struct table {
	long *buckets;
	long size;
	struct slot levels[];
};

struct ring *attached;
struct slot *slots;

/* For names by address. */
struct slot table[8];
struct config {
	long limit;
	pthread_mutex_t mu;
	short grid[2][3];
} config;
long plain;

KEEP void by_argument(struct ring *ring)
{
	ring->tail++;				/* = struct ring.tail */
}

KEEP void by_first(struct ring *ring)
{
	ring->head++;				/* = struct ring.head */
}

KEEP void by_global(void)
{
	attached->tail++;			/* = attached->tail */
}

KEEP void by_atomic(struct ring *ring)
{
	for (int i = 0; i < 1000; i++)
		__atomic_fetch_add(&ring->tail, 1, __ATOMIC_RELAXED);	/* = struct ring.tail */
}

KEEP void by_cast(int fd)
{
	struct ring *ring = mmap(NULL, sizeof(*ring), PROT_WRITE, MAP_SHARED, fd, 0);

	for (int i = 0; i < 1000; i++)
		__atomic_store_n(&ring->tail, i, __ATOMIC_RELAXED);	/* = struct ring.tail */
}

KEEP void by_nesting(struct ring *ring)
{
	ring->stats.hits++;			/* = struct ring.stats.hits */
}

KEEP void by_link(struct ring *ring)
{
	ring->next->head++;			/* = struct ring.head, struct ring.next */
}

KEEP void by_index(struct ring *ring, long i, int j)
{
	ring->counts[i]++;			/* = struct ring.counts[] */
	ring->slots[j].hits++;			/* = struct ring.slots[].hits */
	ring->tail_of[i].c++;			/* = struct ring.tail_of[].c */
}

KEEP void by_constant_index(struct ring *ring)
{
	ring->slots[2].id++;			/* = struct ring.slots[2].id */
	ring->grid[1][2]++;			/* = struct ring.grid[1][2] */
}

KEEP void by_index_before(struct ring *ring, long i)
{
	ring->slots[i - 1].id++;		/* = none */
}

KEEP void by_element(struct odd *odds, long i)
{
	odds[i].b++;				/* = struct odd.b */
}

KEEP void by_walking(struct odd *odds, int nr)
{
	for (int i = 0; i < nr; i++)
		odds[i].c++;			/* = struct odd.c */
}

KEEP void by_either(struct ring *ring, int which)
{
	long *counter = which ? &ring->head : &ring->tail;

	__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);	/* = none */
}

KEEP void by_container(struct slot *stats)
{
	struct ring *ring = (void *)stats - offsetof(struct ring, stats);

	ring->tail++;				/* = struct ring.tail */
}

KEEP void by_library_type(struct ring *ring)
{
	ring->mu.__data.__owner++;		/* = struct ring.mu */
	ring->when.tv_nsec++;			/* = struct ring.when.tv_nsec */
}

KEEP void by_union(struct ring *ring)
{
	ring->value++;				/* = struct ring.value */
	ring->either.number++;			/* = struct ring.either */
}

KEEP void by_bits(struct ring *ring)
{
	ring->high++;				/* = none */
}

KEEP void by_callback(struct ring *ring, void (*step)(void))
{
	step();
	step();
	ring->tail++;				/* = struct ring.tail */
}

KEEP void by_switch(struct ring *ring, int what, void (*step)(int))
{
	switch (what) {
	case 0: case 7:
		step(5);
		break;
	case 1:
		ring->counts[1]++;		/* = struct ring.counts[1] */
		break;
	case 2:
		ring->counts[3]--;		/* = struct ring.counts[3] */
		break;
	case 3:
		ring->head = 3;			/* = struct ring.head */
		break;
	case 4:
		ring->tail *= 4;		/* = struct ring.tail */
		break;
	}
}

KEEP void by_global_array(long i)
{
	slots[i].hits++;			/* = slots[].hits */
}

KEEP void by_member_array(struct table *t, long i)
{
	t->buckets[i]++;	/* -O2 = struct table.buckets, struct table.buckets[] */
}

KEEP void by_flexible_before(struct table *t, long i)
{
	t->levels[i - 1].hits++;		/* = struct table.levels[].hits */
}

KEEP void on_stack(void (*share)(void *))
{
	struct slot slot;

	share(&slot);
	slot.hits++;				/* = struct slot.hits */
	share(&slot);
}

int main(void)
{
	return 0;
}
