// SPDX-License-Identifier: GPL-2.0
/*
 * usage: effects SEED ROUNDS
 *
 * Lets this x86-64 CPU judge the library's effects(). Each instruction of the
 * tour that claims to leave some register alone is run with random registers
 * and flags, and every register must end up as claimed.
 *
 * Prints the disagreements, and then the numbers of instructions that ran, of
 * those that moved a register by a constant, and of disagreements.
 */
#include <err.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "arch.h"
#include "encodings.h"
#include "random.h"
#include "step.h"

#define FS_PREFIX	0x64
/* Memory holds a valid address, so that returns work, and harmless flags for popf. */
#define MEMORY_WORD	0x111111111111ULL
#define MAX_PAGES	4

static unsigned long ran, moved, disagreements;

/* Maps the pages that the instruction asks for. Returns whether it completed. */
static bool run_to_end(void)
{
	u64 *pages[MAX_PAGES], flags = random_u64();
	int nr_pages = 0;

	step(flags);
	while (outcome.gregs[REG_TRAPNO] == TRAP_PAGE_FAULT && nr_pages < MAX_PAGES) {
		u64 *page = map_page(outcome.gregs[REG_CR2], PROT_READ | PROT_WRITE);

		if (page == MAP_FAILED)
			break;
		for (size_t i = 0; i < PAGE / sizeof(*page); i++)
			page[i] = MEMORY_WORD;
		pages[nr_pages++] = page;
		step(flags);
	}
	while (nr_pages)
		munmap(pages[--nr_pages], PAGE);
	return outcome.gregs[REG_TRAPNO] == TRAP_DEBUG;
}

static void check(u8 *code, size_t size, u64 register_mask)
{
	struct memsample_effects effects;
	struct memsample_insn insn;

	if (!size)
		return;
	/* The padding is the immediate, which has to be negative too. */
	for (size_t i = size - ENCODING_PADDING; i < size; i++)
		code[i] = random();

	arch->decode(&insn, code, size);
	arch->effects(&effects, code, size);
	/* FS leads to the program's own memory. */
	if (effects.clobbered == ~0ULL || memchr(code, FS_PREFIX, insn.length))
		return;
	for (int i = 0; i < NR_GENERAL_REGS; i++)
		regs.reg[i] = random_u64() & register_mask;
	if (!run_to_end())
		return;

	ran++;
	moved += effects.moved != MEMSAMPLE_REG_NONE;
	for (int i = 0; i < NR_GENERAL_REGS; i++) {
		u64 expected = regs.reg[i] + (i == effects.moved ? effects.by : 0);

		if (effects.clobbered >> i & 1 || outcome_reg(i) == expected)
			continue;
		disagreements++;
		for (int at = 0; at < insn.length; at++)
			printf("%02x ", code[at]);
		printf("leaves register %d at %#lx, not %#lx\n", i, outcome_reg(i), expected);
	}
}

int main(int argc, char **argv)
{
	u8 *code;

	if (argc != 3)
		errx(2, "usage: effects SEED ROUNDS");
	srandom(atoi(argv[1]));
	code = prepare_steps();

	for (int rounds = atoi(argv[2]); rounds > 0; rounds--) {
		for (unsigned int number = 0; number < nr_encodings; number++) {
			check(code, write_encoding(code, number), REGISTER_MASK);
			check(code, write_register_form(code, number),
			      one_in(2) ? REGISTER_MASK : ~0ULL);
		}
	}
	printf("%lu %lu %lu\n", ran, moved, disagreements);
	return disagreements != 0;
}
