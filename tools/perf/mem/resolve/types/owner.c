// SPDX-License-Identifier: GPL-2.0
/*
 * In C and C++ the file that declares a type tells whose it is. The types of Rust
 * and Go have no file, so they go by their crate or package.
 */
#include <stdint.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/string.h>
#include "util/mem/own-code.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/types/owner.h"

#define DW_AT_GO_KIND	0x2900
#define GO_KIND_SLICE	23

const char * const reference_count = "(reference count)";

/* From the least to the most the user's. */
enum owner {
	OWNER_UNKNOWN,
	OWNER_LANGUAGE,
	OWNER_LIBRARY,
	OWNER_USER,
};

struct crate {
	u64 die;
	enum owner owner;
};

static const char * const locks[] = {
	"pthread_mutex_t", "pthread_rwlock_t", "pthread_cond_t", "pthread_spinlock_t",
	"pthread_barrier_t", "sem_t", "mtx_t", "cnd_t", "spinlock_t", "raw_spinlock_t", "rwlock_t",
	NULL
};

/* A user's class may have one of these names too. */
static const char * const library_locks[] = {
	"mutex", "*_mutex", "condition_variable*", "counting_semaphore<*",
	"Mutex", "Mutex<*", "RawMutex", "RwLock", "RwLock<*", "RawRwLock", "Condvar",
	"sync.Mutex", "sync.RWMutex", "sync.Cond", "runtime.mutex", NULL
};

static const char * const counts[] = {
	"_M_use_count", "_M_weak_count", "__shared_owners_", "__shared_weak_owners_", NULL
};

static const char * const atomics[] = { "atomic<*", NULL };
static const char * const slices[] = { "&\\[*]", "&mut \\[*]", NULL };
static const char * const tuples[] = { "tuple<*", "_Tuple_impl<*", NULL };
static const char * const buffers[] = { "__aligned_buffer<*", "__aligned_membuf<*", NULL };
static const char * const rust_itself[] = { "core", "alloc", "std", "hashbrown", NULL };
static const char * const go_itself[] = {
	"\\[\\]*", "string", "sync[./]*", "*/atomic.*", "*/sync.*", "runtime.?face", NULL
};

static bool is_among(const char *name, const char * const *patterns)
{
	return name && !own_code__matches_none(name, patterns);
}

void owner__init(struct owners *owners, struct mem_symbols *symbols)
{
	owners->symbols = symbols;
	mem_set__init(&owners->crates, sizeof(struct crate), sizeof(u64));
}

enum mem_language owner__language(Dwarf_Die *die)
{
	Dwarf_Die unit;

	switch (dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1) {
	case DW_LANG_C: case DW_LANG_C89: case DW_LANG_C99: case DW_LANG_C11:
	case 0x2c: case 0x3e:					/* C17, C23 */
		return MEM_LANGUAGE_C;
	case DW_LANG_C_plus_plus: case DW_LANG_C_plus_plus_03: case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14: case 0x2a: case 0x2b: case 0x3a:	/* C++17, 20, 23 */
		return MEM_LANGUAGE_CXX;
	case DW_LANG_Rust:
		return MEM_LANGUAGE_RUST;
	case DW_LANG_Go:
		return MEM_LANGUAGE_GO;
	default:
		return MEM_LANGUAGE_OTHER;
	}
}

/* A library's macro may have written some of the user's functions, but never all. */
static enum owner owner_of_functions(Dwarf_Die *parent, int depth)
{
	enum owner owner = OWNER_UNKNOWN;
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end && owner != OWNER_USER;
	     end = die__next(&die)) {
		const char *file = die__file(&die, DW_AT_decl_file);
		enum owner found = OWNER_UNKNOWN;

		if (file && *file != '<')
			found = own_code__is_source(file) ? OWNER_USER : OWNER_LIBRARY;
		else if (depth < DIE_MAX_DEPTH)
			found = owner_of_functions(&die, depth + 1);
		owner = found > owner ? found : owner;
	}
	return owner;
}

/* A crate is an outermost namespace. */
static enum owner owner_of_crate(struct owners *owners, Dwarf_Die *die)
{
	Dwarf_Die unit, next, outermost = *die;
	struct crate *crate;

	for (int end = !dwarf_diecu(die, &unit, NULL, NULL) || dwarf_child(&unit, &next);
	     !end && next.addr <= die->addr; end = die__next(&next))
		outermost = next;

	crate = mem_set__findnew(&owners->crates, &(u64){ (uintptr_t)outermost.addr });
	if (IS_ERR(crate) || dwarf_tag(&outermost) != DW_TAG_namespace)
		return OWNER_USER;
	if (!crate->owner && is_among(dwarf_diename(&outermost), rust_itself))
		crate->owner = OWNER_LANGUAGE;
	if (!crate->owner)
		crate->owner = owner_of_functions(&outermost, 0) ?: OWNER_USER;
	return crate->owner;
}

/* @name is "main.shard", or "example.com/cache/lru.Entry[int]". */
static enum owner owner_of_package(const char *name)
{
	if (!name || is_among(name, go_itself))
		return OWNER_LANGUAGE;
	if (strstarts(name, "struct {"))
		return OWNER_USER;
	return name[strcspn(name, ".<[")] != '.' || own_code__is_go_itself(name) ? OWNER_LIBRARY :
										   OWNER_USER;
}

static enum owner owner_of(struct owners *owners, Dwarf_Die *die, enum mem_language language)
{
	const char *file = die__file(die, DW_AT_decl_file);

	if (language == MEM_LANGUAGE_GO)
		return owner_of_package(dwarf_diename(die));
	if (language == MEM_LANGUAGE_RUST)
		return owner_of_crate(owners, die);
	return !file || own_code__is_source(file) ? OWNER_USER : OWNER_LIBRARY;
}

static struct mem_decl place_of(struct owners *owners, Dwarf_Die *die, struct mem_decl decl)
{
	u64 line = 0;

	die__number(die, DW_AT_decl_line, &line);
	decl.file = line ? mem_symbols__path(owners->symbols, die__folder(die),
					     die__file(die, DW_AT_decl_file)) : NULL;
	decl.line = decl.file ? line : 0;
	return decl;
}

struct mem_decl owner__decl(struct owners *owners, Dwarf_Die *die)
{
	struct mem_decl decl = { .language = owner__language(die) };

	decl.is_own = owner_of(owners, die, decl.language) == OWNER_USER;
	return place_of(owners, die, decl);
}

struct mem_decl owner__local_decl(struct owners *owners, Dwarf_Die *variable, Dwarf_Die *function)
{
	struct mem_decl decl;
	u64 line = 0;

	if (owner__language(variable) != MEM_LANGUAGE_GO)
		return owner__decl(owners, variable);

	/* Go gives it a line, and only its function a package and a file. */
	decl = owner__decl(owners, function);
	if (die__number(variable, DW_AT_decl_line, &line) && line)
		decl.file = mem_symbols__path(owners->symbols, NULL,
					      die__file(function, DW_AT_decl_file));
	decl.line = decl.file ? line : 0;
	return decl;
}

struct mem_decl owner__member_decl(struct owners *owners, Dwarf_Die *member,
				   const struct mem_type *parent)
{
	return place_of(owners, member, parent->decl);
}

/* Such as a pair's "first", or a timespec's "tv_sec". */
static bool is_public(Dwarf_Die *parent, Dwarf_Die *member, const char *name)
{
	u64 access = dwarf_tag(parent) == DW_TAG_class_type ? DW_ACCESS_private : DW_ACCESS_public;

	die__number(member, DW_AT_accessibility, &access);
	return access == DW_ACCESS_public && *name != '_';
}

const char *owner__member_name(struct owners *owners, Dwarf_Die *member, Dwarf_Die *die,
			       const struct mem_type *parent)
{
	enum mem_language language = parent->decl.language;
	const char *name = dwarf_diename(member);

	/* A tuple's "__0" is written "0". */
	if (name && language == MEM_LANGUAGE_RUST && strstarts(name, "__") && isdigit(name[2]))
		name += 2;
	if (parent->is_slice)
		return NULL;
	if (!name || parent->decl.is_own)
		return name;

	if (is_among(name, counts) ||
	    (strstarts(parent->name, "ArcInner<") && strcmp(name, "data")))
		return reference_count;
	if (language != MEM_LANGUAGE_RUST && language != MEM_LANGUAGE_GO)
		return is_public(die, member, name) ? name : NULL;
	if (is_among(parent->name, library_locks) || strstarts(parent->name, "CachePadded<"))
		return NULL;
	return owner_of(owners, die, language) == OWNER_LANGUAGE ? NULL : name;
}

/* Whether the user has a say in what is inside a library's structure. */
static bool has_parts(const struct mem_type *type)
{
	for (size_t i = 0; i < type->nr_members; i++) {
		const struct mem_type *inner = type->members[i].type;

		if (type->members[i].name || (inner->kind == MEM_TYPE_STRUCT && !inner->is_whole &&
					      inner->nr_members))
			return true;
		/* Bytes beside other members are a buffer, as in a string. */
		if (inner->kind == MEM_TYPE_ARRAY && inner->size &&
		    (inner->element->size > 1 || type->nr_members == 1))
			return true;
	}
	return false;
}

void owner__classify(struct mem_type *type, bool is_enum)
{
	type->is_whole = is_among(type->name, atomics) ||
			 !(has_parts(type) || is_enum || is_among(type->name, tuples));
	type->is_lock = type->is_whole && is_among(type->name, library_locks);
}

bool owner__is_slice(Dwarf_Die *die)
{
	u64 kind;

	return (die__number(die, DW_AT_GO_KIND, &kind) && kind == GO_KIND_SLICE) ||
	       is_among(dwarf_diename(die), slices);
}

bool owner__is_lock(const char *alias)
{
	return is_among(alias, locks);
}

bool owner__is_buffer(const struct mem_type *type)
{
	return !type->decl.is_own && is_among(type->name, buffers);
}
