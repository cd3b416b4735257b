// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/mem/own-code.h"
#include "mem/resolve/names/types.h"

#define MAX_RUST_LIBRARIES	16

struct known_type {
	u64 die;
	const struct type *type;
};

/* Rust's types have no file, but each is in the namespace of its crate. */
struct rust_libraries {
	u64 unit;
	int nr;
	struct {
		void *start, *end;
	} namespaces[MAX_RUST_LIBRARIES];
};

static const char * const locks[] = {
	"pthread_mutex_t", "pthread_rwlock_t", "pthread_cond_t", "pthread_spinlock_t",
	"pthread_barrier_t", "sem_t", "mtx_t", "cnd_t", "spinlock_t", "raw_spinlock_t", "rwlock_t",
	NULL
};

/* A user's class may have one of these names too. */
static const char * const library_locks[] = {
	"mutex", "*_mutex", "condition_variable*", "counting_semaphore<*",
	"Mutex", "Mutex<*", "RawMutex", "RwLock", "RwLock<*", "RawRwLock", "Condvar", NULL
};

static const char * const atomics[] = { "atomic<*", NULL };
static const char * const tuples[] = { "tuple<*", "_Tuple_impl<*", NULL };
/* These have bytes where their template argument will be. */
static const char * const buffers[] = { "__aligned_buffer<*", "__aligned_membuf<*", NULL };

static const char * const rust_crates[] = {
	"core", "alloc", "std", "hashbrown", "crossbeam_utils", "lock_api", "parking_lot", "tokio",
	NULL
};

static bool is_among(const char *name, const char * const *patterns)
{
	return name && !own_code__matches_none(name, patterns);
}

void types__init(struct types *types)
{
	types->first = NULL;
	mem_set__init(&types->by_die, sizeof(struct known_type), sizeof(u64));
	mem_set__init(&types->rust_libraries, sizeof(struct rust_libraries), sizeof(u64));
}

void types__exit(struct types *types)
{
	for (struct type *type = types->first, *next; type; type = next) {
		next = type->next;
		free(type->name);
		free(type->members);
		free(type);
	}
	mem_set__exit(&types->by_die);
	mem_set__exit(&types->rust_libraries);
}

static int language_of(Dwarf_Die *die)
{
	Dwarf_Die unit;

	return dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

static bool is_c(int language)
{
	return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
	       language == DW_LANG_C11;
}

static void list_rust_libraries(struct rust_libraries *libraries, Dwarf_Die *unit)
{
	bool inside = false;
	Dwarf_Die die;

	for (int end = dwarf_child(unit, &die); !end; end = die__next(&die)) {
		if (inside)
			libraries->namespaces[libraries->nr - 1].end = die.addr;
		inside = dwarf_tag(&die) == DW_TAG_namespace &&
			 libraries->nr < MAX_RUST_LIBRARIES &&
			 is_among(dwarf_diename(&die), rust_crates);
		if (inside)
			libraries->namespaces[libraries->nr++].start = die.addr;
	}
}

static bool in_rust_library(struct types *types, Dwarf_Die *die)
{
	u32 nr = types->rust_libraries.nr;
	struct rust_libraries *libraries;
	Dwarf_Die unit;

	libraries = mem_set__findnew(&types->rust_libraries, &(u64){ (uintptr_t)die->cu });
	if (IS_ERR(libraries))
		return false;
	if (types->rust_libraries.nr > nr && dwarf_diecu(die, &unit, NULL, NULL))
		list_rust_libraries(libraries, &unit);

	for (int i = 0; i < libraries->nr; i++) {
		void *end = libraries->namespaces[i].end;

		if (die->addr > libraries->namespaces[i].start && (!end || die->addr < end))
			return true;
	}
	return false;
}

static bool is_own(struct types *types, Dwarf_Die *die)
{
	const char *file;

	if (language_of(die) == DW_LANG_Rust)
		return !in_rust_library(types, die);
	file = die__file(die, DW_AT_decl_file);
	return !file || own_code__is_source(file);
}

static struct type *new_type(struct types *types, enum type_kind kind, const char *prefix,
			     const char *name, const char *suffix)
{
	struct type *type = zalloc(sizeof(*type));

	if (!type || asprintf(&type->name, "%s%s%s", prefix, name ?: "", suffix) < 0) {
		free(type);
		return NULL;
	}
	type->kind = kind;
	type->next = types->first;
	types->first = type;
	return type;
}

static const struct type *find(struct types *types, Dwarf_Die *die, int depth);

static const struct type *find_of(struct types *types, Dwarf_Die *die, int depth)
{
	Dwarf_Die type;

	return die__follow(die, DW_AT_type, &type) ? find(types, &type, depth + 1) : NULL;
}

/* @range and its siblings are the dimensions, outermost first. */
static struct type *array_of(struct types *types, const struct type *element, Dwarf_Die *range)
{
	struct type *array;
	Dwarf_Die next;
	u64 count = 0;
	char suffix[32];

	if (!dwarf_siblingof(range, &next))
		element = array_of(types, element, &next);
	if (!element || !element->size)
		return NULL;

	if (!die__number(range, DW_AT_count, &count) &&
	    die__number(range, DW_AT_upper_bound, &count))
		count++;
	snprintf(suffix, sizeof(suffix), "[%llu]", (unsigned long long)count);
	array = new_type(types, TYPE_ARRAY, "", element->name, suffix);
	if (array) {
		array->element = element;
		array->size = count * element->size;
		/* In Rust, an empty array is only there to align. */
		array->is_open = !count && language_of(range) != DW_LANG_Rust;
	}
	return array;
}

/* Such as a pair's "first", or a timespec's "tv_sec". */
static bool is_public(Dwarf_Die *parent, Dwarf_Die *member, const char *name)
{
	u64 access = dwarf_tag(parent) == DW_TAG_class_type ? DW_ACCESS_private : DW_ACCESS_public;

	die__number(member, DW_AT_accessibility, &access);
	return access == DW_ACCESS_public && *name != '_' && language_of(parent) != DW_LANG_Rust;
}

/* False for a static member, or a virtual base, whose place is worked out at run time. */
static bool place_member(struct type_member *member, Dwarf_Die *die)
{
	u64 bits, first;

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
	return true;
}

static void add_member(struct type *type, const struct type_member *member)
{
	struct type_member *members = reallocarray(type->members, type->nr_members + 1,
						   sizeof(*members));

	if (!members)
		return;
	type->members = members;
	members[type->nr_members++] = *member;
	type->is_open = member->type->is_open;
}

static void read_member(struct types *types, struct type *type, Dwarf_Die *die, int depth)
{
	struct type_member member = { dwarf_diename(die), find_of(types, die, depth), 0, 0 };

	if (!member.type || !place_member(&member, die))
		return;
	if (member.name && !type->is_own && !is_public(&type->die, die, member.name))
		member.name = NULL;
	/* A tuple's "__0" is written "0". */
	if (member.name && strstarts(member.name, "__") && isdigit(member.name[2]) &&
	    language_of(die) == DW_LANG_Rust)
		member.name += 2;
	add_member(type, &member);
}

static const struct type *template_argument(struct types *types, struct type *type, int depth)
{
	Dwarf_Die die;

	for (int end = dwarf_child(&type->die, &die); !end; end = die__next(&die)) {
		if (dwarf_tag(&die) == DW_TAG_template_type_parameter)
			return find_of(types, &die, depth);
	}
	return NULL;
}

/* Whether the user has a say in what is inside a library's structure. */
static bool has_parts(const struct type *type)
{
	for (size_t i = 0; i < type->nr_members; i++) {
		const struct type *inner = type->members[i].type;

		if (type->members[i].name || (inner->kind == TYPE_STRUCT && !inner->is_whole &&
					      inner->nr_members))
			return true;
		/* Bytes beside other members are a buffer, as in a string. */
		if (inner->kind == TYPE_ARRAY && inner->size &&
		    (inner->element->size > 1 || type->nr_members == 1))
			return true;
	}
	return false;
}

static void read_struct(struct types *types, struct type *type, int depth)
{
	const char *name = dwarf_diename(&type->die);
	bool is_enum = false;
	Dwarf_Die die;

	type->is_own = is_own(types, &type->die);
	if (!type->is_own && is_among(name, buffers)) {
		const struct type *inner = template_argument(types, type, depth);

		if (inner)
			add_member(type, &(struct type_member){ NULL, inner, 0, inner->size });
	} else {
		for (int end = dwarf_child(&type->die, &die); !end; end = die__next(&die)) {
			int tag = dwarf_tag(&die);

			if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
				read_member(types, type, &die, depth);
			is_enum |= tag == DW_TAG_variant_part;
		}
	}
	if (type->is_own)
		return;

	if (name && strstarts(name, "Vec<"))
		type->element = template_argument(types, type, depth);
	type->is_whole = is_among(name, atomics) ||
			 !(has_parts(type) || is_enum || is_among(name, tuples));
	type->is_lock = type->is_whole && is_among(name, library_locks);
}

static struct type *make_struct(struct types *types, Dwarf_Die *die, const char *alias, int depth)
{
	const char *name = dwarf_diename(die), *keyword = "";
	struct type *type;

	if (name && is_c(language_of(die)))
		keyword = dwarf_tag(die) == DW_TAG_union_type ? "union " : "struct ";
	type = new_type(types, TYPE_STRUCT, keyword, name ?: alias, "");
	if (type) {
		type->die = *die;
		type->is_union = dwarf_tag(die) == DW_TAG_union_type;
		die__number(die, DW_AT_byte_size, &type->size);
		read_struct(types, type, depth);
	}
	return type;
}

static struct type *make(struct types *types, Dwarf_Die *die, const char *alias, int depth)
{
	const char *name = alias ?: dwarf_diename(die);
	enum type_kind kind = TYPE_SCALAR;
	struct type *type;
	Dwarf_Die range;
	Dwarf_Word size;

	switch (dwarf_tag(die)) {
	case DW_TAG_structure_type: case DW_TAG_class_type: case DW_TAG_union_type:
		return make_struct(types, die, alias, depth);
	case DW_TAG_array_type:
		if (dwarf_child(die, &range))
			return NULL;
		return array_of(types, find_of(types, die, depth), &range);
	case DW_TAG_pointer_type: case DW_TAG_reference_type: case DW_TAG_rvalue_reference_type:
		kind = TYPE_POINTER;
		name = name ?: "pointer";
		break;
	default:
		break;
	}

	type = new_type(types, kind, "", name, "");
	if (type) {
		type->die = *die;
		type->size = dwarf_aggregate_size(die, &size) ? 0 : size;
	}
	return type;
}

/* Goes past typedefs and qualifiers. False for void. */
static bool peel(Dwarf_Die *die, const char **alias, bool *is_lock)
{
	for (int i = 0; i < DIE_MAX_DEPTH; i++) {
		int tag = dwarf_tag(die);

		if (tag == DW_TAG_typedef) {
			*alias = dwarf_diename(die);
			*is_lock |= is_among(*alias, locks);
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

static const struct type *find(struct types *types, Dwarf_Die *die, int depth)
{
	const char *alias = NULL;
	struct known_type *known;
	Dwarf_Die real = *die;
	bool is_lock = false;
	struct type *type;
	u64 key;

	if (depth > DIE_MAX_DEPTH || !peel(&real, &alias, &is_lock))
		return NULL;

	/* A pthread_spinlock_t is no mere int. */
	key = (uintptr_t)(is_lock && dwarf_tag(&real) == DW_TAG_base_type ? die->addr : real.addr);
	known = mem_set__find(&types->by_die, &key);
	if (known)
		return known->type;
	/* While it is being read, a type that contains itself finds NULL. */
	if (IS_ERR(mem_set__findnew(&types->by_die, &key)))
		return NULL;

	type = make(types, &real, is_lock || dwarf_tag(&real) != DW_TAG_base_type ? alias : NULL,
		    depth);
	if (type && is_lock) {
		type->is_lock = true;
		type->is_whole = true;
		type->is_own = false;
	}
	known = mem_set__find(&types->by_die, &key);
	known->type = type;
	return type;
}

const struct type *types__find(struct types *types, Dwarf_Die *type)
{
	return find(types, type, 0);
}

const struct type *types__of(struct types *types, Dwarf_Die *die)
{
	return find_of(types, die, 0);
}

bool type__equal(const struct type *a, const struct type *b)
{
	return a == b || (*a->name && a->size == b->size && !strcmp(a->name, b->name));
}
