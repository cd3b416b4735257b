/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEAP_SITE_DWARF_H
#define __PERF_HEAP_SITE_DWARF_H

#include "util/debuginfo.h"
#include "util/mem/compat.h"

#define HEAP_MAX_INLINED	64

/* One of the functions, inlined or not, that a call instruction is in. */
struct heap_scope {
	const char *name, *linkage_name;
	const char *file;	/* of the call, or of where the next one inwards was inlined */
	int line;
	bool is_generic;	/* by its signature, it allocates for whoever calls it */
#if HAS_LIBDW
	/* With an addr of NULL if there is none. */
	Dwarf_Die returned_type, assigned_type;
#endif
};

/* Fills @scopes, innermost first, and returns how many there are. */
#if HAS_LIBDW
unsigned int heap_scopes__find(struct debuginfo *debug, u64 address, struct heap_scope *scopes);
#else
static inline unsigned int heap_scopes__find(struct debuginfo *debug __maybe_unused,
					     u64 address __maybe_unused,
					     struct heap_scope *scopes __maybe_unused)
{
	return 0;
}
#endif

#endif /* __PERF_HEAP_SITE_DWARF_H */
