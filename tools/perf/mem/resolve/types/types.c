// SPDX-License-Identifier: GPL-2.0
/*
 * Each compilation unit describes its types anew. Those with the same layout are
 * kept once, so that what reaches a structure from several files can be pooled.
 * What a pointer points to is read only when it is asked for.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/hashmap.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/units.h"
#include "mem/resolve/types/sources.h"
#include "mem/resolve/types/types.h"

struct node {
	struct mem_type type;
	Dwarf_Die die;
	/* For a pointer or an array of them, tells namesakes apart. 0 if it is only declared. */
	u64 target;
	bool was_located;
};

static struct node *node_of(const struct mem_type *type)
{
	return (struct node *)type;
}

void types__init(struct types *types, struct mem_symbols *symbols)
{
	*types = (struct types){ .symbols = symbols };
	mem_set__init(&types->by_die, sizeof(struct mem_kept), sizeof(u64));
	mem_set__init(&types->by_layout, sizeof(struct mem_kept), sizeof(u64));
	mem_set__init(&types->ways, sizeof(struct mem_kept), sizeof(u64));
	owner__init(&types->owners, symbols);
}

void types__exit(struct types *types)
{
	struct mem_kept *known = types->by_layout.entries;

	for (u32 i = 0; i < types->by_layout.nr; i++)
		free(known[i].data ? ((struct mem_type *)known[i].data)->members : NULL);
	mem_set__exit(&types->by_die);
	mem_kept__exit(&types->by_layout);
	mem_set__exit(&types->owners.crates);
	mem_kept__exit(&types->ways);
}

static u64 hash_layout(const struct node *node)
{
	const struct mem_type *type = &node->type;
	u64 hash = mem_hash(mem_hash((uintptr_t)type->name, type->size), type->decl.line);

	hash = mem_hash(mem_hash(hash, (uintptr_t)type->element), node->target);
	hash = mem_hash(hash, type->kind << 1 | type->is_lock);
	for (size_t i = 0; i < type->nr_members; i++) {
		const struct mem_member *member = &type->members[i];

		hash = mem_hash(mem_hash(hash, member->offset), str_hash(member->name ?: ""));
		hash = mem_hash(hash, (uintptr_t)member->type->name);
	}
	return hash;
}

/* Takes over the members of @node. */
static struct node *keep(struct types *types, struct node *node)
{
	struct mem_kept *known = node->type.name ?
		mem_set__findnew(&types->by_layout, &(u64){ hash_layout(node) }) : NULL;
	struct node *kept = IS_ERR_OR_NULL(known) ? NULL : known->data;

	if (!kept && !IS_ERR_OR_NULL(known)) {
		known->data = memdup(node, sizeof(*node));
		if (known->data)
			return known->data;
	}

	/* This unit may know what a member points to, where the first did not. */
	for (size_t i = 0; kept && i < min(node->type.nr_members, kept->type.nr_members); i++) {
		const struct mem_type *type = node->type.members[i].type;

		if (node_of(type)->target && !node_of(kept->type.members[i].type)->target)
			kept->type.members[i].type = type;
	}
	free(node->type.members);
	return kept;
}

static const struct mem_type *find(struct types *types, Dwarf_Die *die, int depth);

static const struct mem_type *find_of(struct types *types, Dwarf_Die *die, int depth)
{
	Dwarf_Die type;

	return die__follow(die, DW_AT_type, &type) ? find(types, &type, depth + 1) : NULL;
}

/* Goes past typedefs and qualifiers. False for void. */
static bool peel(Dwarf_Die *die, const char **alias, bool *is_lock)
{
	for (int i = 0; i < DIE_MAX_DEPTH; i++) {
		int tag = dwarf_tag(die);

		if (tag == DW_TAG_typedef) {
			*alias = dwarf_diename(die);
			*is_lock |= owner__is_lock(*alias);
		} else if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
			   tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type) {
			/* With -fdebug-types-section, the definition is elsewhere. */
			die__follow(die, DW_AT_signature, die);
			return true;
		}
		if (!die__follow(die, DW_AT_type, die))
			break;
	}
	return false;
}

/* Go's source says "*lru.Entry" for "*example.com/cache/lru.Entry". */
static const char *without_import_paths(struct types *types, const char *name)
{
	char text[256];
	size_t length = 0, word = 0;

	for (; *name && length < sizeof(text); name++) {
		text[length++] = *name;
		if (*name == '/')
			length = word;
		else if (strchr("*[](){}<>, ", *name))
			word = length;
	}
	return mem_symbols__text(types->symbols, "%.*s", (int)length, text);
}

static const char *name_of(struct types *types, Dwarf_Die *die, const char *alias)
{
	const char *name = dwarf_diename(die), *keyword = "";
	int tag = dwarf_tag(die);

	if (name && owner__language(die) == MEM_LANGUAGE_GO)
		return without_import_paths(types, name);
	if (name && owner__language(die) == MEM_LANGUAGE_C)
		keyword = tag == DW_TAG_union_type ? "union " :
			  tag == DW_TAG_structure_type ? "struct " : "";
	return mem_symbols__text(types->symbols, "%s%s", keyword, name ?: alias ?: "");
}

/* @range and its siblings are the dimensions, outermost first. */
static struct node *array_of(struct types *types, const struct mem_type *element, Dwarf_Die *range,
			     int depth)
{
	struct node array = { .type.kind = MEM_TYPE_ARRAY };
	Dwarf_Die next = *range;
	u64 count = 0;

	if (depth < DIE_MAX_DEPTH && !die__next(&next))
		element = (struct mem_type *)array_of(types, element, &next, depth + 1);
	if (!element || !element->size)
		return NULL;

	if (!die__number(range, DW_AT_count, &count) &&
	    die__number(range, DW_AT_upper_bound, &count))
		count++;
	array.type.name = mem_symbols__text(types->symbols, "%s[%llu]", element->name,
					    (unsigned long long)count);
	array.type.element = element;
	array.type.size = count * element->size;
	array.type.align = element->align;
	array.type.decl.language = owner__language(range);
	/* In Rust and Go, an empty array is only there to align or to mark. */
	array.type.is_open = !count && array.type.decl.language < MEM_LANGUAGE_RUST;
	array.target = node_of(element)->target;
	return keep(types, &array);
}

static bool is_pointer(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

static void read_pointer(struct types *types, struct node *node)
{
	const char *alias = NULL, *name = "void";
	Dwarf_Die die = node->die;
	bool found, is_lock = false;
	u64 size = 0, line = 0;
	int stars = 0;

	do {
		alias = NULL;
		found = die__follow(&die, DW_AT_type, &die) && peel(&die, &alias, &is_lock);
	} while (++stars < 4 && found && is_pointer(&die));

	if (found && !dwarf_hasattr(&die, DW_AT_declaration)) {
		die__number(&die, DW_AT_byte_size, &size);
		die__number(&die, DW_AT_decl_line, &line);
		/* Without a name and a line, there is nothing to tell it by. */
		node->target = dwarf_tag(&die) == DW_TAG_base_type || line ?
			       (line << 32 | size << 1 | is_lock) + 1 : (uintptr_t)die.addr;
	}
	if (found)
		name = name_of(types, &die, alias);
	node->type.kind = MEM_TYPE_POINTER;
	node->type.name = dwarf_diename(&node->die) ? name_of(types, &node->die, NULL) :
			  mem_symbols__text(types->symbols, "%s %.*s",
					    name && *name ? name : "...", stars, "****");
}

/* False for a static member, or a virtual base, whose place is worked out at run time. */
static bool place_member(struct mem_member *member, Dwarf_Die *die)
{
	u64 bits = 0, first, align = member->type->align;

	member->size = member->type->size;
	if (dwarf_hasattr(die, DW_AT_declaration) ||
	    (dwarf_hasattr(die, DW_AT_data_member_location) &&
	     !die__number(die, DW_AT_data_member_location, &member->offset)))
		return false;

	if (die__number(die, DW_AT_bit_size, &bits) &&
	    die__number(die, DW_AT_data_bit_offset, &first)) {
		member->offset = first / 8;
		member->size = DIV_ROUND_UP(first % 8 + bits, 8);
	}
	die__number(die, DW_AT_alignment, &align);
	member->bits = bits;
	member->align = align;
	return true;
}

/* Rust lists them in the order of the source, which is not that in memory. */
static void add_member(struct mem_type *type, const struct mem_member *member)
{
	struct mem_member *members = reallocarray(type->members, type->nr_members + 1,
						  sizeof(*members));
	size_t i = type->nr_members;

	if (!members)
		return;
	for (; i && members[i - 1].offset > member->offset; i--)
		members[i] = members[i - 1];
	members[i] = *member;
	type->members = members;
	type->nr_members++;
	type->is_open = member->type->is_open;
	type->align = max(type->align, member->align);
}

static void read_member(struct types *types, struct node *node, Dwarf_Die *die, int depth)
{
	struct mem_member member = { .type = find_of(types, die, depth) };

	if (!member.type || !place_member(&member, die))
		return;
	member.name = owner__member_name(&types->owners, die, &node->die, &node->type);
	member.decl = owner__member_decl(&types->owners, die, &node->type);
	node->type.is_virtual |= strstarts(dwarf_diename(die) ?: "", "_vptr") ||
				 (dwarf_tag(die) == DW_TAG_inheritance && member.type->is_virtual);
	add_member(&node->type, &member);
}

static const struct mem_type *template_argument(struct types *types, Dwarf_Die *type, int depth)
{
	Dwarf_Die die;

	for (int end = dwarf_child(type, &die); !end; end = die__next(&die)) {
		if (dwarf_tag(&die) == DW_TAG_template_type_parameter)
			return find_of(types, &die, depth);
	}
	return NULL;
}

static void read_struct(struct types *types, struct node *node, int depth)
{
	struct mem_type *type = &node->type;
	bool is_enum = false;
	Dwarf_Die die;

	type->kind = MEM_TYPE_STRUCT;
	type->is_union = dwarf_tag(&node->die) == DW_TAG_union_type;
	type->is_slice = owner__is_slice(&node->die);
	type->decl = owner__decl(&types->owners, &node->die);
	if (owner__is_buffer(type)) {
		const struct mem_type *inner = template_argument(types, &node->die, depth);

		if (inner)
			add_member(type, &(struct mem_member){
				.type = inner, .size = inner->size, .align = inner->align
			});
	} else {
		for (int end = dwarf_child(&node->die, &die); !end; end = die__next(&die)) {
			int tag = dwarf_tag(&die);

			if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
				read_member(types, node, &die, depth);
			is_enum |= tag == DW_TAG_variant_part;
		}
	}
	if (type->decl.is_own)
		return;

	if (strstarts(type->name, "Vec<"))
		type->element = template_argument(types, &node->die, depth);
	owner__classify(type, is_enum);
}

static struct node *make(struct types *types, Dwarf_Die *die, const char *alias, bool is_lock,
			 int depth)
{
	struct node node = { .die = *die, .type.decl.language = owner__language(die) };
	struct mem_type *type = &node.type;
	int tag = dwarf_tag(die);
	Dwarf_Word size;
	Dwarf_Die range;
	u64 align;

	if (tag == DW_TAG_array_type)
		return dwarf_child(die, &range) ? NULL :
		       array_of(types, find_of(types, die, depth), &range, depth);

	type->name = is_lock && tag == DW_TAG_base_type ?
		     mem_symbols__text(types->symbols, "%s", alias) : name_of(types, die, alias);
	type->size = dwarf_aggregate_size(die, &size) ? 0 : size;
	if (!type->name)
		return NULL;

	if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type)
		read_struct(types, &node, depth);
	else if (is_pointer(die))
		read_pointer(types, &node);

	/* A packed structure shows only in its size. */
	align = type->align ?: type->nr_members ? 1 : 16;
	die__number(die, DW_AT_alignment, &align);
	type->align = type->size ? min_t(u64, align, type->size & -type->size) : 1;
	if (is_lock) {
		type->is_lock = true;
		type->is_whole = true;
		type->decl.is_own = false;
	}
	return keep(types, &node);
}

static void find_definition(struct types *types, Dwarf_Die *die)
{
	const struct mem_kept *binaries = types->symbols->units.entries;

	for (u32 i = 0; i < types->symbols->units.nr; i++)
		units__define(binaries[i].data, die);
}

static const struct mem_type *find(struct types *types, Dwarf_Die *die, int depth)
{
	const char *alias = NULL;
	struct mem_kept *known;
	Dwarf_Die real = *die;
	bool is_lock = false;
	struct node *node;
	u64 key;

	if (depth > DIE_MAX_DEPTH || !peel(&real, &alias, &is_lock))
		return NULL;

	/* A pthread_spinlock_t is no mere int. */
	key = (uintptr_t)(is_lock && dwarf_tag(&real) == DW_TAG_base_type ? die->addr : real.addr);
	known = mem_set__find(&types->by_die, &key);
	if (known)
		return known->data;
	/* While it is being read, a type that contains itself finds NULL. */
	if (IS_ERR(mem_set__findnew(&types->by_die, &key)))
		return NULL;

	if (dwarf_hasattr(&real, DW_AT_declaration) && owner__language(&real) == MEM_LANGUAGE_CXX)
		find_definition(types, &real);
	node = make(types, &real, alias, is_lock, depth);
	known = mem_set__find(&types->by_die, &key);
	known->data = node;
	return (struct mem_type *)node;
}

const struct mem_type *types__find(struct types *types, Dwarf_Die *type)
{
	return find(types, type, 0);
}

const struct mem_type *types__of(struct types *types, Dwarf_Die *die)
{
	return find_of(types, die, 0);
}

const struct mem_type *types__target(struct types *types, const struct mem_type *pointer)
{
	return pointer->kind == MEM_TYPE_POINTER ? find_of(types, &node_of(pointer)->die, 0) : NULL;
}

Dwarf *types__dwarf(const struct mem_type *type)
{
	return dwarf_cu_getdwarf(node_of(type)->die.cu);
}

void types__locate(struct types *types, const struct mem_type *type)
{
	struct node *node = node_of(type);

	if (type->decl.is_own && !type->decl.file && !node->was_located)
		sources__locate(types->symbols, &node->type, &node->die);
	node->was_located = true;
}

const struct mem_type *types__plain(struct types *types, const char *name, u64 size, bool is_lock)
{
	struct node node = {
		.type = {
			.name		= mem_symbols__text(types->symbols, "%s", name),
			.size		= size,
			.align		= min_t(u64, size, sizeof(u64)),
			.is_whole	= is_lock,
			.is_lock	= is_lock,
		},
	};

	return (struct mem_type *)keep(types, &node);
}

bool type__equal(const struct mem_type *a, const struct mem_type *b)
{
	return a == b || (*a->name && a->size == b->size && a->name == b->name);
}
