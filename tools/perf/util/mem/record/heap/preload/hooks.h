/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that this library puts in front of the program's own. */
#ifndef __PERF_HEAP_HOOKS_H
#define __PERF_HEAP_HOOKS_H

#include "system.h"

/* A hook that is not needed is withdrawn, as if the library had never defined it. */
enum hook_need {
	HOOK_IF_DEFINED,	/* by any library that the program starts with */
	HOOK_IF_ALLOCATORS,	/* by the one that has malloc(); others would call that */
	HOOK_UNTIL_SET_UP,
};

/* All take their arguments in registers, and return there if at all. */
typedef uintptr_t (*hook_fn)(uintptr_t a, uintptr_t b, uintptr_t c);
typedef long (*long_hook_fn)(long a, long b, long c, long d, long e, long f, long g);

struct hook {
	const char *symbol;
	enum hook_need need;
	bool withdrawn;
	union {			/* what the program would have called, or NULL */
		void *address;
		hook_fn next;
		long_hook_fn long_next;
	};
} __aligned(32);

/* Finds each hook's next function, and withdraws those that are not needed. */
void hooks__resolve(void);

/* The linker gathers them in an array. The tools' compiler.h has no macro for either. */
#define __hook		__attribute((used, section("hooks")))
extern struct hook __start_hooks[] __hidden, __stop_hooks[] __hidden;

/* Defines hook_NAME, and starts the function that the program will call as NAME. */
#define HOOK(name, when, type, args...)					\
static struct hook hook_##name __hook = { #name, when };		\
__exported type our_##name(args) asm(#name);				\
type our_##name(args)

#endif /* __PERF_HEAP_HOOKS_H */
