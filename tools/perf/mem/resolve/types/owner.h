/* SPDX-License-Identifier: GPL-2.0 */
/* Where something is declared and whose it is, and what a library's type shows of itself. */
#ifndef __PERF_MEM_NAMES_OWNER_H
#define __PERF_MEM_NAMES_OWNER_H

#include "util/base/set.h"
#include "mem/resolve/die.h"
#include "mem/resolve/types/layout.h"

struct owners {
	struct mem_symbols *symbols;
	struct mem_set crates;
};

/* The name of the member that counts the owners of a shared_ptr or an Arc. */
extern const char * const reference_count;

void owner__init(struct owners *owners, struct mem_symbols *symbols);
enum mem_language owner__language(Dwarf_Die *die);
/* Of a structure or a variable. */
struct mem_decl owner__decl(struct owners *owners, Dwarf_Die *die);
struct mem_decl owner__local_decl(struct owners *owners, Dwarf_Die *variable, Dwarf_Die *function);
struct mem_decl owner__member_decl(struct owners *owners, Dwarf_Die *member,
				   const struct mem_type *parent);
/* NULL if it is the library's business. @die is that of @parent. */
const char *owner__member_name(struct owners *owners, Dwarf_Die *member, Dwarf_Die *die,
			       const struct mem_type *parent);
/* Sets is_whole and is_lock of a library's structure, once it has its members. */
void owner__classify(struct mem_type *type, bool is_enum);
bool owner__is_slice(Dwarf_Die *die);
bool owner__is_lock(const char *alias);
/* Whether it has bytes where its template argument will be. */
bool owner__is_buffer(const struct mem_type *type);

#endif /* __PERF_MEM_NAMES_OWNER_H */
