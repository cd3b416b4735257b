/* SPDX-License-Identifier: GPL-2.0 */
/* The DWARF of a binary, from the file itself or from a separate one. */
#ifndef __PERF_MEM_DEBUG_FILES_H
#define __PERF_MEM_DEBUG_FILES_H

#include <stdbool.h>
#include "util/symbol.h"

/* NULL if there is none of @dso's build. Sets @exists if there is, even one that is no use. */
struct debuginfo *mem_debug_file__open(struct dso *dso, bool *exists);

#ifdef HAVE_LIBELF_SUPPORT
/* NULL if there is none, which libelf's functions accept, as this does for @elf. */
static inline Elf_Scn *mem_elf__section(Elf *elf, const char *name)
{
	GElf_Ehdr ehdr;
	GElf_Shdr shdr;

	return gelf_getehdr(elf, &ehdr) ? elf_section_by_name(elf, &ehdr, &shdr, name, NULL) : NULL;
}
#endif

#endif /* __PERF_MEM_DEBUG_FILES_H */
