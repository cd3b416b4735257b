// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/string.h>
#include "util/mem/own-code.h"
#include "util/path.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/types/sources.h"

struct search {
	struct mem_symbols *symbols;
	struct mem_type *type;
	const char *phrase;	/* "struct Stats", or "shard struct" */
	int found;
	struct mem_set paths;	/* that have been read */
};

static bool in_word(char c)
{
	return isalnum(c) || c == '_';
}

/* Returns what follows @words in @line, or NULL. */
static const char *after(const char *line, const char *words)
{
	for (const char *at = line; (at = strstr(at, words)); at++) {
		if ((at == line || !in_word(at[-1])) && !in_word(at[strlen(words)]))
			return at + strlen(words);
	}
	return NULL;
}

static void place_members(struct mem_type *type, const char *text, u32 line)
{
	for (size_t i = 0; i < type->nr_members; i++) {
		struct mem_member *member = &type->members[i];
		const char *rest = member->name && *member->name ? after(text, member->name) : NULL;

		if (rest && !member->decl.file &&
		    (type->decl.language == MEM_LANGUAGE_GO || *skip_spaces(rest) == ':')) {
			member->decl.file = type->decl.file;
			member->decl.line = line;
		}
	}
}

static void search_file(struct search *search, const char *path)
{
	struct mem_decl *decl = &search->type->decl;
	FILE *file = is_regular_file(path) ? fopen(path, "r") : NULL;
	bool inside = false;
	char *text = NULL;
	size_t size;

	for (u32 line = 1; file && getline(&text, &size, file) > 0; line++) {
		char *comment = strstr(text, "//");
		const char *rest;

		if (comment)
			*comment = '\0';
		rest = after(text, search->phrase);
		if (rest && !search->found++) {
			decl->file = path;
			decl->line = line;
			inside = true;
		}
		if (inside)
			place_members(search->type, rest ?: text, line);
		inside &= *text != '}' && !(rest && strpbrk(rest, "};"));
	}
	free(text);
	if (file)
		fclose(file);
}

static void search_unit(struct search *search, Dwarf_Die *unit)
{
	Dwarf_Files *files;
	size_t nr = 0;

	dwarf_getsrcfiles(unit, &files, &nr);
	for (size_t i = 0; i < nr; i++) {
		const char *path = mem_symbols__path(search->symbols, die__folder(unit),
						     dwarf_filesrc(files, i, NULL, NULL));
		u32 known = search->paths.nr;

		mem_set__findnew(&search->paths, &(u64){ (uintptr_t)path });
		if (path && search->paths.nr > known && own_code__is_source(path))
			search_file(search, path);
	}
}

/* Go has all its types in one unit, and others that are named for each package. */
static void search_package(struct search *search, Dwarf *dwarf, const char *name)
{
	const char *dot = memrchr(name, '.', strcspn(name, "["));
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	if (dot)
		search->phrase = mem_symbols__text(search->symbols, search->type->is_slice ?
						   "type %s" : "%s struct", dot + 1);
	while (search->phrase && !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL)) {
		const char *package = dwarf_diename(&unit) ?: "";

		if (strlen(package) == (size_t)(dot - name) && strstarts(name, package))
			search_unit(search, &unit);
	}
}

/* A unit lists only the files that it has code of, so the type's may be with another. */
static void search_crates(struct search *search, Dwarf_Die *die)
{
	const char *name = search->type->name;
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	search->phrase = mem_symbols__text(search->symbols, "struct %.*s", (int)strcspn(name, "<"),
					   name);
	if (!search->phrase || !dwarf_diecu(die, &unit, NULL, NULL))
		return;
	search_unit(search, &unit);
	if (search->found)
		return;
	while (!dwarf_get_units(dwarf_cu_getdwarf(die->cu), cu, &cu, NULL, NULL, &unit, NULL)) {
		if (dwarf_srclang(&unit) == DW_LANG_Rust)
			search_unit(search, &unit);
	}
}

void sources__locate(struct mem_symbols *symbols, struct mem_type *type, Dwarf_Die *die)
{
	struct search search = { .symbols = symbols, .type = type };

	mem_set__init(&search.paths, sizeof(u64), sizeof(u64));
	if (type->decl.language == MEM_LANGUAGE_GO)
		search_package(&search, dwarf_cu_getdwarf(die->cu), dwarf_diename(die) ?: "");
	else if (type->decl.language == MEM_LANGUAGE_RUST)
		search_crates(&search, die);
	mem_set__exit(&search.paths);

	if (search.found < 2)
		return;
	type->decl = (struct mem_decl){ .language = type->decl.language, .is_own = true };
	for (size_t i = 0; i < type->nr_members; i++)
		type->members[i].decl = type->decl;
}
