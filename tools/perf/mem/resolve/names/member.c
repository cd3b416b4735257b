// SPDX-License-Identifier: GPL-2.0
/*
 * A type may come from the variable at the address, from the allocation, or from
 * the instruction. The first two tell where the object starts, and so its indexes.
 */
#include <string.h>
#include <linux/kernel.h>
#include "util/mem/own-code.h"
#include "mem/resolve/heap-sites.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/names/callers.h"
#include "mem/resolve/names/handed.h"
#include "mem/resolve/names/names.h"
#include "mem/resolve/types/arrays.h"
#include "mem/resolve/names/path.h"
#include "mem/resolve/names/pointers.h"
#include "mem/resolve/names/state.h"
#include "mem/resolve/units.h"

struct query {
	struct mem_names *names;
	const struct mem_spot *spot;
	struct mem_extent extent;
	struct trail trail;
	bool in_variable;
	struct way way;		/* to the start of the trail */
};

static const struct mem_type *type_of_global(struct query *query, u64 offset)
{
	const struct mem_spot *spot = query->spot;
	struct mem_mapping *image = spot->mapping->image;
	u64 known = image ? image->start : spot->vaddr, addr, start;
	struct code *code = codes__find(&query->names->codes, image ?: spot->mapping, known, &addr);
	Dwarf_Die variable;

	if (!code)
		return NULL;
	addr += spot->vaddr - offset - known;
	if (!units__variable(code__units(code), addr, &start, &variable) || start != addr)
		return NULL;
	query->way.decl = owner__decl(&code->codes->types->owners, &variable);
	return types__of(code->codes->types, &variable);
}

static bool is_local(const struct value *value)
{
	return value->way && value->way->reach == MEM_REACH_LOCAL;
}

/* The access is @offset bytes on from where @value points. */
static bool follow(struct query *query, const struct value *value, s64 offset)
{
	if (value->base != VALUE_OBJECT ||
	    !trail__find(&query->trail, value->type, value->offset + (u64)offset, value->stride,
			 query->extent.size))
		return false;

	/* Other threads know a structure on the stack by its type, so do likewise. */
	query->way = value->way ? *value->way : (struct way){};
	if (is_local(value) && *value->type->name && value->type->decl.is_own)
		query->way = (struct way){};
	return true;
}

static bool is_telling(const struct query *query)
{
	return query->way.text || trail__record(&query->trail);
}

/* A library's function was handed the address. Asks its callers where that came from. */
static bool follow_argument(struct query *query, struct code *code, u64 function,
			    struct value value)
{
	const struct chain *chain = chains__find(&query->names->chains, query->spot->chain);

	for (int i = 0; value.arg && i < MAX_CALLERS && chain->frames[i].code; i++) {
		const struct chain_frame *frame = &chain->frames[i];
		const struct pointer_call *call;
		u64 addr;

		if (codes__find(&query->names->codes, frame->code, frame->ip - 1, &addr) != code)
			break;
		call = pointers__call(code, addr + 1);
		if (!call || call->target != function)
			break;

		value = value__add(call->args[value.arg - 1], value__constant(value.arg_offset));
		if (follow(query, &value, 0) && is_telling(query))
			return true;
		function = call->function;
	}
	return false;
}

/* Follows the one pointer of @handed that fits. Alignment may tell two members of a block apart. */
static bool follow_handed(struct query *query, const struct handed *handed, s64 offset)
{
	const struct value *only = NULL;

	for (int i = 0; handed && i < handed->nr; i++) {
		const struct value *value = &handed->values[i];

		if (value->way && value->way == handed->allocated && !value->stride &&
		    (query->spot->vaddr - offset - value->offset) % MALLOC_ALIGN)
			continue;
		if (only)
			return false;
		only = value;
	}
	return only && follow(query, only, offset) && is_telling(query);
}

static bool ends_in_lock(const struct query *query)
{
	const struct mem_hop *last = trail__last(&query->trail);

	return last->type->is_lock && last->offset == query->extent.lock_offset &&
	       last->size == query->extent.lock_size;
}

/* The lock is the first argument of the user's call, or the second after a guard. */
static bool follow_lock(struct query *query)
{
	const struct chain *chain = chains__find(&query->names->chains, query->spot->chain);
	struct mem_mapping *program = query->spot->code->process->program;
	const struct mem_extent *extent = &query->extent;
	const struct pointer_call *call = NULL;
	struct caller caller;
	struct code *code;

	if (caller__find(&caller, &query->names->codes, chain, query->spot) && caller.end)
		call = pointers__call(caller.code, caller.end);

	for (int i = 0; call && i < 2 && (!i || is_local(call->args)); i++) {
		if (follow(query, &call->args[i], extent->lock_offset) && ends_in_lock(query))
			return true;
	}

	/* A block that a library allocated has that library's locks. */
	if (call || !program || query->spot->heap || query->in_variable)
		return false;
	code = codes__find(&query->names->codes, program, program->start, &(u64){ 0 });
	return code && follow_handed(query, handed__locks(code, extent->lock_size),
				     extent->lock_offset) && ends_in_lock(query);
}

static bool by_instruction(struct query *query)
{
	const struct mem_spot *spot = query->spot;
	const struct pointer_access *found;
	struct value pointer;
	struct code *code;
	u64 addr, function;

	if (query->extent.lock_size)
		return follow_lock(query);

	code = query->extent.size ? codes__find(&query->names->codes, spot->code, spot->ip, &addr) :
				    NULL;
	found = code && (code->is_own || spot->chain) ? pointers__access(code, addr) : NULL;
	if (!found)
		return false;

	pointer = found->pointer;
	function = found->function;
	return (follow(query, &pointer, 0) && is_telling(query)) ||
	       follow_argument(query, code, function, pointer) ||
	       (pointer.arg && spot->vaddr && !spot->heap && !query->in_variable &&
		code__units(code) && (!pointer.type || pointer.type->size > 1) &&
		follow_handed(query, handed__to(code, function, pointer.arg),
			      pointer.arg_offset)) ||
	       follow(query, &pointer, 0);
}

static bool by_symbol(struct query *query, const char *symbol, u64 offset)
{
	const struct mem_type *type = type_of_global(query, offset);
	const char *suffix;
	bool found;

	/* The variable may be in a file without debug information. */
	if (type)
		found = trail__find(&query->trail, type, offset, 0, query->extent.size);
	else
		found = by_instruction(query) && trail__record(&query->trail) &&
			query->trail.hops->offset == offset && !query->trail.hops->is_element;
	/* Optimisation at link time adds to the name of a static variable. */
	suffix = strstr(symbol, ".llvm.") ?: strstr(symbol, ".lto_priv.") ?: strchr(symbol, '\0');
	query->way.text = mem_symbols__text(query->names->codes.symbols, "%.*s",
					    (int)(suffix - symbol), symbol);
	query->way.reach = MEM_REACH_VARIABLE;
	return found;
}

/*
 * Takes the block for one @type or an array of them, after a @header. That adds
 * indexes to what the instruction @told, but can't overrule it.
 */
static bool in_block(struct query *query, const struct mem_type *type, u64 header, bool told)
{
	const struct mem_heap_object *block = query->spot->heap;
	u64 offset = query->spot->vaddr - block->start - header, size = block->size - header;
	struct trail trail;

	if (!type || header >= block->size || offset >= size ||
	    (!type->is_open && !type->size) ||
	    (type->is_virtual ? offset >= type->size : !type->is_open && size % type->size) ||
	    !trail__find(&trail, type, type->is_open ? offset : offset % type->size, 0,
			 query->extent.size) ||
	    (told && trail__record(&query->trail) && !trail__ends_like(&trail, &query->trail)))
		return false;
	/* An allocator's bytes say less than whatever the instruction took them for. */
	if (told && type->size == 1 && query->trail.hops->type->size > 1)
		return false;

	if (!type->is_open && !type->is_virtual) {
		trail.hops->is_element = size > type->size;
		trail.hops->index = offset / type->size;
	}
	if (!told || query->way.reach != MEM_REACH_POINTER ||
	    !type__equal(type, query->trail.hops->type))
		query->way = (struct way){};
	query->trail = trail;
	return true;
}

static const struct pointer_call *allocation(struct query *query, u32 depth)
{
	const struct mem_heap_call *call = &query->spot->heap->stack->calls[depth];
	struct code *code = NULL;
	u64 addr;

	if (call->code && !heap_file__is_runtime(call->code->object->path))
		code = codes__find(&query->names->codes, call->code, call->ip, &addr);
	return code ? pointers__call(code, addr + 1) : NULL;
}

/* Goes out through the calls that hand the block on, to the one that gives it a type. */
static bool by_result(struct query *query, bool told, bool needs_way)
{
	const struct mem_heap_stack *stack = query->spot->heap->stack;
	u64 header = 0;

	for (u32 i = 0; i < stack->nr; i++) {
		const char *path = stack->calls[i].code ? stack->calls[i].code->object->path : "";
		const struct pointer_call *call = allocation(query, i);
		const struct value *result;

		if (heap_file__is_ours(path) || (!call && strstr(path, "c++")))
			continue;
		if (!call)
			break;
		result = needs_way ? &call->result : &call->first_result;
		if ((needs_way ? !!result->way : !call->is_passed_on) &&
		    in_block(query, result->type, header - result->offset, told)) {
			query->way = result->way ? *result->way : query->way;
			return true;
		}
		if (!call->is_passed_on)
			break;
		header += call->passed_offset;
	}
	return false;
}

/* Whether what looks like the last element may be one value after a header, as in an Arc. */
static bool may_follow_header(struct query *query)
{
	const struct mem_heap_object *block = query->spot->heap;
	const struct mem_hop *hop = query->trail.hops;
	u64 start = query->spot->vaddr - hop->offset - block->start;

	for (u32 i = 0; start && start + hop->size == block->size && i < block->stack->nr; i++) {
		const struct pointer_call *call = allocation(query, i);

		if (call && (call->is_written || call->passed_offset))
			return true;
	}
	return false;
}

static bool by_block(struct query *query)
{
	bool told = by_instruction(query);

	if ((told && hop__name(trail__last(&query->trail)) == reference_count) ||
	    by_result(query, told, /*needs_way=*/true) ||
	    by_result(query, told, /*needs_way=*/false))
		return true;

	/* Nothing says what the block is, but it may be an array of what the instruction told. */
	if (told && trail__record(&query->trail) && !query->trail.hops->type->is_open &&
	    !may_follow_header(query))
		in_block(query, query->trail.hops->type, 0, told);
	return told;
}

/* Nothing says whose it is, but a function that takes only locks or bytes tells the type. */
static bool by_function(struct query *query)
{
	static const char * const on_bytes[] = {
		"*memcpy*", "*memmove*", "*mempcpy*", "*memset*", "*memcmp*", "*mem*chr*", "bcmp",
		"str[clnprs]*", "__str[clnprs]*", "stp*cpy*", "__stp*cpy*", "runtime.memclr*",
		"memeqbody", "cmpbody", NULL
	};
	const struct mem_extent *extent = &query->extent;
	struct codes *codes = &query->names->codes;
	const struct mem_spot *spot = query->spot;
	const char *function = mem_symbols__function(codes->symbols, spot->code, spot->ip);
	struct value value = { .base = VALUE_OBJECT };

	if (extent->lock_type)
		value.type = types__plain(codes->types, extent->lock_type, extent->lock_size, true);
	else if (function && spot->exact && !extent->on_stack && !strstr(function, "@plt") &&
		 spot->vaddr - spot->ip >= MEMSAMPLE_INSN_MAX &&
		 !own_code__matches_none(function, on_bytes) &&
		 !mem_names__line(query->names, spot).own)
		value.type = types__plain(codes->types, "char", 1, false);
	return value.type && follow(query, &value, extent->lock_offset);
}

bool mem_names__find(struct mem_names *names, const struct mem_spot *spot, struct mem_name *name)
{
	struct query query = { .names = names, .spot = spot };
	const char *symbol;
	u64 offset;
	bool found;

	if (!pointers__types(&names->codes))
		return false;
	query.extent = mem_names__extent(names, spot);
	if (spot->heap) {
		found = by_block(&query);
	} else {
		symbol = mem_symbols__variable(names->codes.symbols, spot->mapping, spot->vaddr,
					       &offset);
		query.in_variable = symbol;
		found = symbol ? by_symbol(&query, symbol, offset) : by_instruction(&query);
	}
	found = found || by_function(&query);
	if (found)
		path__write(name, names->codes.types, &query.trail, &query.way, spot->vaddr);
	return found;
}

const char *mem_names__only_array(struct mem_names *names, const struct mem_type *element,
				  struct mem_decl *decl)
{
	return arrays__find_only(names->codes.types, element, decl);
}
