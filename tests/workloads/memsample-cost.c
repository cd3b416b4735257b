// SPDX-License-Identifier: GPL-2.0
/*
 * The parts of what a memsample sample costs, for scripts/bench-memsample.
 *
 * "host" times a timer interrupt, a debug trap and the writes to the debug
 * registers on any kernel. "guest TYPE" counts the instructions that a sample
 * adds, under QEMU's -icount, where each takes a nanosecond.
 */
#include <err.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS		15
#define CALLS		1000
#define CHASE_STEPS	10000000
#define PERIOD_NS	100000
#define RING_BYTES	0x100000

static void *cell = &cell;

static double cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static int open_event(struct perf_event_attr attr)
{
	int fd;

	attr.size = sizeof(attr);
	attr.disabled = 1;
	attr.exclude_kernel = 1;
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	if (fd < 0)
		err(1, "perf_event_open for type %u", attr.type);
	return fd;
}

static __attribute__((__noipa__)) void trapped(void)
{
	asm volatile("");
}

static void call(int fd)
{
	for (int i = 0; i < CALLS; i++)
		trapped();
}

static void chase(int fd)
{
	void **next = cell;

	for (int i = 0; i < CHASE_STEPS; i++) {
		next = *next;
		asm volatile("" : "+r" (next));
	}
}

static void toggle(int fd)
{
	for (int i = 0; i < CALLS; i++) {
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	}
}

static double time_ns(void (*work)(int), int fd)
{
	double start = cpu_time_ns();

	work(fd);
	return cpu_time_ns() - start;
}

static double time_enabled_ns(void (*work)(int), int fd)
{
	double time;

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	time = time_ns(work, fd);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	return time;
}

static int compare(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static void print_median(const char *name, double *values)
{
	qsort(values, ROUNDS, sizeof(*values), compare);
	printf("%s %.0f\n", name, values[ROUNDS / 2]);
}

static void measure_host(void)
{
	int timer = open_event((struct perf_event_attr) {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PERIOD_NS,
	});
	int breakpoint = open_event((struct perf_event_attr) {
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = (unsigned long)trapped,
		.bp_len = sizeof(long),
	});
	double tick[ROUNDS], trap[ROUNDS], arm[ROUNDS];

	for (int i = 0; i < ROUNDS; i++) {
		double plain = time_ns(chase, -1), ticking = time_enabled_ns(chase, timer);

		tick[i] = (ticking - plain) / (ticking / PERIOD_NS);
		trap[i] = (time_enabled_ns(call, breakpoint) - time_ns(call, -1)) / CALLS;
		arm[i] = time_ns(toggle, breakpoint) / CALLS;
	}
	print_median("tick", tick);
	print_median("trap", trap);
	print_median("arm", arm);
}

static void measure_guest(unsigned int type)
{
	struct perf_event_attr attr = {
		.type = type,
		.sample_period = PERIOD_NS,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_DATA_SRC |
			       PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE,
	};
	size_t record = sizeof(struct perf_event_header) +
			sizeof(__u64) * __builtin_popcountll(attr.sample_type);
	int fd = open_event(attr);
	struct perf_event_mmap_page *ring;
	double added;

	ring = mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		err(1, "mmap");
	added = time_enabled_ns(chase, fd) - time_ns(chase, -1);
	if (!ring->data_head)
		errx(1, "no samples");
	printf("instructions %.0f\n", added / (ring->data_head / record));
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "host"))
		measure_host();
	else if (argc == 3 && !strcmp(argv[1], "guest"))
		measure_guest(atoi(argv[2]));
	else
		errx(2, "usage: memsample-cost host | guest PMU-TYPE");
	return 0;
}
