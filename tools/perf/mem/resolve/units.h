/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a binary's debug information has at an address: the line, the function or
 * the variable. Only the compilation unit that has it is read.
 */
#ifndef __PERF_MEM_UNITS_H
#define __PERF_MEM_UNITS_H

#include "util/mem/compat.h"

#define MAX_SCOPES	64

struct dso;
struct mem_unnamed;
struct units;

/* One of the functions, inlined or not, that an instruction is in. */
struct scope {
	/* The instruction's line, or that at which the next scope inwards was inlined. */
	const char *file;
	u32 line;
	const char *name, *linkage_name;
	const char *declared_in;
	bool allocates;		/* by its signature, for whoever calls it */
};

#if HAS_LIBDW
#include "mem/resolve/die.h"

/* Opening may decompress all of it. NULL if @dso has none, which the rest accept. */
struct units *units__new(struct dso *dso, struct mem_unnamed *unnamed);
void units__delete(struct units *units);
/*
 * Fills @scopes, innermost first, and returns how many. Outside a function, or if
 * @max is 0, there is one with only the line, which is far quicker to find.
 */
int units__scopes(struct units *units, u64 addr, struct scope *scopes, int max);
bool units__function(struct units *units, u64 addr, Dwarf_Die *function);
/* The last variable that starts at or before @addr, and in @start where. */
bool units__variable(struct units *units, u64 addr, u64 *start, Dwarf_Die *variable);
/* If @class is a declaration in @units, moves it to the definition, which C++ has only once. */
void units__define(struct units *units, Dwarf_Die *class);
#else
#define units__new(...)			NULL
#define units__delete(units)		((void)(units))
#define units__scopes(units, addr, ...)	((void)(units), (void)(addr), 0)
#endif

#endif /* __PERF_MEM_UNITS_H */
