/* SPDX-License-Identifier: GPL-2.0 */
/* Names for addresses. These read files, so call them for rows, not samples. */
#ifndef __PERF_MEM_SYMBOLS_H
#define __PERF_MEM_SYMBOLS_H

#include "util/base/pool.h"
#include "util/dsos.h"
#include "mem/model/access.h"
#include "mem/resolve/builds.h"

struct dso;
struct scope;
struct symbol;

/* A place in a binary, in perf's own terms. The map is borrowed. */
struct mem_map_place {
	struct map *map;
	u64 addr;
};

struct mem_symbols {
	struct perf_session *session;
	struct mem_pool binaries;
	struct dsos dsos;		/* perf reads only files that are in such a list */
	/* Of struct mem_kept. */
	struct mem_set sites, calls;	/* of allocations */
	struct mem_set units, jit_maps, texts;
	struct mem_builds builds;
	struct mem_unnamed unnamed;	/* of the code that was asked about */
	bool kernel_checked, kernel_refused;
	struct map *kernel_map;		/* a reference to that of the latest look-up */
};

void mem_symbols__init(struct mem_symbols *symbols, struct perf_session *session);
void mem_symbols__exit(struct mem_symbols *symbols);

/* A string that lives as long as @symbols. Equal ones are one pointer. NULL without memory. */
#define mem_symbols__text(symbols, ...)	mem_kept__printf(&(symbols)->texts, __VA_ARGS__)
/* Likewise for @file, which may be NULL, or relative to @folder. */
const char *mem_symbols__path(struct mem_symbols *symbols, const char *folder, const char *file);

/* These return NULL if there is no name. */
const char *mem_symbols__line(struct mem_symbols *symbols, const struct scope *scope);
const char *mem_symbols__function(struct mem_symbols *symbols, struct mem_mapping *code, u64 ip);
const char *mem_symbols__srcline(struct mem_symbols *symbols, struct mem_mapping *code, u64 ip);
/* Sets @offset to that of @vaddr in the variable. */
const char *mem_symbols__variable(struct mem_symbols *symbols, struct mem_mapping *mapping,
				  u64 vaddr, u64 *offset);
/* Whether @vaddr is in the kernel's image or a module, rather than allocated. */
bool mem_symbols__is_static(struct mem_symbols *symbols, u64 vaddr);
/* Whether @code is of a program from Go 1.18 or later. Cheap enough for samples. */
bool mem_symbols__is_go(struct mem_symbols *symbols, const struct mem_mapping *code);

/* The symbol at @vaddr. @place is set if there is a binary, even without a symbol. */
struct symbol *mem_symbols__locate(struct mem_symbols *symbols, const struct mem_mapping *mapping,
				   u64 vaddr, struct mem_map_place *place);
/* Opened once, since that may decompress all of it. NULL if @dso has none. */
struct units *mem_symbols__units(struct mem_symbols *symbols, struct dso *dso);

#endif /* __PERF_MEM_SYMBOLS_H */
