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
	}
	put_unaligned_le32(word, code);
	return sizeof(word);
}
