// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "mem/resolve/symbols.h"
#include "mem/resolve/types/owner.h"
#include "mem/resolve/names/path.h"

/* A template's name may be endless, and must leave room for the members. */
#define MAX_ROOT	(MEM_NAME_SIZE / 2)

static void append(char *text, const char *first, const char *second)
{
	size_t length = strlen(text);

	scnprintf(text + length, MEM_NAME_SIZE - length, "%s%s", first, second);
}

static void append_index(char *text, s64 index)
{
	char digits[24] = "]";

	if (index != MEM_ANY_INDEX)
		scnprintf(digits, sizeof(digits), "%lld]", (long long)index);
	append(text, "[", digits);
}

/* Appends the hops after @hop, up to @last. @dot comes before the first member. */
static void append_hops(char *text, const struct mem_hop *hop, const struct mem_hop *last,
			const char *dot, bool with_indexes)
{
	while (++hop <= last) {
		const char *member = hop__name(hop);

		if (member)
			append(text, !*text ? "" : member == reference_count ? " " : dot, member);
		else if (hop->is_element && *text)
			append_index(text, with_indexes ? hop->index : MEM_ANY_INDEX);
		else
			continue;
		dot = ".";
	}
}

static const struct mem_hop *root_of(const struct trail *trail, const struct mem_hop *last)
{
	const struct mem_hop *record = trail__record(trail);

	for (const struct mem_hop *hop = trail->hops; hop <= last && hop != record; hop++) {
		if (hop->is_element && hop->index != MEM_ANY_INDEX)
			return hop;
	}
	return record;
}

static bool has_arrows(const struct way *way)
{
	return way->reach == MEM_REACH_POINTER && way->decl.language < MEM_LANGUAGE_RUST;
}

static void write_label(char *text, const char *label)
{
	const char *rest = strrchr(label, '>');

	/* Leave off all of a template's arguments, rather than some. */
	scnprintf(text, MAX_ROOT, "%s", label);
	if (strlen(label) >= MAX_ROOT && rest && strchr(text, '<')) {
		*strchr(text, '<') = '\0';
		append(text, "<...", rest);
	}
}

static void write_path(char *text, const struct trail *trail, const struct mem_hop *last,
		       const struct way *way, bool with_indexes)
{
	const struct mem_hop *root = way->text ? trail->hops : root_of(trail, last);
	const char *label = way->text ?: root ? root->type->name : "";
	bool is_pointer = way->reach == MEM_REACH_POINTER;

	write_label(text, label);
	if (!*label)
		return;
	if (root->is_element && (is_pointer || (with_indexes && root->index != MEM_ANY_INDEX)))
		append_index(text, with_indexes ? root->index : MEM_ANY_INDEX);
	append_hops(text, root, last, has_arrows(way) && !root->is_element ? "->" : ".",
		    with_indexes);
}

static void write_object(struct mem_name *name, struct types *types, const struct way *way)
{
	const struct mem_type *record = name->hops[name->record].type;
	const char *before = "", *after = "";
	char label[MEM_NAME_SIZE];

	name->reach = way->reach;
	name->decl = way->text ? way->decl : record->decl;
	if (way->reach == MEM_REACH_POINTER && name->hops->is_element)
		after = "[]";
	else if (way->reach == MEM_REACH_POINTER && name->hops->type->kind != MEM_TYPE_ARRAY)
		before = "*";
	write_label(label, way->text ?: record->name);
	name->object = mem_symbols__text(types->symbols, "%s%s%s", before, label, after) ?: "";

	/* All of what a pointer points to has the object's name, and not the pointer's. */
	if (*before && !strcmp(name->text, way->text)) {
		scnprintf(name->text, MEM_NAME_SIZE, "%s", name->object);
		scnprintf(name->key, MEM_NAME_SIZE, "%s", name->object);
	}
}

void path__write(struct mem_name *name, struct types *types, const struct trail *trail,
		 const struct way *way, u64 vaddr)
{
	const struct mem_hop *last = trail__last(trail), *record = trail__record(trail);

	*name = (struct mem_name){
		.start		= vaddr - last->offset,
		.size		= last->size,
		.whole		= last->type->is_whole,
		.is_lock	= last->type->is_lock,
		.nr_hops	= last - trail->hops + 1,
		.record		= (record ?: last) - trail->hops,
	};
	memcpy(name->hops, trail->hops, name->nr_hops * sizeof(*name->hops));

	for (const struct mem_hop *hop = trail->hops; hop <= last; hop++) {
		types__locate(types, hop->type);
		name->is_reference_count |= hop__name(hop) == reference_count;
		if (hop->is_element)
			name->element = hop->type->name;
		/* A base class is one with the class, and has no name of its own in the path. */
		if (hop->type->decl.is_own && *hop->type->name && hop < last &&
		    (!name->type || hop__name(hop) || hop->is_element))
			name->type = hop->type->name;
	}
	write_path(name->text, trail, last, way, /*with_indexes=*/true);
	write_path(name->key, trail, last, way, /*with_indexes=*/false);
	if (*name->text)
		append_hops(name->member, trail->hops, last, ".", /*with_indexes=*/false);
	write_object(name, types, way);
	if (trail->is_vague && !*name->member && !way->text) {
		name->text[0] = '\0';
		name->key[0] = '\0';
	}
}

/* The user knows a vector<T> or a View<T> as an array, and not by the pointer inside it. */
static const struct mem_hop *container_in(const struct trail *trail, const struct mem_hop *first,
					  const struct mem_type *target)
{
	const struct mem_hop *last = trail__last(trail);

	for (const struct mem_hop *hop = first; hop < last && *target->name; hop++) {
		const char *arguments = strchr(hop->type->name, '<');

		if (arguments && strstr(arguments, target->name) && hop->type->size <= 64 &&
		    hop->type->kind == MEM_TYPE_STRUCT)
			return hop;
	}
	return last;
}

static const struct way *keep(struct types *types, const struct way *way)
{
	u64 key = mem_hash(mem_hash((uintptr_t)way->text, way->decl.line), way->reach);
	struct mem_kept *known;

	if (!way->text || !*way->text)
		return NULL;
	known = mem_set__findnew(&types->ways, &key);
	if (IS_ERR(known))
		return NULL;
	known->data = known->data ?: memdup(way, sizeof(*way));
	return known->data;
}

const struct way *path__local(struct types *types, Dwarf_Die *variable, Dwarf_Die *function)
{
	return keep(types, &(struct way){
		dwarf_diename(variable), MEM_REACH_LOCAL,
		owner__local_decl(&types->owners, variable, function)
	});
}

const struct way *path__behind(struct types *types, const struct way *local)
{
	return keep(types, &(struct way){ local->text, MEM_REACH_POINTER, local->decl });
}

const struct way *path__through(struct types *types, const struct trail *trail,
				const struct way *way, const struct mem_type *target)
{
	const struct mem_hop *record = trail__record(trail), *last;
	struct way through = { .reach = MEM_REACH_POINTER, .decl = way->decl };
	bool is_global = way->reach == MEM_REACH_VARIABLE;
	char text[MEM_NAME_SIZE] = "";

	/* Many pointers lead to a structure, and would split it over as many names. */
	if (!is_global && (target->decl.is_own || (!record && !way->text)))
		return NULL;

	last = container_in(trail, is_global || !record ? trail->hops : record + 1, target);
	/* A local pointer may be to anything, which has a better name elsewhere. */
	if (way->reach == MEM_REACH_LOCAL && !record &&
	    (!way->decl.is_own || trail->hops->type->kind != MEM_TYPE_STRUCT))
		return NULL;

	if (is_global || !record) {
		write_path(text, trail, last, way, /*with_indexes=*/false);
	} else {
		/* A lambda has no name, and its members have those of what it captured. */
		if (!strpbrk(record->type->name, "({"))
			write_label(text, record->type->name);
		append_hops(text, record, last, ".", /*with_indexes=*/false);
	}
	for (const struct mem_hop *hop = trail->hops; hop <= last; hop++) {
		types__locate(types, hop->type);
		if (hop__name(hop) && (hop->member->decl.is_own || !through.decl.is_own))
			through.decl = hop->member->decl;
		else if (hop == record && hop->type->is_slice && !is_global)
			through.decl = hop->type->decl;
	}

	through.text = mem_symbols__text(types->symbols, "%s",
					 text + (is_global ? 0 : strspn(text, "_")));
	return keep(types, &through);
}
