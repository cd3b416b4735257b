/* SPDX-License-Identifier: GPL-2.0 */
/* Finds symbols in the loader's own tables. dlsym() allocates, and an old glibc may lack it. */
#ifndef __PERF_HEAP_SYMBOLS_H
#define __PERF_HEAP_SYMBOLS_H

#include <link.h>

#pragma GCC visibility push(hidden)

/* The program's, which is first in the list, and this library's. */
struct link_map *symbols__program(void);
struct link_map *symbols__ours(void);

/* The value of an entry in a dynamic section, or 0, and the table that one points to. */
uintptr_t symbols__number(const Elf64_Dyn *dynamic, long tag);
void *symbols__table(const Elf64_Dyn *dynamic, uintptr_t base, long tag);

/* These return NULL if there is no definition. */
Elf64_Sym *symbols__entry(const struct link_map *file, const char *name);
/* The first file after this library that defines @name, and that definition. */
struct link_map *symbols__next_file(const char *name);
void *symbols__next(const char *name);
/* Passes by libraries that replace the function, as libfaketime does. */
void *symbols__in_libc(const char *name);

/* getauxval() */
uintptr_t symbols__auxiliary(unsigned long type);

#pragma GCC visibility pop

#endif /* __PERF_HEAP_SYMBOLS_H */
