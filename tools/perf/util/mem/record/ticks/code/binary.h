/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_BINARY_H
#define __PERF_TICKS_BINARY_H

#include <elf.h>
#include <sys/stat.h>
#include <linux/list.h>
#include <linux/types.h>

#define TICK_BLOCK_BYTES	512
#define TICK_NR_BLOCKS		128

/* A program or library that sampled processes run. Addresses are the file's own. */
struct tick_binary {
	struct list_head list;
	struct stat stat;
	int fd;
	unsigned int users;
	unsigned int idle_sweeps;
	Elf64_Phdr *headers;
	unsigned int nr_headers;
	u64 text_start, text_end;
	/* The sorted table of .eh_frame_hdr, relative to that section. */
	struct tick_function_entry { s32 start, description; } *functions;
	u32 nr_functions;
	u64 functions_base;
	struct tick_flow *flow;		/* flow.c makes it on first use; one free() undoes it */
	/* Recent pieces of the file. Each has its number plus one, or 0 if it is empty. */
	u64 block_numbers[TICK_NR_BLOCKS];
	u8 blocks[TICK_NR_BLOCKS][TICK_BLOCK_BYTES];
};

/* Returns NULL unless @path is a 64-bit ELF file with that inode. */
struct tick_binary *tick_binary__get(struct list_head *binaries, const char *path, u64 inode);

static inline void tick_binary__put(struct tick_binary *binary)
{
	if (binary)
		binary->users--;
}

/* Closes those that have been out of use for more than @sweeps calls. */
void tick_binaries__sweep(struct list_head *binaries, unsigned int sweeps);

/* Translates an offset in the file, which has to be in its code. */
bool tick_binary__address(const struct tick_binary *binary, u64 offset, u64 *addr);
bool tick_binary__read(const struct tick_binary *binary, void *to, u64 addr, size_t size);
/* For the few bytes around a tick, which are mostly the same ones. */
bool tick_binary__read_cached(struct tick_binary *binary, void *to, u64 offset, size_t size);

/* The number of the last function that starts at or below @addr, or -1. */
long tick_binary__function_before(const struct tick_binary *binary, u64 addr);
bool tick_binary__function(const struct tick_binary *binary, long number, u64 *start, u64 *end);

#endif /* __PERF_TICKS_BINARY_H */
