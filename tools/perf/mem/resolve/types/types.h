/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the layout of a type of C, C++, Rust or Go from DWARF. */
#ifndef __PERF_MEM_NAMES_TYPES_H
#define __PERF_MEM_NAMES_TYPES_H

#include "mem/resolve/types/owner.h"

struct types {
	struct mem_symbols *symbols;
	struct mem_set by_die, by_layout;
	struct owners owners;
	struct mem_set ways;		/* path.c's */
};

void types__init(struct types *types, struct mem_symbols *symbols);
void types__exit(struct types *types);
/* These return NULL for void, or a type that can't be read. */
const struct mem_type *types__find(struct types *types, Dwarf_Die *type);
/* That of a variable, a member or a function's result. */
const struct mem_type *types__of(struct types *types, Dwarf_Die *die);
const struct mem_type *types__target(struct types *types, const struct mem_type *pointer);
/* The debug information that a structure is from. */
Dwarf *types__dwarf(const struct mem_type *type);
/* Looks for the lines of @type and its members, if DWARF has none. */
void types__locate(struct types *types, const struct mem_type *type);
/* One that no debug information describes. */
const struct mem_type *types__plain(struct types *types, const char *name, u64 size, bool is_lock);
/* Also for a type that two compilation units describe a little differently. */
bool type__equal(const struct mem_type *a, const struct mem_type *b);

#endif /* __PERF_MEM_NAMES_TYPES_H */
