// SPDX-License-Identifier: GPL-2.0
/*
 * usage: cache-client memcached|redis SOCKET MILLISECONDS
 *
 * A load for a cache: a few connections, each with one request under way, nine gets
 * to a set. Prints requests a second, and the 99th percentile of latency in microseconds.
 */
#include <err.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/socket.h>
#include <sys/un.h>

#define CONNECTIONS	4
#define KEYS		20000
#define MAX_US		100000
#define VALUE		"0123456789abcdef0123456789abcdef"

static struct sockaddr_un server = { .sun_family = AF_UNIX };
static bool is_redis;
static long end;

static struct connection {
	pthread_t thread;
	long counts[MAX_US + 1];	/* of requests, by latency */
} connections[CONNECTIONS];

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

/* Each reply is small, and comes whole. */
static void ask(int fd, unsigned int *seed)
{
	const char *set = is_redis ? "SET k%d " VALUE "\r\n" : "set k%d 0 0 32\r\n" VALUE "\r\n";
	char text[256];
	int length = snprintf(text, sizeof(text), rand_r(seed) % 10 ? "get k%d\r\n" : set,
			      rand_r(seed) % KEYS);

	if (write(fd, text, length) != length)
		err(1, "write");
	length = read(fd, text, sizeof(text));
	if (length <= 0 || text[length - 1] != '\n' || memmem(text, length, "ERR", 3))
		errx(1, "bad reply");
}

static void *run(void *priv)
{
	struct connection *connection = priv;
	unsigned int seed = now() + (connection - connections);
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	if (connect(fd, (struct sockaddr *)&server, sizeof(server)))
		err(1, "%s", server.sun_path);

	for (long start = now(), stop; start < end; start = stop) {
		ask(fd, &seed);
		stop = now();
		connection->counts[stop - start < MAX_US ? stop - start : MAX_US]++;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	long *counts = connections[0].counts, total = 0, slower = 0, us = MAX_US;

	if (argc != 4 || atol(argv[3]) <= 0)
		errx(2, "usage: cache-client memcached|redis SOCKET MILLISECONDS");
	is_redis = !strcmp(argv[1], "redis");
	snprintf(server.sun_path, sizeof(server.sun_path), "%s", argv[2]);
	end = now() + atol(argv[3]) * 1000;

	for (int i = 0; i < CONNECTIONS; i++) {
		if (pthread_create(&connections[i].thread, NULL, run, &connections[i]))
			errx(1, "no thread");
	}
	for (int i = 0; i < CONNECTIONS; i++) {
		pthread_join(connections[i].thread, NULL);
		for (int j = 0; j <= MAX_US; j++) {
			total += connections[i].counts[j];
			counts[j] += i ? connections[i].counts[j] : 0;
		}
	}

	while (us && (slower += counts[us]) * 100 <= total)
		us--;
	printf("%ld %ld\n", total * 1000 / atol(argv[3]), us);
	return 0;
}
