// SPDX-License-Identifier: GPL-2.0
/*
 * Words the fix for false sharing. It follows the names of two accesses down from
 * the top, to where they part: two blocks, two variables, two elements of an array
 * or two members. That is the thing to change, if it is the user's to change.
 */
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "mem/report/share/advice.h"

#define say(fix, ...)	(scnprintf((fix)->text, SHARE_TEXT_SIZE, __VA_ARGS__), (const char *)NULL)

#define PAD_ELEMENTS(array) \
	"give each thread's element of " array " a line of its own: pad it to %u bytes"
#define NO_NAMES	"the members have no names here: that takes -g, and at times --heap"
#define NO_ARRAY	"the array has no name here, but each element needs a line of its own"
#define NOT_OWN		"what would have to change is a library's"

struct side {
	struct mem_spot spot;
	s64 offset;			/* in the line */
	bool is_named;
	struct mem_name name;
};

struct fix {
	const struct share *share;
	struct side low, high;		/* by address */
	unsigned int size;		/* of a line */
	char *text;
};

const char *share__where(const struct mem_decl *decl, const struct share *share)
{
	if (!decl->file || !decl->is_own)
		return NULL;
	return mem_symbols__text(&share->reader->symbols, "%s:%u",
				 strrchr(decl->file, '/') ? strrchr(decl->file, '/') + 1 :
							    decl->file, decl->line);
}

/* Go and Rust don't always say where a thing is declared. A line that uses it leads there. */
static const char *find_place(const struct fix *fix, const struct mem_decl *decl)
{
	struct mem_line line = mem_names__line(fix->share->names, &fix->high.spot);

	if (decl->file || !decl->is_own || !line.srcline)
		return share__where(decl, fix->share);
	return mem_symbols__text(&fix->share->reader->symbols, "used at %s", line.srcline);
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static void load_side(struct side *side, const struct share_sample *sample,
		      const struct share *share)
{
	side->spot = share_sample__spot(sample, share);
	side->offset = (s64)share_sample__offset(sample, share) - sample->skipped;
	side->is_named = share->names_members &&
			 mem_names__find(share->names, &side->spot, &side->name);
}

/* Where a hop begins, from the start of the line: two processes have it at two addresses. */
static s64 start_of(const struct side *side, int hop)
{
	return side->offset - side->name.hops[hop].offset;
}

/* A member's name is enough where it differs from the other's. */
static const char *brief(const struct mem_name *name, const struct mem_name *other)
{
	return *name->member && *other->member && strcmp(name->member, other->member) ?
	       name->member : name->text;
}

/* As it is declared: without a template's arguments. */
static const char *bare(const struct fix *fix, const char *type)
{
	return mem_symbols__text(&fix->share->reader->symbols, "%.*s", (int)strcspn(type, "<"),
				 type) ?: type;
}

static bool is_own_type(const struct mem_type *type)
{
	return type->kind == MEM_TYPE_STRUCT && type->decl.is_own && *type->name;
}

static const char *part_types(struct fix *fix, const struct mem_type *type)
{
	const struct mem_name *low = &fix->low.name, *high = &fix->high.name;
	const char *where = find_place(fix, &type->decl);
	char why[SHARE_TEXT_SIZE] = "";

	if (!where)
		return NOT_OWN;
	if (*low->member && *high->member && strcmp(low->member, high->member))
		scnprintf(why, sizeof(why), ", to part %s from %s", low->member, high->member);

	if (type->decl.language == MEM_LANGUAGE_GO)
		return say(fix, "pad %s to %llu bytes%s (%s)", type->name,
			   (unsigned long long)round_up(type->size, fix->size) +
			   (type->size < fix->size ? 0 : fix->size), why, where);
	return say(fix, "align each %s to %u bytes%s (%s)", bare(fix, type->name), fix->size, why,
		   where);
}

/* The line that allocated its block, or NULL. */
static const char *site_of(const struct fix *fix, const struct side *side)
{
	struct mem_symbols *symbols = &fix->share->reader->symbols;
	const struct mem_heap_object *block = side->spot.heap;
	const struct heap_origin *origin = block ? mem_heap__origin(symbols, block) : NULL;

	return origin ? origin->site->srcline : NULL;
}

/* The array is known by the member or the variable that holds it. */
static const char *part_elements(struct fix *fix, const struct side *side, int hop)
{
	const struct mem_name *name = &side->name;
	const char *where = find_place(fix, &name->decl), *array = name->object;
	struct mem_decl decl;

	if (is_own_type(name->hops[hop].type))
		return part_types(fix, name->hops[hop].type);

	for (int i = 1; i < hop; i++) {
		const struct mem_member *member = name->hops[i].member;

		if (member && member->name && member->decl.is_own) {
			where = find_place(fix, &member->decl);
			array = member->name;
		}
	}
	/* The code may have only a pointer to one element, or no more than its type. */
	if (array == name->object && (name->reach == MEM_REACH_TYPE || *array == '*') &&
	    site_of(fix, side))
		return say(fix, PAD_ELEMENTS("the block from %s"), site_of(fix, side), fix->size);
	if (array == name->object && name->reach == MEM_REACH_TYPE) {
		array = mem_names__only_array(fix->share->names, name->hops[hop].type, &decl);
		where = array ? find_place(fix, &decl) : NULL;
		if (!where)
			return NO_ARRAY;
	}
	if (!where)
		return NOT_OWN;

	array += *array == '*';
	return say(fix, PAD_ELEMENTS("%.*s") " (%s)",
		   (int)strlen(array) - (ends_with(array, "[]") ? 2 : 0), array, fix->size, where);
}

/* Moves the higher of two members or variables on to the next line. */
static const char *part_names(struct fix *fix, const char *high, const char *low,
			      const struct mem_decl *decl, const char *type)
{
	const char *where = find_place(fix, decl);
	const char *comma = *type ? ", " : "";

	if (!where || !*high || !*low)
		return where ? NO_NAMES : NOT_OWN;

	if (decl->language == MEM_LANGUAGE_GO)
		return say(fix, "pad with _ [%u]byte before %s, to part it from %s (%s%s%s)",
			   fix->size, high, low, type, comma, where);
	return say(fix, "align %s to %u bytes%s, to part it from %s (%s%s%s)", high, fix->size,
		   decl->language == MEM_LANGUAGE_RUST ? " in a #[repr(align)] wrapper" : "",
		   low, type, comma, where);
}

static const char *part_members(struct fix *fix, int low_hop, int high_hop)
{
	const struct mem_name *low = &fix->low.name, *high = &fix->high.name;
	const char *type = bare(fix, high->hops[high_hop - 1].type->name);
	const struct mem_member *a = NULL, *b = NULL;

	/* A base class has no name, so go on to the member in it. */
	for (int i = low->nr_hops - 1; i >= low_hop; i--)
		a = low->hops[i].member && low->hops[i].member->name ? low->hops[i].member : a;
	for (int i = high->nr_hops - 1; i >= high_hop; i--)
		b = high->hops[i].member && high->hops[i].member->name ? high->hops[i].member : b;

	if (!b)
		return NOT_OWN;
	if (!*type && high->reach != MEM_REACH_TYPE)
		type = high->object;
	return part_names(fix, b->name, a ? a->name : brief(low, high), &b->decl, type);
}

static const char *part_blocks(struct fix *fix)
{
	const char *low = site_of(fix, &fix->low), *high = site_of(fix, &fix->high);

	if (!low || !high)
		return NO_NAMES;
	return say(fix, "align and pad the blocks from %s%s%s to %u bytes", low,
		   strcmp(low, high) ? " and " : "", strcmp(low, high) ? high : "", fix->size);
}

/* Two blocks that overlap are one that was allocated again. */
static bool are_two_blocks(const struct mem_heap_object *a, const struct mem_heap_object *b)
{
	return a && b && (a->start >= b->start + b->size || b->start >= a->start + a->size);
}

/* The code may have reached one of them by a pointer to something inside the other. */
static const char *part_named(struct fix *fix)
{
	const struct mem_name *low = &fix->low.name, *high = &fix->high.name;
	bool have_one_holder = low->decl.file == high->decl.file &&
			       low->decl.line == high->decl.line;
	int a = -1, b = -1;

	for (int i = 0; i < low->nr_hops; i++) {
		for (int j = 0; j < high->nr_hops; j++) {
			if (low->hops[i].type == high->hops[j].type &&
			    start_of(&fix->low, i) == start_of(&fix->high, j)) {
				a = i;
				b = j;
			}
		}
	}

	if (a >= 0 && (a + 1 == low->nr_hops || b + 1 == high->nr_hops))
		return NOT_OWN;
	if (a >= 0 && high->hops[b + 1].is_element)
		return part_elements(fix, &fix->high, b + 1);
	if (a >= 0)
		return part_members(fix, a + 1, b + 1);

	if (low->reach == MEM_REACH_VARIABLE && high->reach == MEM_REACH_VARIABLE)
		return part_names(fix, high->object, low->object, &high->decl, "");
	for (int i = 0; i < low->nr_hops; i++) {
		for (int j = 0; j < high->nr_hops; j++) {
			if (low->hops[i].type == high->hops[j].type &&
			    (is_own_type(high->hops[j].type) || have_one_holder))
				return part_elements(fix, &fix->high, j);
		}
	}

	/* Two unrelated objects: the one that begins in this line can begin on the next. */
	if (is_own_type(high->hops[high->record].type))
		return part_types(fix, high->hops[high->record].type);
	return NO_NAMES;
}

/* A JIT's code has no debug information, so the methods must say which fields are meant. */
static const char *part_java_fields(struct fix *fix)
{
	const char *low = mem_names__line(fix->share->names, &fix->low.spot).function;
	const char *high = mem_names__line(fix->share->names, &fix->high.spot).function;

	if (!low || !high)
		return "the methods have no names here; run java with -XX:+DumpPerfMapAtExit";
	return say(fix,
		   "pad the field that %s uses, or mark it @Contended and run with -XX:-RestrictContended, to part it from the one that %s uses",
		   high, low);
}

static bool is_java(const struct mem_spot *spot)
{
	const struct mem_mapping *program = spot->code->process->program;

	return spot->code->object->kind == MEM_OBJECT_ANON && program &&
	       ends_with(program->object->path, "/java");
}

const char *share_member__fix(const struct share_member *victim, const struct share *share,
			      char text[SHARE_TEXT_SIZE])
{
	struct fix fix = { .share = share, .size = share->line_size, .text = text };
	bool is_low = victim->harmed->first < victim->harmer->first;

	load_side(&fix.low, is_low ? victim->harmed : victim->harmer, share);
	load_side(&fix.high, is_low ? victim->harmer : victim->harmed, share);

	if (!victim->harmed->folded_to && are_two_blocks(fix.low.spot.heap, fix.high.spot.heap))
		return part_blocks(&fix);
	if (is_java(&fix.high.spot))
		return part_java_fields(&fix);
	return fix.low.is_named && fix.high.is_named ? part_named(&fix) : NO_NAMES;
}
