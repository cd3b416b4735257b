// SPDX-License-Identifier: GPL-2.0
/* heap-workload SCENARIO: allocates in the ways that perf record --heap must follow. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <errno.h>
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <sys/wait.h>
#include "heap-touch.h"

static char *self;

static NOINLINE void *checked(size_t size)
{
	void *block = malloc(size);

	must(!!block, "malloc");
	return block;
}

static inline void *zeroed(size_t size)
{
	return memset(checked(size), 0, size);
}

/* With alloca(), the frame can be left only by way of the frame pointer. */
static NOINLINE void *with_variable_frame(size_t size)
{
	char *scratch = __builtin_alloca(size / 64);
	void *block = checked(size);

	memset(scratch, 0, size / 64);
	return block;
}

static void family(void)
{
	char *text = memset(checked(big), 'x', big - 1);
	struct block aligned;
	int err;

	text[big - 1] = 0;
	touch(BLOCK(malloc(big), big));
	touch(BLOCK(calloc(big / 8, 8), big));
	touch(BLOCK(realloc(NULL, big + 1), big + 1));
	touch(BLOCK(reallocarray(NULL, big, 2), 2 * big));
	touch(BLOCK(aligned_alloc(256, big), big));
	touch(BLOCK(memalign(128, big + 3), big + 3));
	touch(BLOCK(valloc(big), big));
	aligned = BLOCK((err = posix_memalign((void **)&self, 64, big), self), big);
	must(!err, "posix_memalign");
	touch(aligned);
	touch(BLOCK(strdup(text), big));
	touch(BLOCK(malloc(64 << 20), 64 << 20));
	touch(BLOCK(checked(big), big));
	touch(BLOCK(zeroed(big), big));
	touch(BLOCK(with_variable_frame(big), big));
}

static NOINLINE void *by_way_of(int depth, size_t size)
{
	void *block = depth ? by_way_of(depth - 1, size) : checked(size);

	return memset(block, 0, 8);
}

/* The same calls at the same depth, which differ only in a frame far up. */
static void siblings(void)
{
	for (int i = 0; i < 3; i++) {
		free(touch(BLOCK(by_way_of(1, big), big)).start);
		free(touch(BLOCK(by_way_of(1, big), big)).start);
		free(touch(BLOCK(by_way_of(1, big), big)).start);
		free(touch(BLOCK(with_variable_frame(big), big)).start);
		free(touch(BLOCK(with_variable_frame(big), big)).start);
	}
}

/* The allocators of these tests keep freed memory mapped. */
#define TOUCH_AND_FREE(call, release) do {				\
	char *start = touch(BLOCK(call, big)).start;			\
									\
	release;							\
	touch_page(start + big / 2, (struct block){});			\
} while (0)

static void own_functions(void)
{
	if (mallocx) {
		struct block block = touch(BLOCK(mallocx(big, 0), big));

		block.size *= 8;
		block.start = rallocx(block.start, block.size, 0);
		touch(block);
		TOUCH_AND_FREE(malloc(big), dallocx(start, 0));
		TOUCH_AND_FREE(mallocx(big, 0), sdallocx(start, big, 0));
	} else if (tc_free) {
		TOUCH_AND_FREE(malloc(big), tc_free(start));
	} else if (free_sized) {
		TOUCH_AND_FREE(malloc(big), free_sized(start, big));
	} else {
		TOUCH_AND_FREE(malloc(big), free(start));
	}
}

static void reuse(void)
{
	struct block huge;

	for (int i = 0; i < 50; i++) {
		free(touch(BLOCK(malloc(big), big)).start);
		free(touch(BLOCK(malloc(big), big)).start);
	}

	/* Memory that was a block's, and is now no block's. */
	huge = touch(BLOCK(malloc(64 << 20), 64 << 20));
	self = huge.start + huge.size / 2;
	free(huge.start);
	must(mmap((void *)((uintptr_t)self & -page), page, PROT_READ | PROT_WRITE,
		  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED, "mmap");
	touch_page(self, (struct block){});
}

/* Slowly enough for perf to keep up with a ring buffer of one page. */
static void slow_reuse(void)
{
	usleep(20000);
	for (int i = 0; i < 300; i++) {
		free(touch(BLOCK(malloc(big), big)).start);
		usleep(3000);
	}
}

static void resize(void)
{
	struct block block = touch(BLOCK(malloc(big), big));

	while (block.size < 4 << 20) {
		block.size *= 4;
		block.start = realloc(block.start, block.size);
		touch(block);
	}
	must(!realloc(block.start, PTRDIFF_MAX), "realloc");
	touch(block);
}

static void *allocate_in_thread(void *result)
{
	for (int i = 0; i < 20; i++)
		free(touch(BLOCK(malloc(big), big)).start);
	*(struct block *)result = touch(BLOCK(malloc(big), big));
	return NULL;
}

static void threads(void)
{
	struct block blocks[4];
	pthread_t ids[4];

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		must(!pthread_create(&ids[i], NULL, allocate_in_thread, &blocks[i]), "thread");
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		pthread_join(ids[i], NULL);
		free(touch(blocks[i]).start);
	}
}

static void children(void)
{
	struct block inherited = touch(BLOCK(malloc(big), big));
	int freed[2];
	char byte;

	must(!pipe(freed), "pipe");
	if (!fork()) {
		must(read(freed[0], &byte, 1) == 1, "read");
		free(touch(inherited).start);
		touch(BLOCK(malloc(big), big));
		if (!fork())
			execl(self, self, "resize", NULL);
		wait(NULL);
		exit(0);
	}
	free(inherited.start);
	touch(BLOCK(malloc(big), big));
	must(write(freed[1], "", 1) == 1, "write");
	wait(NULL);
}

/* A large heap, and many children that change next to nothing in it. */
static void forks(void)
{
	struct block inherited = BLOCK(malloc(big), big);

	for (int i = 0; i < 200000; i++)
		must(!!malloc(24), "malloc");
	for (int i = 0; i < 100; i++) {
		if (!fork()) {
			free(touch(inherited).start);
			_exit(0);
		}
		wait(NULL);
	}
	touch(inherited);
}

static void churn_for(long pairs)
{
	for (long i = 0; i < pairs; i++)
		free(malloc(16 + i % 64));
}

static void churn(void)
{
	struct block kept = touch(BLOCK(malloc(big), big));

	churn_for(200000);
	touch(kept);
}

static NOINLINE void spin_a(long *block)
{
	for (int i = 0; i < 2000; i++)
		__atomic_add_fetch(block + 1, 1, __ATOMIC_RELAXED);
}

static NOINLINE void spin_b(long *block)
{
	for (int i = 0; i < 2000; i++)
		__atomic_sub_fetch(block + 2, 1, __ATOMIC_RELAXED);
}

static NOINLINE void use_a(void)
{
	long *block = malloc(32);

	spin_a(block);
	free(block);
}

static NOINLINE void use_b(void)
{
	long *block = malloc(32);

	spin_b(block);
	free(block);
}

/* For sources that sample by time: blocks from two sites take turns, some microseconds each. */
static void take_turns(void)
{
	clock_t end = clock() + CLOCKS_PER_SEC / 2;

	/* In an emulator on a busy machine, the time may pass with next to no work done. */
	for (int round = 0; round < 50 || clock() < end; round++) {
		for (int i = 0; i < 100; i++) {
			use_a();
			use_b();
		}
	}
}

/* More than the rings of one CPU hold. */
#define FLOOD	1500000

/* A signal takes effect only once its process gets a CPU. This allocates nothing. */
static void stop_perf(void)
{
	char path[32], stat[64] = "";
	int fd;

	sprintf(path, "/proc/%d/stat", getppid());
	fd = open(path, O_RDONLY);
	must(fd >= 0 && !kill(getppid(), SIGSTOP), "kill");
	while (pread(fd, stat, sizeof(stat) - 1, 0) > 0 && !strstr(stat, ") T "))
		usleep(1000);
	close(fd);
}

static void stalled(void)
{
	struct block kept = touch(BLOCK(malloc(big), big));
	struct block freed = BLOCK(malloc(big + 64), big + 64);
	void *pinned = malloc(big);
	cpu_set_t here = {};
	char *again;

	CPU_SET(sched_getcpu(), &here);
	must(!sched_setaffinity(0, sizeof(here), &here), "affinity");
	stop_perf();
	churn_for(FLOOD);
	self = freed.start;
	free(freed.start);
	again = malloc(big + 64);
	must(again == self, "the block was not handed out again");
	touch_page(again + big / 2, (struct block){});
	touch(kept);
	free(pinned);
	must(!kill(getppid(), SIGCONT), "kill");
}

static void orphaned(void)
{
	pid_t perf = getppid();

	must(!kill(perf, SIGKILL), "kill");
	while (getppid() == perf)
		usleep(1000);
	churn_for(FLOOD);
	execl(self, self, "layout", NULL);
}

/* For --switch-output, with the recording in switched/. */
static void switch_file(void)
{
	struct block kept = touch(BLOCK(malloc(big), big));
	glob_t files;

	/* perf ignores the signal until it has quite started, and the first file may end early. */
	while (glob("switched/data.*", 0, NULL, &files) || files.gl_pathc < 2) {
		must(!kill(getppid(), SIGUSR2), "kill");
		usleep(50000);
	}
	touch(kept);
}

static void *do_nothing(void *arg)
{
	return arg;
}

/* Prints all that a program could tell by. */
static void layout(void)
{
	char *first = malloc(1), *blocks[64];
	pthread_t thread;

	errno = EDOM;
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		blocks[i] = i % 3 ? malloc(i * 7) : calloc(i, 24);
		if (i % 5 == 4)
			free(blocks[i - 2]);
		if (i % 16 == 0 && !pthread_create(&thread, NULL, do_nothing, NULL))
			pthread_join(thread, NULL);
	}
	printf("errno %d, dlerror %s, next descriptor %d, first %lx\n", errno, dlerror() ?: "none",
	       dup(0), (uintptr_t)first % page);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		printf("%ld\n", (long)((uintptr_t)blocks[i] - (uintptr_t)first));
	printf("mallocx %d, new %d\n", !!mallocx, !!dlsym(RTLD_DEFAULT, "_Znwm"));
}

/* Loads C++ code into a C program. */
static void plugin(void)
{
	void *handle = dlopen(getenv("PLUGIN"), RTLD_NOW);
	void (*run)(void) = handle ? dlsym(handle, "run") : NULL;

	must(!!run, "dlopen");
	run();
	dlclose(handle);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(family), SCENARIO(reuse), SCENARIO(resize), SCENARIO(threads),
		SCENARIO(children), SCENARIO(churn), SCENARIO(stalled), SCENARIO(orphaned),
		SCENARIO(layout), SCENARIO(plugin), SCENARIO(switch_file), SCENARIO(slow_reuse),
		SCENARIO(take_turns), SCENARIO(siblings), SCENARIO(own_functions), SCENARIO(forks),
	};

	self = argv[0];
	return run_scenario(scenarios, ARRAY_SIZE(scenarios), argv[1]);
}
