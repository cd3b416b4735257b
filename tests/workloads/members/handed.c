// SPDX-License-Identifier: GPL-2.0
/* Pointers whose type only the callers know. This is only compiled, and never run. */
#include <pthread.h>
#include <stdlib.h>

struct stats {
	long rx, tx;
} *stats;

pthread_mutex_t *item_locks, fixed_lock;

static void *run(void *counter)
{
	__atomic_fetch_add((long *)counter, 1, __ATOMIC_RELAXED);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	stats = malloc(sizeof(*stats));
	pthread_create(&thread, NULL, run, &stats->rx);
	pthread_create(&thread, NULL, run, &stats->tx);
	pthread_mutex_lock(&fixed_lock);
#ifdef UNKNOWN_LOCK
	pthread_mutex_lock((void *)strtoul(argv[1], NULL, 0));
#endif
	return pthread_mutex_lock(&item_locks[argc]);
}
