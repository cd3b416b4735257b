// SPDX-License-Identifier: GPL-2.0
/* The textbook false sharing: two threads count in one cache line, with no atomics. */
#include <pthread.h>
#include <stdalign.h>

static alignas(64) struct { long first, second; } pair;

static void *count(void *counter)
{
	for (long n = 0; n < 100000000; n++) {
		long value = *(long *)counter;

		/* The barriers keep the load and the store apart, and in the loop. */
		asm volatile("" : "+r" (value) :: "memory");
		*(long *)counter = value + 1;
		asm volatile("" ::: "memory");
	}
	return NULL;
}

int main(void)
{
	pthread_t other;

	if (pthread_create(&other, NULL, count, &pair.first))
		return 1;
	count(&pair.second);
	return pthread_join(other, NULL);
}
