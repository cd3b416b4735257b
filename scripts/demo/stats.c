// SPDX-License-Identifier: GPL-2.0
/* A service whose two threads each keep a count, in the statistics of its one listener. */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifndef REQUESTS
#define REQUESTS	40000000
#endif

struct stats {
	atomic_long requests;
	atomic_long replies;
};

static void *receive(void *listener)
{
	struct stats *stats = listener;

	for (long i = 0; i < REQUESTS; i++)
		stats->requests++;
	return NULL;
}

static void *answer(void *listener)
{
	struct stats *stats = listener;

	for (long i = 0; i < REQUESTS; i++)
		stats->replies++;
	return NULL;
}

int main(void)
{
	struct stats *stats = aligned_alloc(__alignof__(struct stats), sizeof(*stats));
	pthread_t receiver, sender;

	if (!stats)
		errx(EXIT_FAILURE, "out of memory");
	*stats = (struct stats){};

	if (pthread_create(&receiver, NULL, receive, stats) ||
	    pthread_create(&sender, NULL, answer, stats))
		errx(EXIT_FAILURE, "cannot start");

	pthread_join(receiver, NULL);
	pthread_join(sender, NULL);
	return stats->requests != stats->replies;
}
