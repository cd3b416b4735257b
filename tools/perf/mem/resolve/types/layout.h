/* SPDX-License-Identifier: GPL-2.0 */
/* A type as it lies in memory, without typedefs and qualifiers, and where it is declared. */
#ifndef __PERF_MEM_NAMES_LAYOUT_H
#define __PERF_MEM_NAMES_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

enum mem_language {
	MEM_LANGUAGE_OTHER,
	MEM_LANGUAGE_C,
	MEM_LANGUAGE_CXX,
	MEM_LANGUAGE_RUST,
	MEM_LANGUAGE_GO,
};

/* Of a type, a member or a variable. */
struct mem_decl {
	const char *file;		/* the whole path; NULL if unknown */
	u32 line;
	enum mem_language language;
	bool is_own;			/* the user's, and not a library's or the language's */
};

enum mem_type_kind {
	MEM_TYPE_SCALAR,
	MEM_TYPE_POINTER,
	MEM_TYPE_ARRAY,
	MEM_TYPE_STRUCT,		/* or a class, or a union */
};

struct mem_member {
	const char *name;		/* NULL for a base class, or a library's private member */
	const struct mem_type *type;
	u64 offset, size;		/* of a bit field: the bytes that it is in */
	u32 bits;			/* of a bit field; else 0 */
	u32 align;
	struct mem_decl decl;
};

/* A type that several compilation units have is one, so compare the pointers. */
struct mem_type {
	enum mem_type_kind kind;
	const char *name;		/* "struct item", "main.shard", "char *"; may be empty */
	u64 size;			/* 0 if unknown */
	u32 align;
	struct mem_decl decl;		/* only a structure can be the user's own */
	bool is_open;			/* is, or ends with, an array of any length */
	bool is_whole;			/* a library's, with nothing of the user's inside */
	bool is_lock, is_union;
	bool is_slice;			/* of Go or Rust: a pointer to elements, and their number */
	bool is_virtual;		/* a pointer to it may be to a larger class */
	const struct mem_type *element;	/* of an array, or of Rust's Vec */
	struct mem_member *members;	/* by offset */
	size_t nr_members;
};

#define MEM_MAX_HOPS	32
#define MEM_ANY_INDEX	(-1LL)

/* One step on the way down a type to an access. */
struct mem_hop {
	const struct mem_type *type;
	const struct mem_member *member;	/* that it is, of the hop before; or NULL */
	bool is_element;
	s64 index;				/* if it is an element */
	u64 offset, size;			/* of the access in it, and its own size */
};

#endif /* __PERF_MEM_NAMES_LAYOUT_H */
