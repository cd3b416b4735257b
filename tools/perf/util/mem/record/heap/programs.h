/* SPDX-License-Identifier: GPL-2.0 */
/* What a program's file tells of allocations that the library will not see. */
#ifndef __PERF_HEAP_PROGRAMS_H
#define __PERF_HEAP_PROGRAMS_H

#include <stdbool.h>

struct heap_program {
	const char *obstacle;		/* to loading the library, as in "it ...", or NULL */
	bool is_foreign;		/* its loader would complain of the library */
	const char *allocator;		/* one that is built into it, or NULL */
};

struct heap_program heap_program__inspect(const char *path);

#endif /* __PERF_HEAP_PROGRAMS_H */
