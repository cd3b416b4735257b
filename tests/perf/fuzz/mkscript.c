// SPDX-License-Identifier: GPL-2.0
/*
 * usage: mkscript SEED [wild]
 *
 * Prints a script for mkdata: a few tasks that fork, exec, exit and map over a
 * few pages and frames, so that every kind of reuse occurs. Each sample has a
 * line, with all its keys. "wild" adds values that no kernel would give.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

#define NR_RECORDS	400
#define NR_PAGES	8
#define PAGE		4096ULL
#define KERNEL_TEXT	0xffffffff81000000ULL

static const char *const names[] = {
	"//anon", "[heap]", "[stack]", "/dev/shm/ring", "/SYSV00000001 (deleted)",
	"/memfd:pool (deleted)", "/dev/zero (deleted)", "/anon_hugepage (deleted)", "/lib/libx.so",
	"a,\\\"b\\\" <i>&amp;", "bad\\xff\\xc3", "two\\x0alines", "%s%n", "\\xe2\\x82\\xac",
};

static bool wild;

static __u64 value(__u64 sane)
{
	return wild && one_in(24) ? awkward_number() : sane;
}

static void print_number(const char *key, __u64 sane)
{
	printf(" %s=%llu", key, value(sane));
}

static __u64 some_page(void)
{
	static const __u64 bases[] = { 0x10000, 0x7f0000200000 };
	__u64 base = bases[ANY_INDEX(bases)];

	return base + below(NR_PAGES) * PAGE;
}

/* Nodes 0 and 2 hold the first two gigabytes, and none holds the third. */
static void print_machine(unsigned int nr_events)
{
	for (unsigned int i = 0; i < nr_events; i++) {
		printf("event mem%u config1=%u", i, i);
		if (wild && one_in(3))
			printf(" without=%llu", 1ULL << below(23));
		if (wild && one_in(3))
			printf(" type=1 config=5");
		puts("");
	}
	puts("node 0 cpus=0-1 blocks=0-7\nnode 2 cpus=2-3 blocks=8-15");
	if (one_in(2))
		return;

	printf("feature 22 hex=4d454d4c41594f31 u32=2 u32=4 u64=0 u64=0 u64=0 u64=0");
	for (__u64 i = 0; i < 2; i++) {
		print_number("u64", i << 30);
		print_number("u64", (i + 1) << 30);
		print_number("u32", 2 * i);
		print_number("u32", 4);
		print_number("u32", 1);
		print_number("u32", 0);
	}
	for (int cpu = 0; cpu < 4; cpu++)
		print_number("u32", cpu & 2);
	puts("");
}

static void print_sample(unsigned int nr_events)
{
	static const char *const sources[] = {
		"load,l1,hit", "store,l1,hit", "load,l3,hit,hitm", "load,ram,hit,tlb_miss", "na",
	};
	static const __u64 page_sizes[] = { PAGE, PAGE, 2 << 20, 0 };
	__u64 offset = below(16) * 8, frame = below(3) << 30;

	frame += (1 + below(NR_PAGES)) * PAGE;
	printf("sample event=%llu", below(nr_events));
	print_number("addr", some_page() + offset);
	print_number("phys", one_in(8) ? 0 : frame + offset);
	print_number("page_size", page_sizes[ANY_INDEX(page_sizes)]);
	print_number("ip", wild && one_in(10) ? KERNEL_TEXT + 256 : some_page());
	print_number("weight", below(300));
	print_number("period", 1 + below(1000));
	if (wild && one_in(4))
		print_number("data_src", random_word());
	else
		printf(" data_src=%s", sources[ANY_INDEX(sources)]);
	if (one_in(10))
		printf(wild && one_in(3) ? " guest" : " kernel");
}

static void print_mmap(void)
{
	printf("mmap \"%s\"", names[ANY_INDEX(names)]);
	print_number("start", some_page());
	print_number("len", (1 + below(NR_PAGES)) * PAGE);
	print_number("pgoff", below(2) * PAGE);
	print_number("ino", below(3));
	printf(" dev=0:1 %s", one_in(2) ? "shared" : "private");
	printf(" prot=%s", one_in(3) ? "rx" : "rw");
}

static void print_record(unsigned int nr_events)
{
	__u64 kind = below(100), pid = 100 + 10 * below(4);

	if (kind < 70) {
		print_sample(nr_events);
	} else if (kind < 85) {
		print_mmap();
	} else if (kind < 89) {
		printf("comm \"%s\"", names[ANY_INDEX(names)]);
		printf(one_in(2) ? " exec" : "");
	} else if (kind < 93) {
		printf("fork");
		print_number("ppid", 100 + 10 * below(4));
	} else if (kind < 96) {
		printf("exit");
	} else if (kind < 97) {
		printf("lost %llu", value(1 + below(9)));
	} else {
		printf("round");
	}
	print_number("pid", pid);
	print_number("tid", pid + below(2));
	print_number("cpu", below(4));
	if (wild && one_in(100))
		printf(" time=%llu", awkward_number());
	puts("");
}

int main(int argc, char **argv)
{
	unsigned int nr_events;

	if (argc < 2)
		errx(2, "usage: mkscript SEED [wild]");
	random_seed(strtoull(argv[1], NULL, 0));
	wild = argc > 2;

	nr_events = 1 + below(3);
	print_machine(nr_events);
	/* Never wild: perf's code for the kernel's maps, which is upstream's, trusts them. */
	if (wild && one_in(8))
		printf("mmap [kernel.kallsyms]_text kernel start=%llu pgoff=%llu len=16M prot=rx\n",
		       KERNEL_TEXT, KERNEL_TEXT);
	for (int i = 0; i < NR_RECORDS; i++)
		print_record(nr_events);
	return 0;
}
