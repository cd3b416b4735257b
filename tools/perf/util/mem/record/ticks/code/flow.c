// SPDX-License-Identifier: GPL-2.0
/*
 * Proof that a thread came to its IP from the instruction above.
 *
 * An entry is an address that control may reach in another way. Taking too many
 * addresses for entries only costs breakpoints, so the whole file is searched
 * for anything that could name one. That is fast, as it needs no decoding.
 * Only the functions that ticks land in are decoded, from their first byte.
 */
#include <stdlib.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/mem/record/ticks/code/binary.h"
#include "util/mem/record/ticks/code/flow.h"

#define CHUNK_BYTES	SZ_256K
/* How far the branches reach that are too common a byte pattern to search for. */
#define SHORT_REACH	130

enum {
	DECODED		= 0x1,
	/* It has a jump table, or bytes that are not code, so any byte may be an entry. */
	OPAQUE		= 0x2,
	JUDGED		= 0x4,
	PROVEN		= 0x8,
};

struct tick_flow {
	const struct memsample_arch *arch;
	struct tick_binary *binary;
	/* How far the search of the file has got. */
	unsigned int segment;
	u64 scanning;
	/* A bit for each byte of code. */
	unsigned long *entries, *starts;
	u8 *functions;
	unsigned long storage[];
};

static void add_entry(struct tick_flow *flow, u64 addr)
{
	if (addr >= flow->binary->text_start && addr < flow->binary->text_end)
		__set_bit(addr - flow->binary->text_start, flow->entries);
}

static void add_target(s64 offset, void *priv)
{
	struct tick_flow *flow = priv;

	add_entry(flow, flow->scanning + offset);
}

/* Code may branch to an entry. Data may point to one: a symbol, a relocation, a label. */
static bool scan_chunk(struct tick_flow *flow, size_t size, bool is_code)
{
	u64 *chunk = malloc(size);
	bool read = chunk && tick_binary__read(flow->binary, chunk, flow->scanning, size);

	if (read && is_code)
		flow->arch->scan_targets((u8 *)chunk, size, add_target, flow);
	for (size_t i = 0; read && i < size / sizeof(*chunk); i++)
		add_entry(flow, chunk[i]);
	free(chunk);
	return read;
}

/* Returns whether the search is complete. A large file takes many calls, so no round is long. */
static bool scan_further(struct tick_flow *flow)
{
	size_t done = 0;

	for (; flow->segment < flow->binary->nr_headers; flow->segment++, flow->scanning = 0) {
		const Elf64_Phdr *segment = &flow->binary->headers[flow->segment];
		u64 end = segment->p_vaddr + segment->p_filesz;

		flow->scanning = flow->scanning ?: roundup(segment->p_vaddr, sizeof(u64));
		while (segment->p_type == PT_LOAD && flow->scanning < end) {
			size_t size = min_t(u64, CHUNK_BYTES, end - flow->scanning);

			if (done >= CHUNK_BYTES || !scan_chunk(flow, size, segment->p_flags & PF_X))
				return false;
			done += size;
			/* Chunks overlap, so that every instruction is whole in one. */
			flow->scanning += CHUNK_BYTES - (MEMSAMPLE_INSN_MAX + 1);
		}
	}
	return true;
}

static struct tick_flow *new_flow(struct tick_binary *binary, const struct memsample_arch *arch)
{
	size_t words = BITS_TO_LONGS(binary->text_end - binary->text_start);
	struct tick_flow *flow;

	flow = calloc(1, sizeof(*flow) + 2 * words * sizeof(long) + binary->nr_functions);
	if (!flow)
		return NULL;

	flow->arch = arch;
	flow->binary = binary;
	flow->entries = flow->storage;
	flow->starts = flow->entries + words;
	flow->functions = (u8 *)(flow->starts + words);
	return flow;
}

static long function_at(const struct tick_binary *binary, u64 addr, u64 *start, u64 *end)
{
	long number = tick_binary__function_before(binary, addr);

	return tick_binary__function(binary, number, start, end) && addr < *end ? number : -1;
}

static bool is_opaque(struct tick_flow *flow, long number);

/*
 * Marks a function's instructions and the targets of its branches. Returns
 * whether those are all its entries. With @parts, that goes for the functions
 * that it jumps to as well: compilers move a function's cold code elsewhere.
 */
static bool decode_function(struct tick_flow *flow, long number, bool parts)
{
	struct memsample_effects effects;
	struct memsample_insn insn;
	u64 start, end, addr;
	bool clear = true;
	u8 *code;

	if (!tick_binary__function(flow->binary, number, &start, &end))
		return false;
	code = malloc(end - start);
	if (!code || !tick_binary__read(flow->binary, code, start, end - start)) {
		free(code);
		return false;
	}

	add_entry(flow, start);
	for (addr = start; addr < end; addr += insn.length) {
		u64 target, part_start, part_end;
		long part;

		flow->arch->decode(&insn, code + (addr - start), end - addr);
		if (!insn.length)
			break;
		__set_bit(addr - flow->binary->text_start, flow->starts);

		if (insn.flow == MEMSAMPLE_FLOW_END) {
			flow->arch->effects(&effects, code + (addr - start), end - addr);
			clear &= !effects.computed_jump;
		}
		if (insn.flow != MEMSAMPLE_FLOW_BRANCH && insn.flow != MEMSAMPLE_FLOW_JUMP)
			continue;

		target = addr + insn.target;
		add_entry(flow, target);
		if (parts && (target < start || target >= end)) {
			part = function_at(flow->binary, target, &part_start, &part_end);
			clear &= part < 0 || !is_opaque(flow, part);
		}
	}
	free(code);
	return clear && addr == end;
}

static bool is_opaque(struct tick_flow *flow, long number)
{
	u8 *state = &flow->functions[number];

	if (!(*state & DECODED))
		*state |= DECODED | (decode_function(flow, number, false) ? 0 : OPAQUE);
	return *state & OPAQUE;
}

/* In assembly, one function may well branch into the middle of the next. */
static void decode_neighbours(struct tick_flow *flow, u64 start, u64 end)
{
	long first = tick_binary__function_before(flow->binary, start - SHORT_REACH);
	long last = tick_binary__function_before(flow->binary, end + SHORT_REACH);

	for (long number = max(first, 0L); number <= last; number++)
		is_opaque(flow, number);
}

bool tick_flow__has_one_way(struct tick_binary *binary, const struct memsample_arch *arch,
			    u64 from, u64 to)
{
	struct tick_flow *flow;
	u64 start, end;
	long number = function_at(binary, from, &start, &end);

	if (number < 0 || to >= end)
		return false;

	flow = binary->flow ?: new_flow(binary, arch);
	binary->flow = flow;
	if (!flow || !scan_further(flow))
		return false;

	if (!(flow->functions[number] & JUDGED)) {
		decode_neighbours(flow, start, end);
		flow->functions[number] |= decode_function(flow, number, true) ? PROVEN : 0;
		flow->functions[number] |= JUDGED;
	}

	from -= binary->text_start;
	to -= binary->text_start;
	return (flow->functions[number] & PROVEN) && test_bit(from, flow->starts) &&
	       find_next_bit(flow->entries, to + 1, from + 1) > to;
}
