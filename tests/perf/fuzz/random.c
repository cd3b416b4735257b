// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "random.h"

static __u64 state;

void random_seed(__u64 seed)
{
	state = seed;
}

/* SplitMix64 */
__u64 random_word(void)
{
	__u64 word = state += 0x9e3779b97f4a7c15;

	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
	word = (word ^ word >> 27) * 0x94d049bb133111eb;
	return word ^ word >> 31;
}

__u64 below(__u64 limit)
{
	return random_word() % limit;
}

bool one_in(unsigned int chances)
{
	return !below(chances);
}

__u64 awkward_number(void)
{
	static const int edges[] = { 0, 3, 6, 7, 8, 12, 15, 16, 21, 31, 32, 47, 56, 63 };
	__u64 number = 1ULL << edges[ANY_INDEX(edges)];

	number += below(3) - 1;
	return one_in(4) ? -number : number;
}

static void mutate_once(unsigned char *bytes, size_t size)
{
	size_t width = 1 << below(4), at, from;
	__u64 value = 0;

	if (size < width)
		return;
	at = below(size / width) * width;
	from = below(size / width) * width;
	memcpy(&value, bytes + at, width);

	switch (below(5)) {
	case 0:
		value ^= 1ULL << below(8 * width);
		break;
	case 1:
		value += below(33) - 16;
		break;
	case 2:
		memcpy(&value, bytes + from, width);
		break;
	case 3:
		value = random_word();
		break;
	default:
		value = awkward_number();
	}
	memcpy(bytes + at, &value, width);
}

size_t mutate(unsigned char *bytes, size_t size)
{
	for (int left = 1 << below(4); left; left--)
		mutate_once(bytes, size);
	return size && one_in(8) ? below(size) : size;
}
