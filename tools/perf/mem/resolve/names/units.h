/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the function or the variable at an address in a binary's debug
 * information, reading only the compilation unit that has it.
 */
#ifndef __PERF_MEM_NAMES_UNITS_H
#define __PERF_MEM_NAMES_UNITS_H

#include "util/mem/compat.h"
#include "mem/resolve/names/code.h"

#if HAS_LIBDW
#include "mem/resolve/names/die.h"

void units__delete(struct units *units);
bool units__function(struct code *code, u64 addr, Dwarf_Die *function);
/* The last variable that starts at or before @addr, and in @start where. */
bool units__variable(struct code *code, u64 addr, u64 *start, Dwarf_Die *variable);
#else
static inline void units__delete(struct units *units __maybe_unused)
{
}
#endif

#endif /* __PERF_MEM_NAMES_UNITS_H */
