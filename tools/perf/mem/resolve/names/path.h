/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a trail as the user would: "stats[3].hits". */
#ifndef __PERF_MEM_NAMES_PATH_H
#define __PERF_MEM_NAMES_PATH_H

#include "mem/resolve/names/spot.h"
#include "mem/resolve/types/trail.h"

/* How the code came by an object: the variable that it is, or the pointer to it. */
struct way {
	const char *text;	/* "config", "server.db", "struct dict.table"; NULL if unknown */
	enum mem_reach reach;
	struct mem_decl decl;
};

/* The path starts with @way, or else with the first type that says something. */
void path__write(struct mem_name *name, struct types *types, const struct trail *trail,
		 const struct way *way, u64 vaddr);
/*
 * The way to a @target through the pointer at the end of @trail, which is in what
 * @way leads to. NULL if its type says more. Equal ways are one pointer.
 */
const struct way *path__through(struct types *types, const struct trail *trail,
				const struct way *way, const struct mem_type *target);
const struct way *path__local(struct types *types, Dwarf_Die *variable, Dwarf_Die *function);
/* To what the variable that @local leads to points to. */
const struct way *path__behind(struct types *types, const struct way *local);

#endif /* __PERF_MEM_NAMES_PATH_H */
