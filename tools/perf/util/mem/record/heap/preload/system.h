/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library is linked with no C library, so that it loads beside any: musl, or a
 * glibc older than the one that built it. Its own system calls also leave errno
 * alone, and pass by whatever else the program has preloaded.
 */
#ifndef __PERF_HEAP_SYSTEM_H
#define __PERF_HEAP_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <linux/compiler.h>

#define __hidden	__attribute__((visibility("hidden")))
#define __exported	__attribute__((visibility("default")))

/* Where this library starts and ends */
extern const char __ehdr_start[] __hidden, _end[] __hidden;

#pragma GCC visibility push(hidden)

/* A seccomp filter may kill for any system call that the program would not make itself. */
extern bool system_calls_are_filtered;

/* Returns a negative errno if it fails. */
long system_call(long number, long a, long b, long c, long d, long e, long f);

#define SYSTEM_CALL(name, args...)	SYSTEM_CALL_6(SYS_##name, ##args, 0, 0, 0, 0, 0, 0)
#define SYSTEM_CALL_6(number, a, b, c, d, e, f, ...) \
	system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* Returns NULL if it fails. */
void *map_memory(size_t size, int flags, int fd);
/* Lines are cut short to 127 characters. Returns false if @path can't be opened. */
bool read_lines(const char *path, void (*fn)(const char *line, void *priv), void *priv);
/* Reads a hexadecimal number, and skips the character after it. */
uint64_t take_hex(const char **text);
/* What follows @prefix in @text, or NULL if that starts otherwise. */
const char *after_prefix(const char *text, const char *prefix);

#pragma GCC visibility pop

static inline uintptr_t thread_pointer(void)
{
#ifdef __x86_64__
	uintptr_t pointer;

	asm("mov %%fs:0, %0" : "=r" (pointer));
	return pointer;
#else
	return (uintptr_t)__builtin_thread_pointer();
#endif
}

#endif /* __PERF_HEAP_SYSTEM_H */
