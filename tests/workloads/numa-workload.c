// SPDX-License-Identifier: GPL-2.0
/*
 * numa-workload MILLISECONDS [stay]: reads three tables from CPU 0, for that much
 * CPU time. With "stay", a child does that, and lives on when the command ends.
 *
 *   0x100000000   4 MiB in huge pages, on node 0
 *   0x200000000   4 MiB in small pages, on node 1
 *   0x300000000  64 MiB of which one page in 64 is used, on node 2
 */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define PAGE	4096UL
#define MIB	(1024 * 1024UL)

#define SPARSE_SIZE	(64 * MIB)
#define SPARSE_STRIDE	64
#define BASE(table)	((char *)(((table) + 1) << 32))

/* Each is bound to the node of its number. */
enum { HUGE, DENSE, SPARSE, NR_TABLES };

static void map_table(size_t table)
{
	size_t size = table == SPARSE ? SPARSE_SIZE : 4 * MIB;
	size_t stride = table == SPARSE ? SPARSE_STRIDE * PAGE : PAGE;
	unsigned long nodes = 1UL << table;
	char *base = mmap(BASE(table), size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (base != BASE(table))
		err(1, "mmap");
	if (madvise(base, size, table == HUGE ? MADV_HUGEPAGE : MADV_NOHUGEPAGE))
		err(1, "madvise");
	if (syscall(SYS_mbind, base, size, MPOL_BIND, &nodes, 8 * sizeof(nodes), 0))
		err(1, "mbind to node %zu", table);

	for (size_t offset = 0; offset < size; offset += stride)
		base[offset] = 1;
}

/* The loop has no other load, and this one serves all the tables, so any tick picks it. */
static unsigned int read_tables(void)
{
	static unsigned int seed = 1;
	unsigned int random = seed;
	unsigned int sum = 0;

	for (int i = 0; i < 100000; i++) {
		size_t table = i % NR_TABLES, offset;

		random = random * 1664525 + 1013904223;
		offset = (random >> 22) * PAGE;
		if (table == SPARSE)
			offset = offset * SPARSE_STRIDE % SPARSE_SIZE;
		sum += BASE(table)[offset];
	}
	seed = random;
	return sum;
}

/* Returns in the child. The parent exits when the child writes to its standard output. */
static void continue_in_child(void)
{
	int ends[2];
	pid_t child;
	char byte;

	if (pipe(ends))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (!child)
		dup2(ends[1], STDOUT_FILENO);
	close(ends[1]);
	if (child)
		exit(read(ends[0], &byte, 1) != 1);
}

static void stay(void)
{
	if (write(STDOUT_FILENO, "", 1) != 1)
		err(1, "write");
	close(STDERR_FILENO);
	pause();
}

int main(int argc, char **argv)
{
	cpu_set_t cpus;

	if (argc != 2 && argc != 3)
		errx(2, "usage: numa-workload MILLISECONDS [stay]");
	if (argc == 3)
		continue_in_child();

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");

	for (size_t i = 0; i < NR_TABLES; i++)
		map_table(i);

	for (clock_t end = clock() + atol(argv[1]) * (CLOCKS_PER_SEC / 1000); clock() < end; ) {
		if (!read_tables())
			errx(1, "the tables are empty");
	}
	if (argc == 3)
		stay();
	return 0;
}
