// SPDX-License-Identifier: GPL-2.0
/*
 * usage: faults SEED
 *
 * Lets this x86-64 CPU judge the decoder. Each instruction of the tour that is
 * decoded exactly is run against memory that forbids its access, and the page
 * fault has to have the decoded address and direction.
 *
 * Prints the disagreements, and then a line for each encoding: its name and the
 * numbers of faults, of faults at the first byte, and of disagreements.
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

#define FAULT_WRITE	0x2

enum { LEGACY, VEX, EVEX };

static struct {
	const char *name;
	unsigned long faults, first_byte, disagreements;
} totals[] = { { "legacy" }, { "VEX" }, { "EVEX" } };

/* That is where the program's own memory is. */
static bool may_be_mapped(u64 addr)
{
	return addr >> 46 || addr - TEXT_ADDRESS < PAGE;
}

static int encoding_of(const u8 *code)
{
	code += strspn((const char *)code, "\x67\x64\x65\x2e\x3e");
	if (*code == 0xc4 || *code == 0xc5)
		return VEX;
	return *code == 0x62 ? EVEX : LEGACY;
}

/* A CPU may start anywhere in a wide operand: fxsave's has 512 bytes, and a vector 64. */
static bool explains_fault(const struct memsample_access *access, int encoding)
{
	bool write = outcome.gregs[REG_ERR] & FAULT_WRITE;

	return outcome.gregs[REG_CR2] - access->addr < (encoding == LEGACY ? 512 : 64) &&
	       write == !!(access->op & MEMSAMPLE_STORE);
}

/* Some CPUs fault on the read of a read-modify-write. Then let it read. */
static void run_to_write(const struct memsample_access *access)
{
	void *page = map_page(access->addr, PROT_READ);

	if (page == MAP_FAILED)
		return;
	step(0);
	munmap(page, PAGE);
}

static void check(const u8 *code, const struct memsample_insn *insn)
{
	const struct memsample_access *match = NULL;
	struct memsample_access access[2];
	int encoding = encoding_of(code);

	for (int i = 0; i < 2; i++) {
		if (arch->resolve(insn, &regs, MEMSAMPLE_MODIFY, i, &access[i]) ||
		    may_be_mapped(access[i].addr) || access[i].addr < 16 * PAGE)
			return;
	}

	step(0);
	if (outcome.gregs[REG_TRAPNO] == TRAP_PAGE_FAULT && !explains_fault(access, encoding) &&
	    (access->op & MEMSAMPLE_MODIFY) == MEMSAMPLE_MODIFY)
		run_to_write(access);
	/* The CPU lacks the instruction, or wants it aligned. */
	if (outcome.gregs[REG_TRAPNO] != TRAP_PAGE_FAULT &&
	    outcome.gregs[REG_RIP] == TEXT_ADDRESS)
		return;

	for (int i = 0; i < 2 && outcome.gregs[REG_RIP] == TEXT_ADDRESS; i++) {
		if (explains_fault(&access[i], encoding) &&
		    (!match || access[i].addr == outcome.gregs[REG_CR2]))
			match = &access[i];
	}
	totals[encoding].faults++;
	if (match) {
		totals[encoding].first_byte += match->addr == outcome.gregs[REG_CR2];
		return;
	}

	totals[encoding].disagreements++;
	for (int i = 0; i < insn->length; i++)
		printf("%02x ", code[i]);
	printf("decoded as %d at %#lx, but trap %lld with code %#llx at %#llx\n",
	       access->op, access->addr, outcome.gregs[REG_TRAPNO], outcome.gregs[REG_ERR],
	       outcome.gregs[REG_CR2]);
}

int main(int argc, char **argv)
{
	unsigned long disagreements = 0;
	u8 *code;

	if (argc != 2)
		errx(2, "usage: faults SEED");
	srandom(atoi(argv[1]));
	code = prepare_steps();

	for (unsigned int number = 0; number < nr_encodings; number++) {
		size_t size = write_encoding(code, number);
		struct memsample_insn insn;

		if (arch->decode(&insn, code, size))
			continue;
		for (int i = 0; i < 16; i++)
			regs.reg[i] = random_u64() & REGISTER_MASK;
		/* A shift by 0 need not write. */
		if ((insn.operand[0].op & MEMSAMPLE_MODIFY) == MEMSAMPLE_MODIFY)
			regs.reg[1] |= 1;
		check(code, &insn);
	}

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++) {
		printf("%s %lu %lu %lu\n", totals[i].name, totals[i].faults, totals[i].first_byte,
		       totals[i].disagreements);
		disagreements += totals[i].disagreements;
	}
	return disagreements != 0;
}
