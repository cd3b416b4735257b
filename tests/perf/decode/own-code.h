/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests that show the picker their own code. */
#ifndef TESTS_DECODE_OWN_CODE_H
#define TESTS_DECODE_OWN_CODE_H

#include <linux/types.h>
#include <string.h>

/* The linker's bounds of a section, and labels in inline assembly. */
extern const char __start_cases[], __stop_cases[];
extern const char __start_workload[], __stop_workload[];
extern const char chase_load[], gather_load[];

static inline bool read_own_code(struct memsample_picker *picker, void *to, u64 from, size_t size)
{
	memcpy(to, (void *)from, size);
	return true;
}

#endif /* TESTS_DECODE_OWN_CODE_H */
