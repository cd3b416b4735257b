// SPDX-License-Identifier: GPL-2.0
/* usage: ticks-workload PROGRAM MILLISECONDS [NUMBER], or ticks-workload deny WHAT COMMAND... */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/filter.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include "workload.h"

#define MAX_THREADS	256

void die(const char *what)
{
	perror(what);
	exit(1);
}

long cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

unsigned long phys_of(const void *addr)
{
	unsigned long entry, size = getpagesize(), page = (unsigned long)addr / size;
	int fd = open("/proc/self/pagemap", O_RDONLY);

	if (pread(fd, &entry, sizeof(entry), page * sizeof(entry)) != sizeof(entry))
		die("pagemap");
	close(fd);
	entry &= (1UL << 55) - 1;
	return entry ? entry * size + (unsigned long)addr % size : 0;
}

void *map(void *addr, size_t size, int prot, int flags)
{
	addr = mmap(addr, size, prot, flags | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (addr == MAP_FAILED)
		die("mmap");
	return addr;
}

void run_threads(void *(*body)(void *number), long nr)
{
	pthread_t threads[MAX_THREADS];

	for (long i = 0; i < nr; i++) {
		if (i == MAX_THREADS || pthread_create(&threads[i], NULL, body, (void *)i))
			die("pthread_create");
	}
	while (nr--)
		pthread_join(threads[nr], NULL);
}

__attribute__((noipa)) void store_for(long *word, long ms)
{
	for (long end = cpu_time() + ms * 1000; cpu_time() < end;) {
		for (int i = 0; i < 20000; i++)
			__atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
	}
}

static void *cycle[] = { &cycle[1], &cycle[0] };

/* Its load overwrites its own address, so every sample takes a breakpoint. */
static __attribute__((noipa)) void chase_for(long ms)
{
	void **next = cycle;

	for (long end = cpu_time() + ms * 1000; cpu_time() < end;) {
		for (int i = 0; i < 100000; i++) {
			next = *next;
			asm volatile("" : "+r"(next) :: "memory");
		}
	}
}

static __attribute__((noipa)) void outer(long ms, long unused)
{
	static long word;

	store_for(&word, ms / 2);
	chase_for(ms / 2);
	/* A tail call would leave this function out of the call chain. */
	asm volatile("");
}

static int signals;

static void count_signal(int sig)
{
	signals++;
}

static int free_debug_registers(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT, .size = sizeof(attr), .bp_type = HW_BREAKPOINT_X,
		.bp_addr = (unsigned long)die, .exclude_kernel = 1,
#ifdef __aarch64__
		.bp_len = HW_BREAKPOINT_LEN_4,
#else
		.bp_len = sizeof(long),
#endif
	};
	int nr = 0;

	while (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) >= 0)
		nr++;
	return nr;
}

/* Runs until the file "stop" exists or @ms have passed, and says what it has noticed. */
static void run_wary(long ms, long unused)
{
	for (int sig = 1; sig < SIGRTMIN; sig++) {
		if (sig != SIGTERM)
			signal(sig, count_signal);
	}
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	printf("%d\n", getpid());
	fflush(stdout);

	while (cpu_time() < ms * 1000 && access("stop", F_OK))
		outer(20, 0);
	printf("%d signals\n%d debug registers\n", signals, free_debug_registers());
	exit(42);
}

/* Runs @command as in a sandbox without perf events, or on a kernel before 6.7. */
static void deny(const char *what, char **command)
{
	int perf = !strcmp(what, "perf");
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, perf ? SYS_perf_event_open : SYS_ioctl, 0, 4),
		/* The ioctls of /proc are of type 'f'. */
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, perf ? 0 : 0xff00),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, perf ? 0 : 'f' << 8, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (perf ? EPERM : ENOTTY)),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { ARRAY_SIZE(rules), rules };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		die("seccomp");
	execvp(*command, command);
	die(*command);
}

static const struct {
	const char *name;
	void (*run)(long ms, long number);
} programs[] = {
	{ "arena", run_arena },
	{ "forms", run_forms },
	{ "gaps", run_gaps },
	{ "generated", run_generated },
	{ "large", run_large },
	{ "loops", outer },
	{ "prefetch", run_prefetch },
	{ "replaced", run_replaced },
	{ "secret", run_secret },
	{ "short", run_short },
	{ "sizes", run_sizes },
	{ "split", run_split },
	{ "switches", run_switches },
	{ "wary", run_wary },
};

int main(int argc, char **argv)
{
	if (argc > 3 && !strcmp(argv[1], "deny"))
		deny(argv[2], argv + 3);

	for (size_t i = 0; argc > 2 && i < ARRAY_SIZE(programs); i++) {
		if (strcmp(argv[1], programs[i].name))
			continue;

		programs[i].run(atol(argv[2]), argc > 3 ? atol(argv[3]) : 1);
		return 0;
	}
	fprintf(stderr, "usage: ticks-workload PROGRAM MILLISECONDS [NUMBER]\n");
	return 2;
}
