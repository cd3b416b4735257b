// SPDX-License-Identifier: GPL-2.0
/*
 * numa-workload MILLISECONDS: binds a mapping to each of nodes 0, 1 and 2, and
 * reads them from CPU 0 for that much CPU time. The sizes and the addresses are
 * what tests/mem-numa.sh expects.
 */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define PAGE	4096UL
#define MIB	(1UL << 20)

struct table {
	const char *name;
	int node, advice;
	size_t size, stride;
	char *base;
};

static struct table tables[] = {
	{ "huge",   0, MADV_HUGEPAGE,	 4 * MIB, PAGE },
	{ "dense",  1, MADV_NOHUGEPAGE,	 4 * MIB, PAGE },
	{ "sparse", 2, MADV_NOHUGEPAGE, 64 * MIB, 64 * PAGE },
};

#define NR_TABLES (sizeof(tables) / sizeof(tables[0]))

static void map_table(struct table *table, char *base)
{
	unsigned long nodes = 1UL << table->node;

	table->base = mmap(base, table->size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (table->base != base || madvise(base, table->size, table->advice))
		err(1, "mapping %s", table->name);
	if (syscall(SYS_mbind, base, table->size, MPOL_BIND, &nodes, 8 * sizeof(nodes), 0))
		err(1, "mbind to node %d", table->node);

	for (size_t offset = 0; offset < table->size; offset += table->stride)
		base[offset] = 1;
}

/* One load serves all the tables, so a sampler has no cause to prefer one. */
static unsigned int read_tables(void)
{
	static uint32_t random = 1;
	unsigned int sum = 0;

	for (int i = 0; i < 100000; i++) {
		const struct table *table = &tables[i % NR_TABLES];

		random = random * 1664525 + 1013904223;
		sum += table->base[(random >> 12) * table->stride & (table->size - 1)];
	}
	return sum;
}

int main(int argc, char **argv)
{
	cpu_set_t cpus;

	if (argc != 2)
		errx(2, "usage: numa-workload MILLISECONDS");

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");

	for (size_t i = 0; i < NR_TABLES; i++)
		map_table(&tables[i], (char *)((i + 1) << 32));

	for (clock_t end = clock() + atol(argv[1]) * (CLOCKS_PER_SEC / 1000); clock() < end; ) {
		if (!read_tables())
			errx(1, "the tables are empty");
	}
	return 0;
}
