/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of a type of C, C++ or Rust, without typedefs and qualifiers. */
#ifndef __PERF_MEM_NAMES_TYPES_H
#define __PERF_MEM_NAMES_TYPES_H

#include "util/base/set.h"
#include "mem/resolve/names/die.h"

enum type_kind {
	TYPE_SCALAR,
	TYPE_POINTER,
	TYPE_ARRAY,
	TYPE_STRUCT,		/* or a class, or a union */
};

struct type_member {
	const char *name;	/* NULL for a base class, or one that is a library's business */
	const struct type *type;
	u64 offset, size;
};

struct type {
	struct type *next;
	enum type_kind kind;
	char *name;		/* may be empty */
	u64 size;		/* 0 if unknown */
	bool is_open;		/* is, or ends with, an array of any length */
	bool is_own;		/* a structure of the user's */
	bool is_whole;		/* a library's, with nothing of the user's inside */
	bool is_lock, is_union;
	Dwarf_Die die;
	const struct type *element;	/* of an array, or of Rust's Vec */
	struct type_member *members;
	size_t nr_members;
};

struct types {
	struct mem_set by_die;
	struct mem_set rust_libraries;	/* by unit */
	struct type *first;
};

void types__init(struct types *types);
void types__exit(struct types *types);
/* These return NULL for void, or a type that can't be read. */
const struct type *types__find(struct types *types, Dwarf_Die *type);
/* That of a variable, a member or a function's result; or what a pointer type points to. */
const struct type *types__of(struct types *types, Dwarf_Die *die);
/* Also for the same type in two compilation units. */
bool type__equal(const struct type *a, const struct type *b);

#endif /* __PERF_MEM_NAMES_TYPES_H */
