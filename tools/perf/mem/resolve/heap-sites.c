// SPDX-License-Identifier: GPL-2.0
/* From the return addresses of an allocation to the line of the user's own that asked for it. */
#include <inttypes.h>
#include <string.h>
#include <linux/string.h>
#include "util/map.h"
#include "util/mem/format/heap.h"
#include "util/mem/own-code.h"
#include "util/symbol.h"
#include "mem/resolve/heap-sites.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/units.h"

/* From the least to the most telling as a site. */
enum rank {
	RANK_RUNTIME,
	RANK_LIBRARY,		/* the language's, compiled into the program */
	RANK_WRAPPER,
	RANK_USER,
};

bool heap_file__is_ours(const char *path)
{
	return strstarts(basename(path), HEAP_LIBRARY_PREFIX);
}

bool heap_file__is_runtime(const char *path)
{
	return heap_file__is_ours(path) || !own_code__is_binary(path);
}

static enum rank rank_of(const char *function, const struct scope *scope)
{
	static const char * const wrappers[] = {
		"*malloc", "*malloc0", "*calloc", "*realloc", "*zalloc", "*memalign", "*strdup",
		"*strndup", "*memdup", "allocate", "*::allocate", "*operator new*", NULL,
	};

	if (scope->file ? !own_code__is_source(scope->file) :
			  function && !own_code__is_function(function))
		return RANK_LIBRARY;
	if (scope->allocates || (function && !own_code__matches_none(function, wrappers)))
		return RANK_WRAPPER;
	return RANK_USER;
}

/* "void Pool<int>::grow(int) const" becomes "Pool<int>::grow". */
static const char *without_signature(struct mem_symbols *symbols, const char *name)
{
	const char *start = name, *end = strrchr(name, ')');
	int depth = 0;

	for (; end && end > name; end--) {
		depth += (*end == ')') - (*end == '(');
		if (!depth)
			break;
	}
	if (!end || end == name)
		return mem_symbols__text(symbols, "%s", name);

	for (const char *c = name; c < end && !strstarts(c, "operator"); c++) {
		depth += !!strchr("<({[", *c) - !!strchr(">)}]", *c);
		if (*c == ' ' && !depth)
			start = c + 1;
	}
	return mem_symbols__text(symbols, "%.*s", (int)(end - start), start);
}

static struct heap_site by_scope(struct mem_symbols *symbols, struct map *map,
				 const struct scope *scope)
{
	char *demangled = scope->linkage_name ?
			  dso__demangle_sym(map__dso(map), 0, scope->linkage_name) : NULL;
	struct heap_site site = {};

	site.function = demangled ? without_signature(symbols, demangled) :
				    mem_symbols__text(symbols, "%s", scope->name);
	free(demangled);
	site.srcline = mem_symbols__line(symbols, scope);
	site.name = site.function && site.srcline ?
		    mem_symbols__text(symbols, "%s (%s)", site.function, site.srcline) :
		    site.function;
	return site;
}

/* The offset is that of the return address, as a debugger shows it. */
static struct heap_site by_symbol(struct mem_symbols *symbols, const char *path, u64 offset,
				  const struct symbol *symbol)
{
	struct heap_site site = {};

	site.function = symbol ? without_signature(symbols, symbol->name) : NULL;
	site.name = mem_symbols__text(symbols, "%s+%#" PRIx64, site.function ?: basename(path),
				      offset + 1 - (site.function ? symbol->start : 0));
	return site;
}

/* The first site with a name stands for all that have it. */
static const struct heap_site *keep(struct mem_symbols *symbols, struct heap_site site)
{
	struct mem_kept *kept = mem_kept__findnew(&symbols->sites, (uintptr_t)site.name);

	if (!site.name || !kept)
		return NULL;
	site.id = symbols->sites.nr - 1;
	kept->data = kept->data ?: memdup(&site, sizeof(site));
	return kept->data;
}

/* A step for each function that is inlined at @call, and then one with no name. */
static struct site_step {
	struct heap_site site;
	enum rank rank;
} *new_steps(struct mem_symbols *symbols, const struct mem_heap_call *call, u64 offset)
{
	const char *path = call->code->object->path;
	struct site_step steps[MAX_SCOPES + 1] = {};
	struct scope scopes[MAX_SCOPES] = {};
	struct symbol *symbol = NULL;
	struct mem_map_place place = {};
	int nr = 0;

	if (!heap_file__is_runtime(path))
		symbol = mem_symbols__locate(symbols, call->code, call->ip, &place);
	if (symbol)
		nr = units__scopes(mem_symbols__units(symbols, map__dso(place.map)),
				   map__rip_2objdump(place.map, offset), scopes, MAX_SCOPES);

	for (int i = 0; i < (nr ?: 1); i++) {
		steps[i].site = scopes[i].name ? by_scope(symbols, place.map, &scopes[i]) :
						 by_symbol(symbols, path, offset, symbol);
		if (!heap_file__is_runtime(path))
			steps[i].rank = rank_of(steps[i].site.function, &scopes[i]);
	}
	return memdup(steps, ((nr ?: 1) + 1) * sizeof(*steps));
}

static const struct site_step *steps_of(struct mem_symbols *symbols,
					const struct mem_heap_call *call)
{
	static const struct site_step unknown[2] = { { { .name = "unknown" }, RANK_USER } };
	struct mem_kept *kept;
	u64 offset;

	if (!call || !call->code)
		return unknown;
	if (heap_file__is_ours(call->code->object->path))
		return unknown + 1;

	offset = mem_mapping__offset(call->code, call->ip);
	kept = mem_kept__findnew(&symbols->calls, (u64)call->code->object->id << 40 ^ offset);
	if (!kept)
		return NULL;
	kept->data = kept->data ?: new_steps(symbols, call, offset);
	return kept->data;
}

const struct heap_origin *mem_heap__origin(struct mem_symbols *symbols,
					   const struct mem_heap_object *object)
{
	const struct site_step *step, *site = NULL, *callers[HEAP_MAX_CALLERS];
	struct mem_heap_stack *stack = object->stack;
	struct heap_origin *origin = &stack->origin;
	u32 nr = 0;

	if (origin->site)
		return origin;

	for (u32 i = 0; i < stack->nr && (nr < HEAP_MAX_CALLERS || site->rank < RANK_USER); i++) {
		step = steps_of(symbols, &stack->calls[i]);
		if (!step)
			return NULL;
		for (; step->site.name; step++) {
			if (!site || step->rank > site->rank) {
				site = step;
				nr = 0;
			} else if (step->rank >= RANK_WRAPPER && nr < HEAP_MAX_CALLERS) {
				callers[nr++] = step;
			}
		}
	}

	origin->nr_callers = nr;
	for (u32 i = 0; i < nr; i++) {
		origin->callers[i] = keep(symbols, callers[i]->site);
		if (!origin->callers[i])
			return NULL;
	}
	origin->site = keep(symbols, (site ?: steps_of(symbols, NULL))->site);
	return origin->site ? origin : NULL;
}
