// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <time.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include "ring.h"
#include "symbols.h"

/* With more, perf record would forget freed blocks before it came to their samples. */
#define RINGS_TO_TRY	6

struct ring_writer writer;
static unsigned int nr_locked;
static struct heap_ring *locked;
static int clock_id;
static typeof(clock_gettime) *get_time;
static int (*get_cpu)(void);

uint64_t ring__now(void)
{
	struct timespec time;

	if (clock_id == HEAP_CLOCK_COUNTER)
		return heap_read_counter();

	get_time(clock_id, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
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

/* Each CPU starts at another ring. Without the vDSO, asking for the CPU is a system call. */
static struct heap_ring *take_ring(uint32_t image, unsigned int words)
{
	unsigned int first = system_calls_are_filtered ? heap_hash(thread_pointer()) >> 32 :
							 (unsigned int)get_cpu();

	for (unsigned int i = 0; i < RINGS_TO_TRY; i++) {
		struct heap_ring *ring = &locked[(first + i) & (nr_locked - 1)];

		if (!has_room(ring, words) || !try_lock(ring, image))
			continue;
		if (has_room(ring, words))
			return ring;
		unlock(ring);
	}
	__atomic_fetch_add(&locked[first & (nr_locked - 1)].dropped, 1, __ATOMIC_RELAXED);
	return NULL;
}

bool ring__send(uint64_t head, const uint64_t *args)
{
	unsigned int kind = HEAP_HEAD_KIND(head), nr_args = HEAP_HEAD_NR_ARGS(head);
	bool vital = kind <= HEAP_MESSAGE_START || kind == HEAP_MESSAGE_FORKED ||
		     kind == HEAP_MESSAGE_STOP;
	unsigned int size = HEAP_MESSAGE_HEAD_WORDS + nr_args;
	struct heap_ring *ring;
	uint64_t *words;

	ring = take_ring(HEAP_HEAD_IMAGE(head), size + (vital ? 0 : RING_RESERVE));
	if (!ring)
		return false;

	/* Taken under the lock, the times in a ring are in order. */
	words = &ring->words[ring->head % HEAP_RING_WORDS];
	*words++ = ring__now();
	*words++ = head;
	for (unsigned int i = 0; i < nr_args; i++)
		words[i] = args[i];
	/* Pairs with the load in heap_rings__drain(). */
	__atomic_store_n(&ring->head, ring->head + size, __ATOMIC_RELEASE);
	unlock(ring);
	return true;
}

static bool get_status(const char *path, struct stat *status)
{
	return !SYSTEM_CALL(newfstatat, AT_FDCWD, path, status);
}

static uint64_t namespace_of(const char *path)
{
	struct stat status;

	return get_status(path, &status) ? status.st_ino : 0;
}

/* Pids and times mean something else in another namespace. */
static bool is_for_us(const struct heap_channel *channel)
{
	return !channel->closed && channel->pid_namespace == namespace_of("/proc/self/ns/pid") &&
	       channel->time_namespace == namespace_of("/proc/self/ns/time");
}

/* It makes only calls that the loader has made, so a seccomp filter will allow them. */
bool ring__attach(const char *name)
{
	uint64_t device = take_hex(&name), inode = take_hex(&name);
	const ptrdiff_t *rseq_offset = symbols__next("__rseq_offset");
	const unsigned int *rseq_size = symbols__next("__rseq_size");
	struct stat status;
	long fd;

	if (!get_status(name, &status) || status.st_dev != device || status.st_ino != inode)
		return false;
	fd = SYSTEM_CALL(openat, AT_FDCWD, name, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return false;
	writer.channel = map_memory(status.st_size, MAP_SHARED, fd);
	writer.size = status.st_size;
	SYSTEM_CALL(close, fd);
	if (!writer.channel || !is_for_us(writer.channel)) {
		ring__detach();
		return false;
	}

	locked = writer.channel->rings + writer.channel->nr_cpu_rings;
	nr_locked = writer.channel->nr_locked_rings;
	clock_id = writer.channel->clock;
	get_time = symbols__in_libc("clock_gettime");
	get_cpu = symbols__in_libc("sched_getcpu");
	if (rseq_offset && rseq_size && *rseq_size) {
		writer.rseq = *rseq_offset;
		writer.nr_cpu_rings = writer.channel->nr_cpu_rings;
	}
	return true;
}

void ring__detach(void)
{
	if (writer.channel)
		SYSTEM_CALL(munmap, writer.channel, writer.size);
	writer.channel = NULL;
}
