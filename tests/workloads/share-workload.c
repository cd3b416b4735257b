// SPDX-License-Identifier: GPL-2.0
/*
 * usage: share-workload SAMPLES CASE...
 *
 * Ways to share a cache line, and ways to seem to. Each case is a process of
 * that name. Its tasks take turns, and a turn lasts until the memsample PMU has
 * taken SAMPLES more samples, or on a stock kernel for so many milliseconds of
 * CPU time; with 0, there are only the page faults.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/mempolicy.h>
#include <linux/sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define SAMPLES_FILE	"/sys/bus/event_source/devices/memsample/stats/samples"
#define KSM_FOLDER	"/sys/kernel/mm/ksm/"
#define PAGE		4096
#define SPINS		20000
#define ALTERNATIONS	8
#define READ_WRITE	(PROT_READ | PROT_WRITE)
#define KEEP		__attribute__((__noipa__))

/* The tests know the line by its place in the page. */
struct page {
	alignas(PAGE) char before[0x7c0];
	long produced, consumed;
};

static struct page global;
static long samples_per_turn;
static int has_memsample;
static sem_t *turns;

static long must(long result, const char *what)
{
	if (result == -1)
		err(1, "%s", what);
	return result;
}

static void *map(int flags, int fd)
{
	return (void *)must((long)mmap(NULL, PAGE, READ_WRITE, flags, fd, 0), "mmap");
}

static struct page *map_private(void)
{
	return map(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static long read_number(const char *path)
{
	int fd = must(open(path, O_RDONLY), path);
	char text[32] = "";

	must(read(fd, text, sizeof(text) - 1), path);
	close(fd);
	return atol(text);
}

static KEEP void produce(struct page *page)
{
	for (int i = 0; i < SPINS; i++) {
		page->produced = i;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
	}
}

static KEEP void consume(struct page *page)
{
	for (int i = 0; i < SPINS; i++)
		__atomic_fetch_add(&page->consumed, 1, __ATOMIC_RELAXED);
}

static KEEP void peek(struct page *page)
{
	for (int i = 0; i < SPINS; i++)
		__asm__ __volatile__("" : : "r" (page->produced) : "memory");
}

static long progress(void)
{
	struct timespec time;

	if (has_memsample)
		return read_number(SAMPLES_FILE);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void spin(void (*access)(struct page *), struct page *page)
{
	long goal = samples_per_turn ? progress() + samples_per_turn : 0;

	do {
		access(page);
	} while (goal && progress() < goal);
}

static void wait_turn(int me)
{
	must(sem_wait(&turns[me]), "sem_wait");
}

static void pass_turn(int me)
{
	must(sem_post(&turns[!me]), "sem_post");
}

static void take_turn(int me, void (*access)(struct page *), struct page *page)
{
	wait_turn(me);
	spin(access, page);
	pass_turn(me);
}

/* Returns 0 in the parent, which has the first turn, and 1 in the child. */
static int split(void)
{
	return !must(fork(), "fork");
}

static void reap(void)
{
	int status;

	must(wait(&status), "wait");
	if (status)
		errx(1, "a child ended with status %#x", status);
}

/* With fewer turns, a sample of the start-up on another CPU could make this a hand-off. */
static void count(int me, struct page *page)
{
	for (int turn = 0; turn < 4; turn++)
		take_turn(me, me ? consume : produce, page);
}

static int sized(int fd)
{
	must(ftruncate(must(fd, "open"), PAGE), "ftruncate");
	return fd;
}

/* The child's first mapping only moves its second one to another address. */
static void count_in_file(int fd)
{
	int me = split();

	if (me)
		map_private();
	count(me, map(MAP_SHARED, fd));
}

static void posix(void)
{
	count_in_file(sized(shm_open("/share-workload", O_RDWR | O_CREAT | O_EXCL, 0600)));
	shm_unlink("/share-workload");
}

static void memfd(void)
{
	count_in_file(sized(memfd_create("counters", 0)));
}

static int temporary_file(void)
{
	return sized(open("/tmp", O_RDWR | O_TMPFILE, 0600));
}

static void file(void)
{
	count_in_file(temporary_file());
}

static void sysv(void)
{
	int id = must(shmget(IPC_PRIVATE, PAGE, 0600), "shmget");
	struct page *page = (void *)must((long)shmat(id, NULL, 0), "shmat");

	must(shmctl(id, IPC_RMID, NULL), "shmctl");
	count(split(), page);
}

static void shared_anon(void)
{
	struct page *page = map(MAP_SHARED | MAP_ANONYMOUS, -1);

	count(split(), page);
}

static void *second_thread(void *page)
{
	count(1, page);
	return NULL;
}

static void threads(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, second_thread, &global))
		errx(1, "pthread_create");
	count(0, &global);
	pthread_join(thread, NULL);
}

/* A new page waits in a per-CPU batch, which would keep its frame from being freed. */
static void drain_new_pages(struct page *page)
{
	madvise(page, PAGE, MADV_COLD);
}

/* On one CPU, the frame that was freed last is the next to be used. */
static void alternate(void)
{
	int me = split();

	for (int i = 0; i < ALTERNATIONS; i++) {
		struct page *page;

		wait_turn(me);
		page = map_private();
		spin(produce, page);
		drain_new_pages(page);
		munmap(page, PAGE);
		pass_turn(me);
	}
}

/* Likewise, but in one mapping that both have, and with no record at all. */
static void dontneed(void)
{
	struct page *page = map_private();
	int me = split();

	for (int i = 0; i < ALTERNATIONS; i++) {
		wait_turn(me);
		spin(produce, page);
		drain_new_pages(page);
		madvise(page, PAGE, MADV_DONTNEED);
		pass_turn(me);
	}
}

static void copies(void)
{
	int fd = temporary_file(), me = split();

	count(me, map(MAP_PRIVATE, fd));
}

static void zero(void)
{
	struct page *page = map_private();

	take_turn(split(), peek, page);
}

static void same_pid(void)
{
	struct page *page = map_private();
	pid_t pid = 0;

	for (int i = 0; i < ALTERNATIONS; i++) {
		struct clone_args args = {
			.exit_signal = SIGCHLD,
			.set_tid = pid ? (unsigned long)&pid : 0,
			.set_tid_size = !!pid,
		};

		pid = must(syscall(SYS_clone3, &args, sizeof(args)), "clone3");
		if (!pid) {
			spin(produce, page);
			_exit(0);
		}
		reap();
	}
}

static void migrate(void)
{
	struct page *page = map(MAP_SHARED | MAP_ANONYMOUS, -1);
	int me = split(), node = 1, status;

	count(me, page);
	wait_turn(me);
	if (!me)
		must(syscall(SYS_move_pages, 0, 1, &page, &node, &status, MPOL_MF_MOVE_ALL),
		     "move_pages");
	pass_turn(me);
	count(me, page);
}

/* Written before the fork(), read by both, and then written again by both. */
static void inherited(void)
{
	struct page *page = map_private();
	int me;

	spin(produce, page);
	me = split();
	take_turn(me, peek, page);
	take_turn(me, consume, page);
}

static void ksm(void)
{
	int me = split();
	struct page *page = map_private();

	memset(page, 0x5a, PAGE);
	must(madvise(page, PAGE, MADV_MERGEABLE), "madvise");
	must(write(must(open(KSM_FOLDER "run", O_WRONLY), "KSM"), "1", 1), "KSM");
	while (!read_number(KSM_FOLDER "pages_sharing"))
		usleep(10000);

	take_turn(me, peek, page);
	take_turn(me, peek, page);
	take_turn(me, peek, page);
}

/* Only the kernel ever touches the child's mapping. */
static void kernel(void)
{
	struct page *page = map(MAP_SHARED | MAP_ANONYMOUS, -1);
	int fd = temporary_file();

	if (split()) {
		wait_turn(1);
		must(read(fd, &page->produced, 1), "read");
	} else {
		take_turn(0, produce, page);
	}
}

#define CASE(function) { #function, function }

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	CASE(posix), CASE(memfd), CASE(file), CASE(sysv), CASE(shared_anon), CASE(threads),
	CASE(alternate), CASE(dontneed), CASE(copies), CASE(zero), CASE(same_pid), CASE(migrate),
	CASE(inherited), CASE(ksm), CASE(kernel), {}
};

static void run_case(const char *name)
{
	int i, status;

	for (i = 0; cases[i].name && strcmp(cases[i].name, name); i++)
		;
	if (!cases[i].name)
		errx(2, "no case %s", name);

	prctl(PR_SET_NAME, name);
	turns = map(MAP_SHARED | MAP_ANONYMOUS, -1);
	sem_init(&turns[0], 1, 1);
	sem_init(&turns[1], 1, 0);
	cases[i].run();
	exit(wait(&status) > 0 && status);
}

int main(int argc, char **argv)
{
	cpu_set_t first;

	if (argc < 3)
		errx(2, "usage: share-workload SAMPLES CASE...");
	samples_per_turn = atol(argv[1]);
	has_memsample = !access(SAMPLES_FILE, R_OK);

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	must(sched_setaffinity(0, sizeof(first), &first), "sched_setaffinity");

	for (int i = 2; i < argc; i++) {
		if (split())
			run_case(argv[i]);
		reap();
	}
	return 0;
}
