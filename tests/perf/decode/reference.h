/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What objdump's text says that an instruction does. This is worked out from
 * the mnemonic and the operands alone, and shares no table with the decoders.
 */
#ifndef TESTS_DECODE_REFERENCE_H
#define TESTS_DECODE_REFERENCE_H

#include <ctype.h>
#include <linux/memsample_decode.h>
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
};

/* Fills in the code and the length from objdump's column of hexadecimal. */
void read_code(struct listed_insn *insn, const char *hex);

/* Returns false if the line is not an instruction. Cuts up the text. */
bool read_reference(struct reference *ref, const struct listed_insn *insn,
		    const struct memsample_regs *regs);

static inline void add_access(struct reference *ref, u8 op, u64 addr)
{
	ref->access[ref->nr_accesses++] = (struct memsample_access) { addr, op };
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
