// SPDX-License-Identifier: GPL-2.0
/*
 * usage: parsers layout|spe|zstd SEED RUNS
 *
 * Feeds mutated input to one of perf's parsers in this process, which is
 * thousands of times faster than starting perf, and checks what it promises.
 * Each input has a heap block of its own size, so ASan sees a read past it.
 */
#include <byteswap.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "arm-spe-decoder/arm-spe-decoder.h"
#include "arm-spe-decoder/arm-spe-framing.h"
#include "compress.h"
#include "debug.h"
#include "header.h"
#include "util/mem/compat.h"
#include "util/mem/format/layout.h"
#include "random.h"

#define promise(condition) \
	((condition) ? (void)0 : errx(1, "seed %llu breaks: %s", seed, #condition))

static __u64 seed;
int verbose;

int eprintf(int level, int var, const char *fmt, ...)
{
	return 0;
}

static unsigned char *mutated_copy(void *bytes, size_t *size)
{
	*size = mutate(bytes, *size);
	return memcpy(malloc(*size ?: 1), bytes, *size);
}

static void check_layout(const struct mem_layout *layout)
{
	for (u32 i = 0; i < layout->nr_ranges; i++) {
		const struct phys_range *range = &layout->ranges[i];

		promise(range->start < range->end && (!i || range[-1].end <= range->start));
		promise(range->node >= MEM_LAYOUT_UNKNOWN && range->node < MEM_LAYOUT_MAX_NODES);
		promise(mem_kind__name(range->kind));
		promise(range->end == 1 || mem_layout__find(layout, range->end - 1) == range);
		promise(mem_layout__find(layout, range->end) != range);
	}
	for (u32 cpu = 0; cpu <= layout->nr_cpus; cpu++)
		promise(mem_layout__cpu_node(layout, cpu) < MEM_LAYOUT_MAX_NODES);
}

/* These return whether the input turned out a plain case. */
static bool fuzz_layout(void)
{
	struct {
		char tag[8];
		u32 nr_ranges, nr_cpus;
		struct phys_span zero_pages[2];
		struct phys_range ranges[3];
		s32 cpu_nodes[4];
	} trailer = {
		"MEMLAYO1", 3, 4, { { 0x1000, 0x2000 } },
		{ { 0, 1 << 20, 0, 4, 1 },
		  { 1 << 20, 1 << 30, 2, 4, 1 },
		  { 1 << 30, -1, 5, 22, 3 } },
		{ 0, 0, 2, -1 },
	};
	unsigned long blocks[] = { random_word(), random_word() };
	struct memory_node nodes[] = {
		{ .node = one_in(8) ? awkward_number() : 0, .size = below(65), .set = &blocks[0] },
		{ .node = 2, .size = below(65), .set = &blocks[1] },
	};
	struct perf_header header = {
		.needs_swap = one_in(8),
		.env = {
			.memory_bsize = awkward_number(),
			.memory_nodes = nodes,
			.nr_memory_nodes = ARRAY_SIZE(nodes),
		},
	};
	struct feat_fd section = { .ph = &header, .size = sizeof(trailer) };
	const struct mem_layout *layout;
	bool accepted;

	if (header.needs_swap) {
		trailer.nr_ranges = bswap_32(trailer.nr_ranges);
		trailer.nr_cpus = bswap_32(trailer.nr_cpus);
	}
	section.buf = mutated_copy(&trailer, &section.size);
	mem_layout__read_trailer(&section);
	free(section.buf);

	layout = perf_env__mem_layout(&header.env);
	accepted = layout;
	if (layout)
		check_layout(layout);
	mem_layout__delete(header.env.mem_layout);
	return accepted;
}

static int give_trace(struct arm_spe_buffer *buffer, void *data)
{
	struct arm_spe_buffer *trace = data;

	*buffer = *trace;
	trace->len = 0;
	return 0;
}

static bool fuzz_spe(void)
{
	static const char record[] =
		"\xb0\x00\x01\x40\0\0\0\0\x80"		/* PC */
		"\x64\x64\0\0\0"			/* context */
		"\x49\0"				/* load */
		"\x52\x16\0"				/* events */
		"\x98\x07\0"				/* latency */
		"\xb2\x40\0\0\x80\xff\xff\0\0"		/* virtual address */
		"\xb3\x40\x10\0\x80\0\0\0\x80"		/* physical address */
		"\x43\x08"				/* data source */
		"\0\0"					/* padding */
		"\x71\x0a\0\0\0\0\0\0\0";		/* time */
	unsigned char records[4][sizeof(record) - 1], *bytes;
	struct arm_spe_buffer trace = { .len = sizeof(records) };
	struct arm_spe_damage damage = {};
	struct arm_spe_params params = {
		.get_trace = give_trace, .data = &trace, .damage = &damage,
	};
	struct arm_spe_decoder *decoder = arm_spe_decoder_new(&params);
	size_t decoded = 0;
	int ret;

	for (size_t i = 0; i < ARRAY_SIZE(records); i++)
		memcpy(records[i], record, sizeof(records[i]));
	bytes = mutated_copy(records, &trace.len);
	trace.buf = bytes;

	/* The shortest record is a PC and an end packet. */
	while ((ret = arm_spe_decode(decoder)) > 0)
		promise(++decoded <= sizeof(records) / 10);
	promise(!ret);

	arm_spe_decoder_free(decoder);
	free(bytes);
	return decoded == ARRAY_SIZE(records);
}

/* What "perf record -z" makes of one ring buffer must unpack whole, in any pieces. */
static bool fuzz_zstd(void)
{
	static unsigned char ring[400000], packed[2 * sizeof(ring)], unpacked[sizeof(ring) + 1];
	size_t size = 1 + below(sizeof(ring)), done = 0, piece;
	__u64 alphabet = 1 + below(256);
	struct zstd_data zstd;
	ssize_t packed_size;

	for (size_t i = 0; i < size; i++)
		ring[i] = below(alphabet);
	zstd_init(&zstd, 1);
	packed_size = zstd_compress_stream_to_records(&zstd, packed, sizeof(packed), ring, size,
						      UINT16_MAX, zstd_no_header);
	for (ssize_t at = 0; at < packed_size; at += piece) {
		piece = 1 + below(packed_size - at);
		done += zstd_decompress_stream(&zstd, packed + at, piece, unpacked + done,
					       sizeof(unpacked) - done);
	}
	promise(done == size && !memcmp(ring, unpacked, size));
	zstd_fini(&zstd);
	return packed_size <= UINT16_MAX;
}

int main(int argc, char **argv)
{
	bool (*fuzz)(void) = NULL;
	__u64 runs, plain = 0;

	if (argc == 4 && !strcmp(argv[1], "layout"))
		fuzz = fuzz_layout;
	else if (argc == 4 && !strcmp(argv[1], "spe"))
		fuzz = fuzz_spe;
	else if (argc == 4 && !strcmp(argv[1], "zstd"))
		fuzz = fuzz_zstd;
	else
		errx(2, "usage: parsers layout|spe|zstd SEED RUNS");
	seed = strtoull(argv[2], NULL, 0);
	runs = strtoull(argv[3], NULL, 0);

	for (__u64 run = 0; run < runs; run++, seed++) {
		random_seed(seed);
		plain += fuzz();
	}
	printf("%llu inputs, %llu of them plain cases\n", runs, plain);
	/* Inputs that all take the same way would test little. */
	return runs >= 50 && (!plain || plain == runs);
}
