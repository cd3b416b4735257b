// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include "mem/resolve/types/arrays.h"

struct search {
	struct types *types;
	const struct mem_type *element;
	const char *name;
	struct mem_decl decl;
	bool is_ambiguous;
};

/* A method may know the element by another name, as in "type rlocker RWMutex". */
static bool is_like(const struct mem_type *a, const struct mem_type *b)
{
	if (a->size != b->size || a->nr_members != b->nr_members)
		return false;
	for (size_t i = 0; i < a->nr_members; i++) {
		if (a->members[i].type != b->members[i].type)
			return false;
	}
	return true;
}

static bool is_wanted(const struct search *search, const struct mem_type *array)
{
	const struct mem_type *element = array->element;

	if (array->is_slice && array->nr_members)
		element = types__target(search->types, array->members[0].type);
	return element && is_like(element, search->element);
}

/* A closure repeats the variables that it captures. */
static void add(struct search *search, const char *name, struct mem_decl decl)
{
	search->is_ambiguous |= search->name && strcmp(search->name, name);
	if (!search->name) {
		search->name = name;
		search->decl = decl;
	}
}

static void search_type(struct search *search, const struct mem_type *type)
{
	if (type && is_wanted(search, type)) {
		types__locate(search->types, type);
		add(search, type->name, type->decl);
	}
	for (size_t i = 0; type && i < type->nr_members; i++) {
		const struct mem_member *member = &type->members[i];

		if (member->name && !member->type->decl.is_own && is_wanted(search, member->type)) {
			types__locate(search->types, type);
			add(search, member->name, member->decl);
		}
	}
}

static void search_scope(struct search *search, Dwarf_Die *scope, Dwarf_Die *function, int depth)
{
	struct owners *owners = &search->types->owners;
	Dwarf_Die die;

	for (int end = dwarf_child(scope, &die); !end; end = die__next(&die)) {
		const char *name = dwarf_diename(&die);
		int tag = dwarf_tag(&die);

		if (!function && (!name || !owner__decl(owners, &die).is_own))
			continue;

		if (tag == DW_TAG_structure_type) {
			search_type(search, types__find(search->types, &die));
		} else if (tag == DW_TAG_variable && name) {
			const struct mem_type *type = types__of(search->types, &die);

			if (type && !type->decl.is_own && is_wanted(search, type))
				add(search, name,
				    owner__local_decl(owners, &die, function ?: &die));
		} else if (tag != DW_TAG_inlined_subroutine && depth < DIE_MAX_DEPTH) {
			search_scope(search, &die, function ?: &die, depth + 1);
		}
	}
}

const char *arrays__find_only(struct types *types, const struct mem_type *element,
			      struct mem_decl *decl)
{
	struct search search = { .types = types, .element = element };
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	/* Numbers are in too many other places. */
	if (element->decl.language != MEM_LANGUAGE_GO || !element->nr_members)
		return NULL;

	while (!dwarf_get_units(types__dwarf(element), cu, &cu, NULL, NULL, &unit, NULL)) {
		if (dwarf_srclang(&unit) == DW_LANG_Go)
			search_scope(&search, &unit, NULL, 0);
	}
	*decl = search.decl;
	return search.is_ambiguous ? NULL : search.name;
}
