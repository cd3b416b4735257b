// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/hashmap.h"
#include "util/map.h"
#include "util/mem/compat.h"
#include "util/mem/format/heap.h"
#include "util/mem/heap/read/site.h"
#include "util/mem/heap/read/site-dwarf.h"
#include "util/mem/own-code.h"
#include "util/symbol.h"

/* From the least to the most telling as a site. */
enum step_kind {
	STEP_RUNTIME,
	STEP_LIBRARY,		/* the language's, compiled into the program */
	STEP_WRAPPER,
	STEP_USER,
};

/* What one call instruction stands for: a step for each function that is inlined there. */
struct call {
	unsigned int nr;
	struct step {
		enum step_kind kind;
		struct heap_site place;
		struct heap_scope scope;
	} steps[];
};

struct call_key {
	const char *path;
	u64 offset;
};

static const char *file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool heap_file__is_ours(const char *path)
{
	return strstarts(file_name(path), HEAP_LIBRARY_PREFIX);
}

bool heap_file__is_runtime(const char *path)
{
	return heap_file__is_ours(path) || !own_code__is_binary(path);
}

static enum step_kind kind_of(const char *function, const struct heap_scope *scope)
{
	static const char * const wrappers[] = {
		"*malloc", "*malloc0", "*calloc", "*realloc", "*zalloc", "*memalign", "*strdup",
		"*strndup", "*memdup", "allocate", "*::allocate", "*operator new*", NULL,
	};

	if (scope->file ? !own_code__is_source(scope->file) :
			  function && !own_code__is_function(function))
		return STEP_LIBRARY;
	if (scope->is_generic || (function && !own_code__matches_none(function, wrappers)))
		return STEP_WRAPPER;
	return STEP_USER;
}

/* "void Pool<int>::grow(int) const" becomes "Pool<int>::grow". */
static char *without_signature(const char *name)
{
	const char *start = name, *end = strrchr(name, ')');
	int depth = 0;

	for (; end && end > name; end--) {
		depth += (*end == ')') - (*end == '(');
		if (!depth)
			break;
	}
	if (!end || end == name)
		return strdup(name);

	for (const char *c = name; c < end && !strstarts(c, "operator"); c++) {
		depth += !!strchr("<({[", *c) - !!strchr(">)}]", *c);
		if (*c == ' ' && !depth)
			start = c + 1;
	}
	return strndup(start, end - start);
}

static char *function_of(const struct heap_frame *frame, const struct heap_scope *scope)
{
	char *demangled = NULL, *name;

	if (scope->linkage_name)
		demangled = dso__demangle_sym(map__dso(frame->map), 0, scope->linkage_name);
	name = demangled ? without_signature(demangled) : strdup(scope->name ?: "unknown");
	free(demangled);
	return name;
}

__printf(1, 2)
static char *new_text(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return length < 0 ? NULL : text;
}

static bool name_by_scope(struct heap_site *place, const struct heap_frame *frame,
			  const struct heap_scope *scope)
{
	place->function = function_of(frame, scope);
	if (!place->function)
		return false;
	if (!scope->file || scope->line <= 0) {
		place->name = strdup(place->function);
		return place->name;
	}

	place->srcline = new_text("%s:%d", file_name(scope->file), scope->line);
	place->name = place->srcline ? new_text("%s (%s)", place->function, place->srcline) : NULL;
	return place->name;
}

/* The offsets are those of the return address, as a debugger shows them. */
static bool name_by_symbol(struct heap_site *place, const struct heap_frame *frame,
			   const struct symbol *symbol)
{
	if (symbol)
		place->function = without_signature(symbol->name);

	if (place->function)
		place->name = new_text("%s+%#" PRIx64, place->function,
				       frame->offset + 1 - symbol->start);
	else if (frame->path)
		place->name = new_text("%s+%#" PRIx64, file_name(frame->path), frame->offset + 1);
	else
		place->name = strdup("unknown");
	return place->name;
}

static void delete_call(struct call *call)
{
	for (unsigned int i = 0; call && i < call->nr; i++) {
		free((void *)call->steps[i].place.name);
		free((void *)call->steps[i].place.function);
		free((void *)call->steps[i].place.srcline);
	}
	free(call);
}

static struct call *new_call(const struct heap_frame *frame)
{
	bool runtime = frame->path && heap_file__is_runtime(frame->path);
	struct heap_scope scopes[HEAP_MAX_INLINED] = {};
	struct symbol *symbol = NULL;
	unsigned int nr = 0;
	struct call *call;
	u64 address;

	if (frame->map && !runtime) {
		symbol = map__find_symbol(frame->map, frame->offset);
		address = map__rip_2objdump(frame->map, frame->offset);
		if (frame->debug)
			nr = heap_scopes__find(frame->debug, address, scopes);
	}

	call = zalloc(sizeof(*call) + (nr ?: 1) * sizeof(*call->steps));
	while (call && call->nr < (nr ?: 1)) {
		struct step *step = &call->steps[call->nr];

		step->scope = scopes[call->nr++];
		if (nr ? !name_by_scope(&step->place, frame, &step->scope) :
			 !name_by_symbol(&step->place, frame, symbol)) {
			delete_call(call);
			return NULL;
		}
		step->kind = runtime ? STEP_RUNTIME : kind_of(step->place.function, &step->scope);
	}
	return call;
}

static size_t hash_call(long key, void *ctx __maybe_unused)
{
	return ((struct call_key *)key)->offset;
}

static bool same_call(long left, long right, void *ctx __maybe_unused)
{
	const struct call_key *a = (void *)left, *b = (void *)right;

	return a->path == b->path && a->offset == b->offset;
}

static struct call *find_call(struct heap_sites *sites, const struct heap_frame *frame)
{
	struct call_key wanted = { frame->path, frame->path ? frame->offset : 0 }, *key;
	struct call *call;

	if (hashmap__find(sites->calls, &wanted, &call))
		return call;

	key = memdup(&wanted, sizeof(wanted));
	call = new_call(frame);
	if (key && call && !hashmap__add(sites->calls, key, call))
		return call;
	free(key);
	delete_call(call);
	return NULL;
}

static size_t hash_name(long name, void *ctx __maybe_unused)
{
	return str_hash((const char *)name);
}

static bool same_name(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

/* The first step with a name stands for all that have it. */
static const struct heap_site *site_of(struct heap_sites *sites, struct step *step)
{
	struct heap_site *site = &step->place, *first;

	if (hashmap__find(sites->by_name, site->name, &first))
		return first;
	site->id = hashmap__size(sites->by_name);
	return hashmap__add(sites->by_name, site->name, site) ? NULL : site;
}

/* Follows the steps from the allocator outwards. */
struct walk {
	struct step *site, *callers[HEAP_MAX_CALLERS];
	unsigned int nr_callers;
	/* Whether some code in between may have allocated for purposes of its own. */
	bool indirect;
	const void *type;
};

#if HAS_LIBDW
static void look_for_type(struct walk *walk, const struct step *step)
{
	const struct heap_scope *scope = &step->scope;
	const Dwarf_Die *type = step->kind == STEP_USER ? &scope->assigned_type :
							  &scope->returned_type;
	bool allocates = step->kind != STEP_LIBRARY ||
			 (scope->name && (!strcmp(scope->name, "allocate") ||
					  strstarts(scope->name, "make_unique<")));

	/* A wrapper's "char *" is only bytes. */
	if (step->kind == STEP_WRAPPER && type->addr && dwarf_bytesize((Dwarf_Die *)type) == 1)
		return;
	if (!walk->indirect && allocates && type->addr)
		walk->type = type;
	walk->indirect |= walk->type || step->kind == STEP_USER ||
			  (!allocates && !strstarts(scope->name ?: "", "__libcpp_"));
}
#else
static void look_for_type(struct walk *walk __maybe_unused, const struct step *step __maybe_unused)
{
}
#endif

static void take_step(struct walk *walk, struct step *step)
{
	if (step->kind != STEP_RUNTIME)
		look_for_type(walk, step);

	if (!walk->site || step->kind > walk->site->kind) {
		walk->site = step;
		walk->nr_callers = 0;
	} else if (step->kind >= STEP_WRAPPER && walk->nr_callers < HEAP_MAX_CALLERS) {
		walk->callers[walk->nr_callers++] = step;
	}
}

static int init_maps(struct heap_sites *sites)
{
	if (IS_ERR_OR_NULL(sites->calls))
		sites->calls = hashmap__new(hash_call, same_call, NULL);
	if (IS_ERR_OR_NULL(sites->by_name))
		sites->by_name = hashmap__new(hash_name, same_name, NULL);
	return IS_ERR(sites->calls) || IS_ERR(sites->by_name) ? -ENOMEM : 0;
}

static int walk_frames(struct heap_sites *sites, struct walk *walk, const struct heap_frame *frames,
		       unsigned int nr)
{
	for (unsigned int i = 0; i < nr && walk->nr_callers < HEAP_MAX_CALLERS; i++) {
		const char *path = frames[i].path;
		struct call *call;

		if (path && heap_file__is_ours(path))
			continue;
		call = find_call(sites, &frames[i]);
		if (!call)
			return -ENOMEM;

		/* Only operator new hands on what it got. */
		if (call->steps[0].kind == STEP_RUNTIME && (i || !strstr(file_name(path), "c++")))
			walk->indirect = true;
		for (unsigned int j = 0; j < call->nr; j++)
			take_step(walk, &call->steps[j]);
	}
	return 0;
}

int heap_sites__find(struct heap_sites *sites, const struct heap_frame *frames, unsigned int nr,
		     struct heap_origin *origin)
{
	struct walk walk = {};

	if (init_maps(sites) || walk_frames(sites, &walk, frames, nr) ||
	    (!walk.site && walk_frames(sites, &walk, &(struct heap_frame){}, 1)))
		return -ENOMEM;

	*origin = (struct heap_origin){ .nr_callers = walk.nr_callers, .type = walk.type };
	for (unsigned int i = 0; i < walk.nr_callers; i++) {
		origin->callers[i] = site_of(sites, walk.callers[i]);
		if (!origin->callers[i])
			return -ENOMEM;
	}
	origin->site = site_of(sites, walk.site);
	return origin->site ? 0 : -ENOMEM;
}

void heap_sites__exit(struct heap_sites *sites)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!IS_ERR_OR_NULL(sites->calls)) {
		hashmap__for_each_entry(sites->calls, entry, bucket) {
			free((void *)entry->pkey);
			delete_call(entry->pvalue);
		}
	}
	hashmap__free(sites->calls);
	hashmap__free(sites->by_name);
	*sites = (struct heap_sites){};
}
