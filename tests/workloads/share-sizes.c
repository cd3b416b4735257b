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

int main(void)
{
	return 0;
}
