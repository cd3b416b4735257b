// SPDX-License-Identifier: GPL-2.0
/* Two processes each take their first fault on two shared pages inside the C library. */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct queue {
	long length;
	pthread_mutex_t mu;
	char to_next_page[65536];
	char text[64];
};

static __attribute__((__noipa__)) void push(struct queue *queue, const char *text)
{
	pthread_mutex_lock(&queue->mu);			/* lock */
	memcpy(queue->text, text, strlen(text));	/* copy */
	pthread_mutex_unlock(&queue->mu);
	queue->length++;
}

int main(void)
{
	struct queue *queue = mmap(NULL, sizeof(*queue), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	/* One after the other, as the mutex is not made for processes. */
	if (fork())
		wait(NULL);
	push(queue, "sixteen letters.");
	return 0;
}
