/* SPDX-License-Identifier: GPL-2.0 */
/* What "perf test -w mem_known FILE" does to its memory, and writes to FILE afterwards. */
#ifndef __PERF_TESTS_MEM_KNOWN_H
#define __PERF_TESTS_MEM_KNOWN_H

#include <linux/sizes.h>
#include <linux/types.h>

/* The first half has base pages, and the second asks for huge ones. */
#define KNOWN_SIZE	SZ_32M
#define KNOWN_PIECES	(KNOWN_SIZE / SZ_4K)

struct known_memory {
	u64 start;
	u64 cpu_ns, faults;
	u32 tid;
	/* Each is 0 where the kernel does not tell, or where it changed during the run. */
	u64 page_size[2];
	u64 paddr[KNOWN_PIECES];
};

/* Only one word of each cache line is used, so an address that is a little off shows. */
static inline u64 known_word(u64 offset)
{
	return offset / 64 * 64 + offset / 64 % 7 * 8;
}

#endif /* __PERF_TESTS_MEM_KNOWN_H */
