/* SPDX-License-Identifier: GPL-2.0 */
/* Names for addresses. These read files, so call them for rows, not samples. */
#ifndef __PERF_MEM_SYMBOLS_H
#define __PERF_MEM_SYMBOLS_H

#include "mem/model/access.h"

struct map;
struct mem_reader;
struct symbol;

/* The mapping that holds the instruction of @access. Cheap; for the callback. */
struct mem_mapping *mem_reader__code(struct mem_reader *reader, const struct mem_access *access);

/* Takes over a reference to @map, and keeps it until the next call. */
void mem_reader__hold(struct mem_reader *reader, struct map *map);

/* These return NULL if there is no name. */
const char *mem_symbols__function(struct mem_reader *reader, struct mem_mapping *code, u64 ip);
const char *mem_symbols__srcline(struct mem_reader *reader, struct mem_mapping *code, u64 ip);
/* Sets @offset to that of @vaddr in the variable. */
const char *mem_symbols__variable(struct mem_reader *reader, struct mem_mapping *mapping,
				  u64 vaddr, u64 *offset);
/* Whether @vaddr is in the kernel's image or a module, rather than allocated. */
bool mem_symbols__is_static(struct mem_reader *reader, u64 vaddr);

/* The function at @ip in perf's own terms. The map is borrowed. */
struct symbol *mem_symbols__locate(struct mem_reader *reader, struct mem_mapping *code, u64 ip,
				   struct map **map, u64 *addr);
/* Whether the file itself has it, as after "cc -g". */
bool mem_symbols__has_debug_info(struct mem_reader *reader, struct mem_mapping *code);

void mem_binary__delete(struct mem_binary *binary);

#endif /* __PERF_MEM_SYMBOLS_H */
