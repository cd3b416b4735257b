/* SPDX-License-Identifier: GPL-2.0 */
/* Rust and Go record no line for a type or its members, so the source has to tell. */
#ifndef __PERF_MEM_NAMES_SOURCES_H
#define __PERF_MEM_NAMES_SOURCES_H

#include "mem/resolve/die.h"
#include "mem/resolve/types/layout.h"

struct mem_symbols;

/* Sets the files and lines in @type, if just one of its crate's or package's declares it. */
void sources__locate(struct mem_symbols *symbols, struct mem_type *type, Dwarf_Die *die);

#endif /* __PERF_MEM_NAMES_SOURCES_H */
