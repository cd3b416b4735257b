// SPDX-License-Identifier: GPL-2.0
/*
 * usage: fuzz SEED ROUNDS
 *
 * Gives the decoder damaged and truncated instructions, and the picker random
 * code with holes in it. The sanitizers watch, and so do the checks here.
 */
#include <err.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#include "arch.h"
#include "encodings.h"
#include "random.h"

#define PAGE		4096
#define NR_PAGES	3
#define PICKS_PER_TEXT	256
#define ROUNDS_PER_PICK	16
/* The picker runs in an interrupt, so its work has to be bounded. */
#define MAX_READS	512

#define require(condition) \
	((condition) ? (void)0 : errx(1, "round %lu: not true: %s", this_round, #condition))

static unsigned long this_round;
static unsigned long outcomes[MEMSAMPLE_SKIP_UNKNOWN + 1], picks;

static struct {
	u64 start;
	u8 bytes[NR_PAGES * PAGE + ENCODING_MAX];
	bool readable[NR_PAGES];
	unsigned int reads;
} text;

static size_t damaged_encoding(u8 code[ENCODING_MAX])
{
	size_t size;

	do {
		size = write_encoding(code, random_below(nr_encodings));
	} while (!size);

	while (one_in(2))
		code[random_below(size)] ^= one_in(2) ? random() : 1 << random_below(8);
	/* A run of one byte is, among other things, too many prefixes. */
	if (one_in(16)) {
		size_t run = random_below(size);

		memmove(code + run, code, size - run);
		memset(code, code[0], run);
	}
	return size;
}

/* ASan sees any read beyond @size. */
static enum memsample_skip decode_copy(struct memsample_insn *insn, const u8 *code, size_t size)
{
	u8 *copy = memcpy(malloc(size), code, size);
	enum memsample_skip skip = arch->decode(insn, copy, size);

	free(copy);
	return skip;
}

static void ignore_target(s64 offset, void *priv)
{
}

static void fuzz_effects(const u8 *code, size_t size, const struct memsample_insn *insn,
			 enum memsample_skip skip)
{
	u8 *copy = memcpy(malloc(size), code, size);
	struct memsample_effects effects;

	arch->effects(&effects, copy, size);
	arch->scan_targets(copy, size, ignore_target, NULL);
	free(copy);

	require(skip != MEMSAMPLE_SKIP_UNKNOWN || effects.clobbered == ~0ULL);
	require(effects.clobbered == ~0ULL || !(effects.clobbered >> MEMSAMPLE_REG_IP));
	require(effects.moved == MEMSAMPLE_REG_NONE ? !effects.by :
		effects.moved < MEMSAMPLE_REG_IP && !(effects.clobbered >> effects.moved & 1));
	for (size_t i = insn->nr_operands; i < ARRAY_SIZE(effects.size); i++)
		require(!effects.size[i]);
}

static bool same_accesses(const struct memsample_insn *a, const struct memsample_insn *b,
			  const struct memsample_regs *regs, unsigned int want, unsigned int turn)
{
	struct memsample_access first = {}, second = {};
	enum memsample_skip skip = arch->resolve(a, regs, want, turn, &first);

	require(skip || (first.op & want));
	return skip == arch->resolve(b, regs, want, turn, &second) &&
	       first.addr == second.addr && first.op == second.op;
}

static void fuzz_decoder(const struct memsample_regs *regs)
{
	struct memsample_insn insn, again;
	enum memsample_skip skip;
	u8 code[ENCODING_MAX];
	size_t size = damaged_encoding(code);

	if (one_in(4))
		size = random_below(size);
	skip = decode_copy(&insn, code, size);
	outcomes[skip]++;
	fuzz_effects(code, size, &insn, skip);

	require(insn.length <= size && insn.length <= MEMSAMPLE_INSN_MAX);
	require(insn.nr_operands <= ARRAY_SIZE(insn.operand));
	require((skip == MEMSAMPLE_EXACT) == (insn.nr_operands > 0));
	require(insn.length || skip == MEMSAMPLE_SKIP_UNKNOWN);
	if (skip)
		return;

	/* It depends on all of its bytes, and on no others. */
	require(decode_copy(&again, code, insn.length - 1) == MEMSAMPLE_SKIP_UNKNOWN);
	require(decode_copy(&again, code, insn.length) == MEMSAMPLE_EXACT);
	require(same_accesses(&insn, &again, regs, 1 + random_below(3), random()));
}

static bool is_readable(u64 addr)
{
	return addr - text.start < NR_PAGES * PAGE && text.readable[(addr - text.start) / PAGE];
}

static bool read_text(struct memsample_picker *picker, void *to, u64 from, size_t size)
{
	require(size && from % PAGE + size <= PAGE);
	require(++text.reads <= MAX_READS);
	if (is_readable(from))
		memcpy(to, text.bytes + (from - text.start), size);
	return is_readable(from);
}

static void make_text(void)
{
	static const u64 starts[] = { 0, 0x400000, 0x7fffffffd000, -NR_PAGES * PAGE };
	/* Without their accesses, there are long ways to walk. */
	bool sparse = one_in(2);

	text.start = starts[random_below(ARRAY_SIZE(starts))];
	for (int i = 0; i < NR_PAGES; i++)
		text.readable[i] = !one_in(4);

	for (size_t at = 0; at < NR_PAGES * PAGE;) {
		size_t size = damaged_encoding(text.bytes + at);
		struct memsample_insn insn;

		if (arch->decode(&insn, text.bytes + at, size) == MEMSAMPLE_SKIP_NO_ACCESS)
			at += insn.length;
		else if (!sparse || one_in(64))
			at += insn.length ?: arch->insn_align;
	}
}

static enum memsample_skip decode_text(struct memsample_insn *insn, u64 addr)
{
	size_t size = 0;

	while (size < MEMSAMPLE_INSN_MAX && is_readable(addr + size))
		size++;
	require(size);
	return arch->decode(insn, text.bytes + (addr - text.start), size);
}

static void fuzz_picker(struct memsample_picker *picker, struct memsample_regs *regs)
{
	u64 offset = one_in(2) ? random_below(NR_PAGES * PAGE) :
				 random_below(NR_PAGES + 1) * PAGE + random_below(128) - 64ULL;
	unsigned int want = 1 + random_below(3);
	struct memsample_insn insn;
	u64 pick;

	regs->reg[MEMSAMPLE_REG_IP] = text.start + round_down(offset, arch->insn_align);
	text.reads = 0;
	if (arch->pick(picker, regs, want, &pick))
		return;

	picks++;
	require(decode_text(&insn, pick) == MEMSAMPLE_EXACT || memsample_insn_prefetches(&insn));
	require((insn.operand[0].op | insn.operand[1].op) & want);
	if (one_in(2))
		arch->pick_ran(picker, pick);
	else
		arch->pick_missed(picker, pick);
}

int main(int argc, char **argv)
{
	struct memsample_picker picker = { .read = read_text };
	struct memsample_regs regs;
	unsigned long rounds;

	if (argc != 3)
		errx(2, "usage: fuzz SEED ROUNDS");
	srandom(atoi(argv[1]));
	rounds = strtoul(argv[2], NULL, 0);

	for (this_round = 0; this_round < rounds; this_round++) {
		if (this_round % (ROUNDS_PER_PICK * PICKS_PER_TEXT) == 0) {
			make_text();
			random_regs(&regs);
		}
		fuzz_decoder(&regs);
		if (this_round % ROUNDS_PER_PICK == 0)
			fuzz_picker(&picker, &regs);
	}

	printf("%lu inputs: %lu exact, %lu unknown; %lu picks\n", rounds, outcomes[MEMSAMPLE_EXACT],
	       outcomes[MEMSAMPLE_SKIP_UNKNOWN], picks);
	return !outcomes[MEMSAMPLE_EXACT] || !picks;
}
