/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What objdump's text says that an instruction does. This is worked out from
 * the mnemonic and the operands alone, and shares no table with the decoders.
 */
#ifndef TESTS_DECODE_REFERENCE_H
#define TESTS_DECODE_REFERENCE_H

#include <ctype.h>
#include <memsample/memsample.h>
#include <string.h>

struct listed_insn {
	u64 addr;
	u8 code[32];
	size_t length;
	char *text;
};

struct reference {
	struct memsample_access access[2];
	unsigned int nr_accesses;
	bool inexact;		/* it names memory, but the registers don't say what it touches */
	u8 repeat;		/* the register that counts repetitions */
	enum memsample_flow flow;
	u64 target;
	bool takes_address;	/* of the target, relative to the IP */
	u16 size[2];		/* of each access; 0 if the text does not say */
	u64 written;		/* a bit for each general register */
	bool writes_more;	/* it may write registers that the text does not name */
	u8 moved;		/* one of those written, to which it only adds "by" */
	s64 by;
	bool computed_jump;
};

/* Fills in the code and the length from objdump's column of hexadecimal. */
void read_code(struct listed_insn *insn, const char *hex);

/* Returns false if the line is not an instruction. Cuts up the text. */
bool read_reference(struct reference *ref, const struct listed_insn *insn,
		    const struct memsample_regs *regs);

static inline void add_access(struct reference *ref, u8 op, u64 addr, u16 size)
{
	ref->size[ref->nr_accesses] = size;
	ref->access[ref->nr_accesses++] = (struct memsample_access) { addr, op };
}

static inline void add_move(struct reference *ref, u8 reg, s64 by)
{
	ref->written |= 1ULL << reg;
	ref->moved = reg;
	ref->by = by;
}

/* Whether @word is in a list with white space between. An entry may end in "*". */
static inline bool among(const char *word, const char *list)
{
	while (*list) {
		const char *at = word;

		while (*at && *at == *list)
			at++, list++;
		if (*list == '*' || (!*at && !isgraph(*list)))
			return true;
		while (*list && isgraph(*list++))
			;
	}
	return false;
}

#endif /* TESTS_DECODE_REFERENCE_H */
