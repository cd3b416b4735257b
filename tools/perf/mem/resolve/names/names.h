/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an access touched and who made it, in the terms of the source.
 *
 *   ../code/		decodes a binary, and works out what each register holds;
 *   locks.c		thereby finds the lock in a lock function;
 *   ../types/		reads layouts, and goes down a type to an offset;
 *   locals.c, pointers.c	give the registers of a flow their types;
 *   chains.c, unwind.c	keep a sample's callers, and callers.c finds the user's;
 *   handed.c		asks all of a function's callers, if a sample has none;
 *   around.c		tells what else the code does with a pointer;
 *   member.c, path.c	choose among all that, and write the name.
 *
 * No file is read before a call needs it. Results live as long as the names.
 */
#ifndef __PERF_MEM_NAMES_H
#define __PERF_MEM_NAMES_H

#include "util/sample.h"
#include "mem/resolve/names/spot.h"

#define MALLOC_ALIGN	16

struct mem_names;
struct mem_symbols;

struct mem_names *mem_names__new(struct mem_symbols *symbols);
void mem_names__delete(struct mem_names *names);

/* Whether the IP is the instruction that made the access, rather than a later one. */
static inline bool mem_access__has_exact_ip(const struct mem_access *access)
{
	return access->source == MEM_SOURCE_MEMSAMPLE || access->source == MEM_SOURCE_SPE ||
	       access->source == MEM_SOURCE_FAULT ||
	       (access->sample->misc & PERF_RECORD_MISC_EXACT_IP);
}

u32 __mem_names__chain(struct mem_names *names, const struct mem_access *access,
		       mem_code_fn code_at, void *priv);

/* An id for the callers of @access, or 0 if it has none. */
static inline u32 mem_names__chain(struct mem_names *names, const struct mem_access *access,
				   mem_code_fn code_at, void *priv)
{
	if (!access->sample->callchain && !access->sample->user_stack.size)
		return 0;
	return __mem_names__chain(names, access, code_at, priv);
}

/* Needs no debug information, and decodes each instruction once. */
struct mem_extent mem_names__extent(struct mem_names *names, const struct mem_spot *spot);

/*
 * These read debug information, so call them for rows, not samples. Outside a
 * variable or a heap block, a name depends only on the instruction, its callers
 * and the address modulo MALLOC_ALIGN.
 */
bool mem_names__find(struct mem_names *names, const struct mem_spot *spot, struct mem_name *name);
/* See ../types/arrays.h. */
const char *mem_names__only_array(struct mem_names *names, const struct mem_type *element,
				  struct mem_decl *decl);
/* If no line is the user's own, gives the instruction's. */
struct mem_line mem_names__line(struct mem_names *names, const struct mem_spot *spot);
/* The user's own lines that led to that one, innermost first. Returns how many. */
int mem_names__callers(struct mem_names *names, const struct mem_spot *spot,
		       struct mem_line *lines, int max);
/* Whether the code goes on to store to the member or variable that @spot accesses. */
bool mem_names__also_stores(struct mem_names *names, const struct mem_spot *spot);
/* The others in its run of code, which only a jump to it begins. Returns how many. */
int mem_names__nearby(struct mem_names *names, const struct mem_spot *spot,
		      struct mem_nearby *nearby, int max);

#endif /* __PERF_MEM_NAMES_H */
