// SPDX-License-Identifier: GPL-2.0
/*
 * There is no thread-local variable here: one would lengthen the table that
 * pthread_create() takes from the heap, and so move the objects after it.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include "send.h"

#define RINGS_TO_TRY	16
/* Words of each ring that are kept for the messages about processes. */
#define RESERVE		1024
#define SENT_BITS	13
#define NOT_TRACED	UINT32_MAX

static struct heap_channel *channel;
static unsigned int nr_rings;
static int clock_id;
static bool clock_is_replaced;
/* The kernel zeroes its page in any child, even one that no fork handler sees. */
static uint32_t *our_image;
static pthread_key_t childs_image;
/* The hashes of stacks that perf record has been told. */
static uint64_t sent_stacks[1 << SENT_BITS];

static uint64_t now(void)
{
	struct timespec time;

	if (clock_id == HEAP_CLOCK_COUNTER)
		return heap_read_counter();

	if (clock_is_replaced)
		syscall(SYS_clock_gettime, clock_id, &time);
	else
		clock_gettime(clock_id, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* gettid() is a system call, but a thread's CPU clock has the tid in its id. */
static uint32_t thread_id(void)
{
	clockid_t clock;

	return pthread_getcpuclockid(pthread_self(), &clock) ? 0 : ~(clock >> 3);
}

static bool has_room(struct heap_ring *ring, unsigned int words)
{
	return __atomic_load_n(&ring->head, __ATOMIC_RELAXED) + words -
	       __atomic_load_n(&ring->tail, __ATOMIC_ACQUIRE) <= HEAP_RING_WORDS;
}

static bool try_lock(struct heap_ring *ring, uint32_t image)
{
	uint32_t nobody = 0;

	return __atomic_compare_exchange_n(&ring->writer, &nobody, image, false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static void unlock(struct heap_ring *ring)
{
	__atomic_store_n(&ring->writer, 0, __ATOMIC_RELEASE);
}

/* A CPU has two rings, since a thread may be preempted while it holds one. */
static struct heap_ring *take_ring(uint32_t image, unsigned int words)
{
	unsigned int first = 2U * sched_getcpu();

	for (unsigned int i = 0; i < RINGS_TO_TRY; i++) {
		struct heap_ring *ring = &channel->rings[(first + i) & (nr_rings - 1)];

		if (!has_room(ring, words) || !try_lock(ring, image))
			continue;
		if (has_room(ring, words))
			return ring;
		unlock(ring);
	}
	__atomic_fetch_add(&channel->rings[first & (nr_rings - 1)].dropped, 1, __ATOMIC_RELAXED);
	return NULL;
}

static inline bool send(uint32_t image, enum heap_message_kind kind, const uint64_t *args,
			unsigned int nr_args)
{
	bool vital = kind <= HEAP_MESSAGE_START || kind == HEAP_MESSAGE_FORKED;
	struct heap_ring *ring;
	uint64_t head;

	ring = take_ring(image, HEAP_MESSAGE_HEAD_WORDS + nr_args + (vital ? 0 : RESERVE));
	if (!ring)
		return false;

	/* Taken under the lock, the times in a ring are in order. */
	head = ring->head;
	ring->words[head++ % HEAP_RING_WORDS] = now();
	ring->words[head++ % HEAP_RING_WORDS] = heap_message_head(image, kind, nr_args);
	for (unsigned int i = 0; i < nr_args; i++)
		ring->words[head++ % HEAP_RING_WORDS] = args[i];
	/* Pairs with the load in heap_rings__drain(). */
	__atomic_store_n(&ring->head, head, __ATOMIC_RELEASE);
	unlock(ring);
	return true;
}

static uint32_t new_image(void)
{
	return __atomic_add_fetch(&channel->nr_images, 1, __ATOMIC_RELAXED);
}

static void start(uint32_t image, uint64_t flags)
{
	/* A child whose parent has no pid is in a new namespace, and doesn't know its own. */
	bool has_pid = (flags & HEAP_START_EXEC) || getppid();
	uint64_t args[] = { getpid(), flags };

	if (!has_pid || !send(image, HEAP_MESSAGE_START, args, 2))
		image = NOT_TRACED;
	__atomic_store_n(our_image, image, __ATOMIC_RELEASE);
}

/* After _Fork() or clone(). What the child inherited stays unknown. */
static uint32_t start_unannounced(void)
{
	uint32_t none = 0;

	if (__atomic_compare_exchange_n(our_image, &none, NOT_TRACED, false,
					__ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
		__builtin_memset(sent_stacks, 0, sizeof(sent_stacks));
		start(new_image(), 0);
	}
	return __atomic_load_n(our_image, __ATOMIC_ACQUIRE);
}

static uint32_t current_image(void)
{
	if (!channel || __atomic_load_n(&channel->closed, __ATOMIC_RELAXED))
		return NOT_TRACED;
	return __atomic_load_n(our_image, __ATOMIC_ACQUIRE) ?: start_unannounced();
}

/* So that perf record does not go on naming the block. */
static void note_dropped_free(uint32_t image, uint64_t address)
{
	uint64_t *slot = &channel->dropped_frees[heap_dropped_slot(image, address)];
	uint64_t time = now(), old = __atomic_load_n(slot, __ATOMIC_RELAXED);

	if (!__atomic_load_n(&channel->dropped_a_free, __ATOMIC_RELAXED))
		__atomic_store_n(&channel->dropped_a_free, 1, __ATOMIC_SEQ_CST);
	while (old < time && !__atomic_compare_exchange_n(slot, &old, time, false,
							  __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		;
}

void send__release(enum heap_message_kind kind, const void *block)
{
	uint64_t address = (uintptr_t)block;
	uint32_t image = current_image();

	if (image != NOT_TRACED && !send(image, kind, &address, 1))
		note_dropped_free(image, address);
}

/* Returns the stack's hash. */
static uint64_t send_stack(uint32_t image, const struct frame *caller)
{
	uint64_t args[HEAP_MESSAGE_MAX_ARGS], hash = 0, *sent;
	unsigned int nr = unwind(caller, args + 1, HEAP_MAX_FRAMES);

	for (unsigned int i = 1; i <= nr; i++) {
		hash = heap_hash(hash ^ args[i]);
		hash ^= hash >> 32;
	}

	args[0] = hash;
	sent = &sent_stacks[hash >> (64 - SENT_BITS)];
	if (__atomic_load_n(sent, __ATOMIC_ACQUIRE) != hash &&
	    send(image, HEAP_MESSAGE_STACK, args, nr + 1))
		__atomic_store_n(sent, hash, __ATOMIC_RELEASE);
	return hash;
}

void send__block(const void *block, size_t size, const void *old, const struct frame *caller)
{
	uint32_t image = current_image();

	if (image != NOT_TRACED) {
		uint64_t args[] = {
			(uintptr_t)block, size, send_stack(image, caller), thread_id(),
			(uintptr_t)old,
		};

		if (old)
			send(image, HEAP_MESSAGE_RESIZED, args, 5);
		else
			send(image, HEAP_MESSAGE_ALLOC, args, 4);
	}
}

static void before_fork(void)
{
	uint32_t image = current_image();
	uint64_t child = 0;

	if (image != NOT_TRACED) {
		child = new_image();
		if (!send(image, HEAP_MESSAGE_FORKING, &child, 1))
			child = 0;
	}
	pthread_setspecific(childs_image, (void *)(uintptr_t)child);
}

static void after_fork_in_parent(void)
{
	uint64_t child = (uintptr_t)pthread_getspecific(childs_image);

	if (child)
		send(*our_image, HEAP_MESSAGE_FORKED, &child, 1);
}

static void after_fork_in_child(void)
{
	uint32_t image = (uintptr_t)pthread_getspecific(childs_image);

	/* An earlier handler that allocated has started another image. */
	if (!*our_image) {
		if (image)
			start(image, 0);
		else
			*our_image = NOT_TRACED;
	}
}

void send__watch_forks(void)
{
	if (channel && !pthread_key_create(&childs_image, NULL))
		pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static uint64_t namespace_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_ino;
}

/* Pids and times mean something else in another namespace. */
static bool is_for_us(const struct heap_channel *found, uint64_t cookie)
{
	return found->cookie == cookie && !found->closed &&
	       found->pid_namespace == namespace_of("/proc/self/ns/pid") &&
	       found->time_namespace == namespace_of("/proc/self/ns/time");
}

static struct heap_channel *attach(const char *name)
{
	struct heap_channel *found;
	struct shmid_ds segment;
	char *rest;
	int id = strtol(name, &rest, 10);

	if (*rest != ':' || shmctl(id, IPC_STAT, &segment) || segment.shm_segsz < sizeof(*found))
		return NULL;

	found = shmat(id, NULL, 0);
	if (found == (void *)-1)
		return NULL;
	if (!is_for_us(found, strtoull(rest + 1, NULL, 16))) {
		shmdt(found);
		return NULL;
	}
	madvise(found, segment.shm_segsz, MADV_DONTDUMP);
	return found;
}

void *file_of(const void *address)
{
	Dl_info info;

	return dladdr(address, &info) ? info.dli_fbase : NULL;
}

void send__connect(bool own_malloc)
{
	const char *name = getenv(HEAP_CHANNEL_VARIABLE);
	int saved_errno = errno;
	struct heap_channel *found = name ? attach(name) : NULL;

	if (found)
		our_image = mmap(NULL, sizeof(*our_image), PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (found && our_image != MAP_FAILED &&
	    !madvise(our_image, sizeof(*our_image), MADV_WIPEONFORK)) {
		nr_rings = found->nr_rings;
		clock_id = found->clock;
		/* Such as by libfaketime. */
		clock_is_replaced = file_of(dlsym(RTLD_NEXT, "clock_gettime")) !=
				    file_of(dlsym(RTLD_NEXT, "shmdt"));
		*our_image = NOT_TRACED;
		channel = found;
		start(new_image(), HEAP_START_EXEC | (own_malloc ? HEAP_START_OWN_MALLOC : 0));
	}
	errno = saved_errno;
}
