// SPDX-License-Identifier: GPL-2.0
/* A64 words: every value of the bits that choose a load or store, and then other classes. */
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "encodings.h"
#include "random.h"

#define CHOOSING_BITS	0xf5e0fc00
#define LOAD_OR_STORE	0x08000000
#define NR_CHOICES	0x8000
#define RM_AND_RT2	0x001f7c00
#define SYS_CACHE	0xd50b7000
#define HINT		0xd503201f
#define FP_TO_INTEGER	0x1e200000
#define BRANCH_REGISTER	0xd61f0000

const char *const encodings_machine = "aarch64";
const unsigned int nr_encodings = 4 * NR_CHOICES;

/* Spreads the low bits of @value over the set bits of @mask. */
static u32 deposit(u32 value, u32 mask)
{
	u32 word = 0;

	for (; mask; mask &= mask - 1, value >>= 1)
		word |= value & 1 ? mask & -mask : 0;
	return word;
}

size_t write_encoding(u8 code[ENCODING_MAX], unsigned int number)
{
	u32 chosen = LOAD_OR_STORE | deposit(number, CHOOSING_BITS);
	u32 word = random_u64();

	switch (number / NR_CHOICES) {
	case 0:
		word = chosen | (word & 0x001f03ff);
		break;
	case 1:
		/* Many classes want an unused register field to be all zeros, or all ones. */
		word = chosen | (word & 0x3ff) | (one_in(2) ? RM_AND_RT2 : 0);
		break;
	default:
		if (one_in(32))
			word = SYS_CACHE | (word & 0xfff);
		else if (one_in(32))
			word = HINT | (word & 0xfe0);
		else if (one_in(16))
			word = FP_TO_INTEGER | (word & 0x80df03ff);
		else if (one_in(32))
			word = BRANCH_REGISTER | (word & 0x01600fe0) | (one_in(2) ? 0x1f : 0);
		else if (one_in(8))				/* Rd is Rn */
			word = (word & ~0x1f) | (word >> 5 & 0x1f);
	}
	put_unaligned_le32(word, code);
	return sizeof(word);
}

size_t write_register_form(u8 code[ENCODING_MAX], unsigned int number)
{
	return 0;
}
