/* SPDX-License-Identifier: GPL-2.0 */
/* Short ways to read a DIE, which is one entry of DWARF debug information. */
#ifndef __PERF_MEM_DIE_H
#define __PERF_MEM_DIE_H

#include <dwarf.h>
#include <stdbool.h>
#include <elfutils/libdw.h>
#include <linux/types.h>

/* Nothing real is nested deeper; damaged information may be without end. */
#define DIE_MAX_DEPTH	64

/* Moves @die to its next sibling. Like libdw, returns 0 if there is one. */
static inline int die__next(Dwarf_Die *die)
{
	void *before = die->addr;

	/* In a damaged file, a sibling may lead back. */
	return dwarf_siblingof(die, die) ?: die->addr <= before;
}

static inline bool die__number(Dwarf_Die *die, unsigned int name, u64 *number)
{
	Dwarf_Attribute attr;
	Dwarf_Word word;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attr), &word))
		return false;
	*number = word;
	return true;
}

static inline bool die__follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *to)
{
	Dwarf_Attribute attr;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attr), to);
}

/* libdw refuses the form that Go gives an expression, though a short one has the same bytes. */
static inline bool die__expression(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attr)
{
	if (!dwarf_attr(die, name, attr))
		return false;
	if (attr->form == DW_FORM_block1 && *attr->valp < 0x80)
		attr->form = DW_FORM_exprloc;
	return true;
}

/* dwarf_decl_file() takes file 0 for none, but since DWARF 5 it is the main one. */
static inline const char *die__file(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attr;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attr), &index) ||
	    dwarf_cu_info(attr.cu, NULL, NULL, &unit, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

/* Where the compiler ran, which a file's name may be relative to. */
static inline const char *die__folder(Dwarf_Die *die)
{
	Dwarf_Attribute attr;
	Dwarf_Die unit;

	return dwarf_formstring(dwarf_attr_integrate(dwarf_diecu(die, &unit, NULL, NULL),
						     DW_AT_comp_dir, &attr));
}

#endif /* __PERF_MEM_DIE_H */
