// SPDX-License-Identifier: GPL-2.0
/*
 * usage: ticks chase|gather COUNT
 *
 * Runs a loop that waits for memory, and gives the picker COUNT cpu-clock ticks
 * from it. Prints how many ticks there were, how many landed on the stalled load
 * itself, and for how many the picker chose it. The status is 4 if the kernel
 * won't let us sample.
 */
#include <err.h>
#include <errno.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch.h"
#include "own-code.h"
#include "random.h"

#define TABLE_WORDS	0x1000000UL
#define LINE_WORDS	8
#define STEPS		0x10000
#define PERIOD_NS	200000
#define RING_PAGES	16
#define EXIT_SKIP	4

/* The compiler makes the loop as it likes, but the load has a name. */
#ifdef __x86_64__
#define LOAD_INSN	"mov %1, %0"
#else
#define LOAD_INSN	"ldr %0, %1"
#endif

static u64 *table;
static u32 indices[STEPS];

/* Modulo a power of two, this visits every value before it repeats. */
static u64 scramble(u64 value)
{
	return value * 6364136223846793005ULL + 1442695040888963407ULL;
}

/* Each loop also has a load that does not stall, so that the picker can be wrong. */
[[gnu::section("workload")]] static u64 chase(u64 state)
{
	u64 *node = state ? (u64 *)state : table;

	for (int i = 0; i < STEPS && READ_ONCE(table); i++)
		asm volatile("chase_load: " LOAD_INSN : "=r" (node) : "m" (*node));
	return (u64)node;
}

[[gnu::section("workload")]] static u64 gather(u64 state)
{
	u64 sum = 0, value, *words = table, salt = state >> 32;

	for (int i = 0; i < STEPS; i++) {
		u64 *word = &words[(indices[i] ^ salt) % TABLE_WORDS];

		asm volatile("gather_load: " LOAD_INSN : "=r" (value) : "m" (*word));
		sum += value;
	}
	return scramble(state + sum);
}

static const struct workload {
	const char *name;
	u64 (*run)(u64 state);
	const char *load;
} workloads[] = {
	{ "chase", chase, chase_load },
	{ "gather", gather, gather_load },
};

static void fill_table(void)
{
	const u64 lines = TABLE_WORDS / LINE_WORDS;

	table = mmap(NULL, TABLE_WORDS * sizeof(*table), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (table == MAP_FAILED)
		err(2, "mmap");
	for (u64 line = 0; line < lines; line++)
		table[line * LINE_WORDS] = (u64)&table[scramble(line) % lines * LINE_WORDS];
	for (int i = 0; i < STEPS; i++)
		indices[i] = random();
}

static struct perf_event_mmap_page *open_clock(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PERIOD_NS,
		.sample_type = PERF_SAMPLE_IP,
		.exclude_kernel = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	void *ring;

	if (fd < 0)
		err(errno == EACCES || errno == EPERM ? EXIT_SKIP : 2, "perf_event_open");
	ring = mmap(NULL, (RING_PAGES + 1) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    fd, 0);
	if (ring == MAP_FAILED)
		err(2, "mmap");
	return ring;
}

/* Returns the IP of the next tick in a workload, or 0 if the ring has none. */
static u64 next_tick(struct perf_event_mmap_page *ring)
{
	const char *data = (char *)ring + ring->data_offset;

	while (ring->data_tail != __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
		u64 tail = ring->data_tail;
		const struct perf_event_header *header = (void *)data + tail % ring->data_size;
		u64 ip = *(u64 *)(data + (tail + sizeof(*header)) % ring->data_size);
		bool sample = header->type == PERF_RECORD_SAMPLE;

		__atomic_store_n(&ring->data_tail, tail + header->size, __ATOMIC_RELEASE);
		if (sample && ip >= (u64)__start_workload && ip < (u64)__stop_workload)
			return ip;
	}
	return 0;
}

static void measure(const struct workload *workload, unsigned long count)
{
	struct memsample_picker picker = { .read = read_own_code };
	struct perf_event_mmap_page *ring = open_clock();
	unsigned long landed = 0, picked = 0;
	struct memsample_regs regs = {};
	u64 state = 0, ip, pick;

	for (unsigned long i = 0; i < count; i++) {
		while (!(ip = next_tick(ring)))
			state = workload->run(state);

		regs.reg[MEMSAMPLE_REG_IP] = ip;
		landed += ip == (u64)workload->load;
		/* The picker gets no help from learning that a pick was never reached. */
		picked += !arch->pick(&picker, &regs, MEMSAMPLE_MODIFY, &pick) &&
			  pick == (u64)workload->load;
	}
	printf("%lu %lu %lu\n", count, landed, picked);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(workloads); i++) {
		if (strcmp(argv[1], workloads[i].name))
			continue;
		fill_table();
		measure(&workloads[i], strtoul(argv[2], NULL, 0));
		return 0;
	}
	errx(2, "usage: ticks chase|gather COUNT");
}
