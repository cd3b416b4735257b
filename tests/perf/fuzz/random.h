/* SPDX-License-Identifier: GPL-2.0 */
/* Random numbers that a seed fixes on every machine, and mutations made of them. */
#ifndef FUZZ_RANDOM_H
#define FUZZ_RANDOM_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define ANY_INDEX(array) below(sizeof(array) / sizeof(*(array)))

void random_seed(__u64 seed);
__u64 random_word(void);
__u64 below(__u64 limit);
bool one_in(unsigned int chances);
/* A number at which arithmetic tends to go wrong. */
__u64 awkward_number(void);
/* Changes a few places. Returns the new size, which is no larger. */
size_t mutate(unsigned char *bytes, size_t size);

#endif /* FUZZ_RANDOM_H */
