// SPDX-License-Identifier: GPL-2.0
/* What the debug information says of a call to an allocator. */
#include <string.h>
#include <linux/string.h>
#include <linux/types.h>
#include "util/mem/heap/read/site-dwarf.h"

#define MAX_DEPTH	(2 * HEAP_MAX_INLINED)

/* The functions and blocks around an address, outermost first. */
struct nest {
	Dwarf_Die dies[MAX_DEPTH];
	unsigned int nr;
};

/* Starts with a zeroed @child. */
static bool next_child(Dwarf_Die *parent, Dwarf_Die *child)
{
	return !(child->addr ? dwarf_siblingof(child, child) : dwarf_child(parent, child));
}

/* clang leaves its units out of .debug_aranges. */
static bool find_unit(Dwarf *dwarf, u64 address, Dwarf_Die *unit)
{
	Dwarf_CU *next = NULL;

	if (dwarf_addrdie(dwarf, address, unit))
		return true;

	while (!dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL)) {
		if (dwarf_haspc(unit, address) > 0)
			return true;
	}
	return false;
}

static bool is_function(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

/* dwarf_getscopes() misses the code of a lambda, which is described within another function. */
static bool descend(Dwarf_Die *parent, u64 address, struct nest *nest, unsigned int depth)
{
	if (depth == MAX_DEPTH)
		return false;

	for (Dwarf_Die child = {}; next_child(parent, &child); ) {
		if ((is_function(&child) || dwarf_tag(&child) == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, address) > 0) {
			nest->dies[nest->nr++] = child;
			descend(&child, address, nest, depth + 1);
			return true;
		}
	}
	if (nest->nr)
		return false;

	for (Dwarf_Die child = {}; next_child(parent, &child); ) {
		if (dwarf_haschildren(&child) > 0 && descend(&child, address, nest, depth + 1))
			return true;
	}
	return false;
}

static bool real_type(Dwarf_Die *die, Dwarf_Die *type)
{
	return die_get_type(die, type) && !dwarf_peel_type(type, type);
}

/* Whether @die has a pointer as its type. @target's addr is NULL if that is to void. */
static bool is_pointer(Dwarf_Die *die, Dwarf_Die *target)
{
	Dwarf_Die pointer;

	if (!real_type(die, &pointer) || dwarf_tag(&pointer) != DW_TAG_pointer_type)
		return false;
	if (!real_type(&pointer, target))
		*target = (Dwarf_Die){};
	return true;
}

/* The children of an inlined or cloned function are with the original. */
static Dwarf_Die original_of(Dwarf_Die *function)
{
	Dwarf_Die original = *function;
	Dwarf_Attribute origin;

	for (int i = 0; i < 4 && dwarf_attr(&original, DW_AT_abstract_origin, &origin); i++)
		dwarf_formref_die(&origin, &original);
	return original;
}

/* Such as "void *xmalloc(size_t)", or "template <class T> T *make()". */
static bool is_generic(Dwarf_Die *function, Dwarf_Die *target)
{
	bool raw = !target->addr ||
		   (dwarf_tag(target) == DW_TAG_base_type && dwarf_bytesize(target) == 1);
	Dwarf_Die type;

	for (Dwarf_Die child = {}; next_child(function, &child); ) {
		if (!real_type(&child, &type))
			continue;
		if (dwarf_tag(&child) == DW_TAG_template_type_parameter &&
		    type.addr == target->addr)
			return true;
		if (raw && dwarf_tag(&child) == DW_TAG_formal_parameter &&
		    dwarf_tag(&type) == DW_TAG_base_type && dwarf_bytesize(&type) >= 4)
			return true;
	}
	return false;
}

static void find_template_type(Dwarf_Die *function, Dwarf_Die *result)
{
	Dwarf_Die type;

	for (Dwarf_Die child = {}; next_child(function, &child); ) {
		if (dwarf_tag(&child) == DW_TAG_template_type_parameter) {
			if (real_type(&child, &type) && dwarf_tag(&type) != DW_TAG_array_type)
				*result = type;
			return;
		}
	}
}

static void describe(struct heap_scope *scope, Dwarf_Die *function)
{
	Dwarf_Die original = original_of(function);

	scope->name = dwarf_diename(function);
	scope->linkage_name = die_get_linkage_name(function);
	if (is_pointer(function, &scope->returned_type))
		scope->is_generic = is_generic(&original, &scope->returned_type);
	else if (scope->name && strstarts(scope->name, "make_unique<"))
		find_template_type(&original, &scope->returned_type);
}

/* Counts the variables of @block that are declared on the scope's line. */
static unsigned int find_assigned(struct heap_scope *scope, Dwarf_Die *block)
{
	unsigned int nr = 0;
	int line;

	for (Dwarf_Die child = {}; next_child(block, &child); ) {
		if (dwarf_tag(&child) == DW_TAG_variable && !dwarf_decl_line(&child, &line) &&
		    line == scope->line) {
			is_pointer(&child, &scope->assigned_type);
			nr++;
		}
	}
	return nr;
}

unsigned int heap_scopes__find(struct debuginfo *debug, u64 address, struct heap_scope *scopes)
{
	struct heap_scope scope = {};
	unsigned int nr = 0, nr_variables = 0;
	struct nest nest = {};
	Dwarf_Line *line;
	Dwarf_Die unit;

	if (!find_unit(debug->dbg, address, &unit) || !descend(&unit, address, &nest, 0))
		return 0;

	line = dwarf_getsrc_die(&unit, address);
	scope.file = dwarf_linesrc(line, NULL, NULL);
	dwarf_lineno(line, &scope.line);

	while (nest.nr && nr < HEAP_MAX_INLINED) {
		Dwarf_Die *die = &nest.dies[--nest.nr];

		nr_variables += find_assigned(&scope, die);
		if (!is_function(die))
			continue;

		describe(&scope, die);
		if (nr_variables != 1)
			scope.assigned_type.addr = NULL;
		scopes[nr++] = scope;

		scope = (struct heap_scope){
			.file = die_get_call_file(die),
			.line = die_get_call_lineno(die),
		};
		nr_variables = 0;
	}
	return nr;
}
