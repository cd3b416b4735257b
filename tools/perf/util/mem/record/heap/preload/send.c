// SPDX-License-Identifier: GPL-2.0
/*
 * There is no thread-local variable here: one would lengthen the table that
 * pthread_create() takes from the heap, and so move the objects after it.
 */
#include <sys/mman.h>
#include <sys/resource.h>
#include "ring.h"
#include "send.h"
#include "stacks.h"
#include "symbols.h"

#ifndef MAP_DROPPABLE
#define MAP_DROPPABLE	0x08
#endif

#define MAX_FORKS	32
/* The channel may take this part of a limit on the address space. */
#define MAX_SHARE	8

bool send__is_on;
static uint32_t our_image, our_family, our_pid;
/* A copy of our_image that the kernel zeroes in any child, even if no fork handler runs. */
static uint32_t *wiped_image;
static uintptr_t first_thread;
static uintptr_t (*get_thread)(void);
static int (*get_thread_clock)(uintptr_t thread, int *clock);

/* Those that threads are in the middle of */
static struct fork {
	uintptr_t thread;
	uint64_t child;
} forks[MAX_FORKS];

/* gettid() is a system call, but a thread's CPU clock has the tid in its id. */
static __always_inline uint32_t thread_id(void)
{
	int clock;

	if (thread_pointer() == first_thread)
		return our_pid;
	if (get_thread_clock)
		return get_thread_clock(get_thread(), &clock) ? 0 : ~(clock >> 3);
	return system_calls_are_filtered ? 0 : SYSTEM_CALL(gettid);
}

static uint32_t new_image(void)
{
	return __atomic_add_fetch(&writer.channel->nr_images, 1, __ATOMIC_RELAXED);
}

static bool send_one(uint32_t image, enum heap_message_kind kind, uint64_t arg)
{
	return ring__send(heap_message_head(image, 0, kind, 1), &arg);
}

void send__stop(enum heap_outcome why)
{
	if (__atomic_exchange_n(&send__is_on, false, __ATOMIC_SEQ_CST))
		send_one(our_image, HEAP_MESSAGE_STOP, why);
}

static bool announce(uint32_t image, enum heap_outcome outcome)
{
	uint64_t args[2] = { 0, outcome };

	first_thread = 0;
	our_pid = system_calls_are_filtered && get_thread_clock ? thread_id() : SYSTEM_CALL(getpid);
	first_thread = thread_pointer();
	args[0] = our_pid;
	our_image = image;
	return ring__send(heap_message_head(image, 0, HEAP_MESSAGE_START, 2), args);
}

static void start_child(uint32_t image)
{
	/* A child whose parent has no pid is in a new namespace, and doesn't know its own. */
	send__is_on = image && (system_calls_are_filtered || SYSTEM_CALL(getppid)) &&
		      announce(image, HEAP_TRACED_CHILD) && our_pid != 1;
	*wiped_image = image;
}

/* Returns 0 if the process is not traced. */
static noinline uint32_t settle_image(void)
{
	if (__atomic_load_n(&writer.channel->closed, __ATOMIC_RELAXED)) {
		send__is_on = false;
	} else if (system_calls_are_filtered) {
		/* We can't ask which process this is. */
		send__stop(HEAP_SECCOMP);
	} else if (__atomic_exchange_n(&send__is_on, false, __ATOMIC_SEQ_CST)) {
		/* After _Fork() or clone(). What the child inherited stays unknown. */
		stacks__forget();
		our_family = new_image();
		start_child(our_family);
	}
	return send__is_on ? our_image : 0;
}

static __always_inline uint32_t current_image(void)
{
	uint32_t image = __atomic_load_n(wiped_image, __ATOMIC_RELAXED);

	if (likely(image && !__atomic_load_n(&writer.channel->closed, __ATOMIC_RELAXED)))
		return image;
	return settle_image();
}

/* So that perf record does not go on naming the block. */
static void note_dropped_free(uint64_t address)
{
	struct heap_channel *channel = writer.channel;
	uint64_t *slot = &channel->dropped_frees[heap_dropped_slot(our_family, address)];
	uint64_t time = ring__now(), old = __atomic_load_n(slot, __ATOMIC_RELAXED);

	while (old < time && !__atomic_compare_exchange_n(slot, &old, time, false,
							  __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		;
	/* Pairs with the exchange in note_losses(). */
	if (!__atomic_load_n(&channel->dropped_a_free, __ATOMIC_SEQ_CST))
		__atomic_store_n(&channel->dropped_a_free, 1, __ATOMIC_SEQ_CST);
}

static __always_inline void send_release(enum heap_message_kind kind, uintptr_t block)
{
	uint32_t image = current_image();

	if (image && !ring__try_own(heap_message_head(image, 0, kind, 1), 1, block, 0, 0, 0) &&
	    !send_one(image, kind, block))
		note_dropped_free(block);
}

void send__free(uintptr_t block)
{
	send_release(HEAP_MESSAGE_FREE, block);
}

void send__resizing(uintptr_t block)
{
	send_release(HEAP_MESSAGE_RESIZING, block);
}

static __always_inline void send_block(enum heap_message_kind kind, const int nr_args,
				       uintptr_t block, size_t size, uintptr_t old,
				       const struct frame *caller)
{
	uint32_t image = current_image();
	uint64_t head, stack;

	if (!image)
		return;

	stack = stacks__identify(image, caller);
	head = heap_message_head(image, thread_id(), kind, nr_args);
	if (!ring__try_own(head, nr_args, block, size, stack, old))
		ring__send(head, (uint64_t[]){ block, size, stack, old });
}

void send__alloc(uintptr_t block, size_t size, const struct frame *caller)
{
	send_block(HEAP_MESSAGE_ALLOC, 3, block, size, 0, caller);
}

void send__resized(uintptr_t block, size_t size, uintptr_t old, const struct frame *caller)
{
	send_block(HEAP_MESSAGE_RESIZED, 4, block, size, old, caller);
}

/* Gives a place in forks[] from one thread to another, and returns it. 0 is no thread. */
static struct fork *hand_over(uintptr_t from, uintptr_t to)
{
	for (struct fork *fork = forks; fork < forks + MAX_FORKS; fork++) {
		uintptr_t expected = from;

		if (__atomic_compare_exchange_n(&fork->thread, &expected, to, false,
						__ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
			return fork;
	}
	return NULL;
}

static struct fork *our_fork(void)
{
	return hand_over(thread_pointer(), thread_pointer());
}

static void before_fork(void)
{
	uint32_t image = send__is_on ? current_image() : 0;
	struct fork *fork = image ? hand_over(0, thread_pointer()) : NULL;

	if (!fork)
		return;
	fork->child = new_image();
	if (!send_one(image, HEAP_MESSAGE_FORKING, fork->child))
		hand_over(thread_pointer(), 0);
}

static void after_fork_in_parent(void)
{
	struct fork *fork = our_fork();

	if (fork) {
		send_one(our_image, HEAP_MESSAGE_FORKED, fork->child);
		hand_over(thread_pointer(), 0);
	}
}

static void after_fork_in_child(void)
{
	struct fork *fork = our_fork();

	/* An earlier handler that allocated has started another image. */
	if (fork && send__is_on && !*wiped_image)
		start_child(fork->child);
	for (int i = 0; i < MAX_FORKS; i++)
		forks[i].thread = 0;
}

void send__watch_forks(void)
{
	/* glibc's has the caller's library as a fourth argument, and ours is never unloaded. */
	int (*at_fork)(void (*before)(void), void (*parent)(void), void (*child)(void), void *file);

	at_fork = symbols__next("__register_atfork") ?: symbols__next("pthread_atfork");
	at_fork(before_fork, after_fork_in_parent, after_fork_in_child, NULL);
}

static void add_seccomp_level(const char *line, void *level)
{
	*(uint32_t *)level += heap_seccomp_level(line);
}

/* Returns @outcome, or why the process can't be traced. */
static enum heap_outcome prepare(enum heap_outcome outcome)
{
	struct rlimit limit = { RLIM_INFINITY };

	/* Since Linux 6.11 this needs no madvise(), but the kernel may also zero it for room. */
	if (system_calls_are_filtered) {
		wiped_image = map_memory(sizeof(*wiped_image), MAP_DROPPABLE | MAP_ANONYMOUS, -1);
		return wiped_image ? outcome : HEAP_SECCOMP;
	}

	SYSTEM_CALL(prlimit64, 0, RLIMIT_AS, NULL, &limit);
	wiped_image = map_memory(sizeof(*wiped_image), MAP_PRIVATE | MAP_ANONYMOUS, -1);
	if (!wiped_image || writer.size > limit.rlim_cur / MAX_SHARE ||
	    SYSTEM_CALL(madvise, wiped_image, sizeof(*wiped_image), MADV_WIPEONFORK))
		return HEAP_ADDRESS_LIMIT;

	SYSTEM_CALL(madvise, writer.channel, writer.size, MADV_DONTDUMP);
	return outcome;
}

void send__connect(const char *channel, enum heap_outcome outcome)
{
	uint32_t seccomp = 0;

	if (!ring__attach(channel))
		return;

	/* A filter that perf runs under too, such as a container's, allows all that we do. */
	read_lines("/proc/self/status", add_seccomp_level, &seccomp);
	system_calls_are_filtered |= seccomp != writer.channel->seccomp;
	get_thread = symbols__next("pthread_self");
	get_thread_clock = symbols__next("pthread_getcpuclockid");
	if (outcome < HEAP_SANITIZER)
		outcome = prepare(outcome);

	our_family = new_image();
	if (!announce(our_family, outcome) || outcome >= HEAP_SANITIZER) {
		ring__detach();
		return;
	}
	unwind__init();
	*wiped_image = our_image;
	send__is_on = true;
}
