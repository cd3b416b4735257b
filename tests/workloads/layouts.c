// SPDX-License-Identifier: GPL-2.0
/*
 * Structs of known layout, good and bad, for perf mem data: layouts NAME [ROUNDS].
 * With -DADVISED, each bad one is as the report's advice says.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ATTRIBUTE(a)	__attribute__((a))
#define noinline	ATTRIBUTE(__noinline__)
#define __aligned(n)	ATTRIBUTE(aligned(n))
#define COUNT		(512 * 1024)
#define FEW		64

static unsigned long rounds = 1000000;

/* The kernel's work on the pages is done before any loop starts. */
static void *allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		exit(1);
	return memory;
}

static unsigned long next(unsigned long state)
{
	return state * 6364136223846793005UL + 1442695040888963407UL;
}

static unsigned long pick(unsigned long state, unsigned long count)
{
	return (state >> 33) & (count - 1);
}

/* "limit" has no time of its own, as "id" takes its miss. "audit" is used, but hardly ever. */
struct account {
#ifdef ADVISED
	long id, limit, balance, fee;
	char owner[48];
	long audit;
	char address[56], notes[56], tags[56];
#else
	long id, limit;
	char owner[48];
	long audit;
	char address[56];
	long balance;
	char notes[56];
	long fee;
	char tags[56];
#endif
};

static noinline long settle(struct account *accounts, unsigned long count)
{
	unsigned long state = 1;

	for (unsigned long i = 0; i < rounds; i++) {
		struct account *account = &accounts[pick(state, count)];

		state = next(state) + account->id + account->limit + account->balance +
			account->fee;
		if (__builtin_expect(!(state >> 8), 0))
			state += account->audit;
	}
	return state;
}

static long scattered(void)
{
	return settle(allocate(COUNT * sizeof(struct account)), COUNT);
}

/* The same, but all of it stays in the cache. */
static long cached(void)
{
	rounds *= 50;
	return settle(allocate(FEW * sizeof(struct account)), FEW);
}

struct particle {
	float x, speed;
#ifndef ADVISED
	char texture[120];
#endif
};

static noinline long move(struct particle *particles)
{
	for (unsigned long pass = 0; pass < rounds / 16000; pass++) {
		for (struct particle *at = particles; at < particles + COUNT; at++)
			at->x += at->speed;
	}
	return particles->x;
}

static long sparse(void)
{
	return move(allocate(COUNT * sizeof(struct particle)));
}

struct slot {
	long key, left, right, low, high, first, last, value;
};

/* As malloc() leaves a large block. */
#ifdef ADVISED
#define HEADER	0
#else
#define HEADER	16
#endif

static long weigh(const struct slot *slot)
{
	return slot->key + slot->left + slot->right + slot->low + slot->high + slot->first +
	       slot->last + slot->value;
}

static noinline long probe(struct slot *slots)
{
	unsigned long state = 1;

	for (unsigned long i = 0; i < rounds; i++)
		state = next(state) + weigh(&slots[pick(state, 2 * COUNT)]);
	return state;
}

static long straddling(void)
{
	return probe(allocate(2 * COUNT * sizeof(struct slot) + HEADER) + HEADER);
}

/* This one needs every line, wherever the slots start. */
static noinline long sum(struct slot *slots)
{
	long total = 0;

	for (unsigned long pass = 0; pass < rounds / 1000; pass++) {
		for (struct slot *slot = slots; slot < slots + COUNT / 4; slot++)
			total = total * 3 + weigh(slot);
	}
	return total;
}

static long scanned(void)
{
	return sum(allocate(COUNT / 4 * sizeof(struct slot) + HEADER) + HEADER);
}

/* These straddle lines too, but would have to grow by a third not to. */
struct point {
	long x, y, z, dx, dy, dz;
};

static noinline long visit(struct point *points)
{
	unsigned long state = 1;

	for (unsigned long i = 0; i < rounds; i++) {
		struct point *at = &points[pick(state, 2 * COUNT)];

		state = next(state) + at->x + at->y + at->z + at->dx + at->dy + at->dz;
	}
	return state;
}

static long uneven(void)
{
	return visit(allocate(2 * COUNT * sizeof(struct point)));
}

/* One thread reads "key" and "target", and another counts in "hits". */
struct route {
#ifdef ADVISED
	long key, target;
	char name[56], comment[120];

	long hits __aligned(64);
#else
	long key;
	char name[56];
	long hits;
	char comment[120];
	long target;
	char tail[56];
#endif
};

static noinline void *count_hits(void *memory)
{
	struct route *routes = memory;
	unsigned long state = 2;

	for (unsigned long i = 0; i < rounds; i++)
		state = next(state) + routes[pick(state, COUNT)].hits++;
	return NULL;
}

static noinline long look_up(struct route *routes)
{
	unsigned long state = 1;

	for (unsigned long i = 0; i < 2 * rounds; i++) {
		struct route *route = &routes[pick(state, COUNT)];

		state = next(state) + route->key + route->target;
	}
	return state;
}

static long threaded(void)
{
	struct route *routes = allocate(COUNT * sizeof(*routes));
	pthread_t thread;
	long result;

	if (pthread_create(&thread, NULL, count_hits, routes))
		exit(1);
	result = look_up(routes);
	pthread_join(thread, NULL);
	return result;
}

/* For constructed records, which need only an address. */
struct latch {
	struct {
		int value;
	} state;
};

struct buffer {
	char kind;
	struct latch header, content;
	long pins[8];
	short tag;
} buffers[4] = { { 1 } };

long clock_hand = 1;

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		long (*run)(void);
	} programs[] = {
		{ "scattered", scattered }, { "cached", cached }, { "sparse", sparse },
		{ "straddling", straddling }, { "scanned", scanned }, { "threaded", threaded },
		{ "uneven", uneven }, {}
	};

	if (argc > 2)
		rounds = atol(argv[2]);
	for (size_t i = 0; argc > 1 && programs[i].name; i++) {
		if (!strcmp(argv[1], programs[i].name))
			return printf("%ld\n", programs[i].run()) < 0;
	}
	return 2;
}
