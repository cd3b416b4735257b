// SPDX-License-Identifier: GPL-2.0
/*
 * heap-objects <perf.data: prints "PID START SIZE TID LINEAGE" for each heap
 * object. It goes by the manual, and shares no code with perf.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <linux/types.h>

enum { EVENT_UPDATE = 78, AUXTRACE = 71, PIPE_HEADER_SIZE = 16 };
enum { PROCESS = 1, OBJECT = 4 };

static __u64 words[8192], pids[4096], nr_pids;

static void skip(__u64 bytes)
{
	while (bytes-- && getchar() != EOF)
		;
}

static void print_objects(const __u64 *at, const __u64 *end)
{
	for (; at < end; at += 1 + (*at >> 32)) {
		if ((__u32)*at == PROCESS)
			pids[nr_pids++ % 4096] = at[1];
		if ((__u32)*at == OBJECT)
			printf("%llu %#llx %llu %llu %llu\n",
			       pids[at[1] % 4096], at[3], at[4], at[6], at[7]);
	}
}

int main(void)
{
	struct { __u32 type; __u16 misc, size; } header;
	long long left = LLONG_MAX;

	if (fread(words, 8, 2, stdin) != 2)
		return 1;
	if (words[1] != PIPE_HEADER_SIZE) {
		if (fread(words + 2, 8, 5, stdin) != 5)
			return 1;
		skip(words[5] - 7 * 8);
		left = words[6];
	}

	for (; left > 0 && fread(&header, 8, 1, stdin) == 1; left -= header.size) {
		const __u64 *tag;

		if (header.size < 8 || fread(words, 1, header.size - 8, stdin) != header.size - 8U)
			return 1;
		if (header.type == AUXTRACE) {
			skip(words[0]);
			left -= words[0];
		}
		if (header.type != EVENT_UPDATE || words[0])
			continue;
		tag = words + 2 + strlen((char *)(words + 2)) / 8 + 1;
		if (!memcmp(tag, "PERFHEAP", 8) && tag[1] == 1)
			print_objects(tag + 2, words + header.size / 8 - 1);
	}
	return 0;
}
