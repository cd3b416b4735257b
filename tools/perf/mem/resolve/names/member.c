// SPDX-License-Identifier: GPL-2.0
/*
 * A type may come from the variable at the address, from the allocation, or from
 * the instruction. The first two tell where the object starts, and so its indexes.
 */
#include <linux/kernel.h>
#include "mem/resolve/heap-sites.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/names/callers.h"
#include "mem/resolve/names/names.h"
#include "mem/resolve/names/owner.h"
#include "mem/resolve/names/path.h"
#include "mem/resolve/names/pointers.h"
#include "mem/resolve/names/state.h"
#include "mem/resolve/units.h"

struct query {
	struct mem_names *names;
	const struct mem_spot *spot;
	struct mem_extent extent;
	struct trail trail;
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

static bool follow(struct query *query, const struct pointer *pointer)
{
	const struct value *value = &pointer->value;

	if (value->base != VALUE_OBJECT ||
	    !trail__find(&query->trail, value->type, value->offset, value->stride,
			 query->extent.size))
		return false;

	/* Other threads know a structure on the stack by its type, so do likewise. */
	query->way = value->way ? *value->way : (struct way){};
	if (pointer->variable && !(*value->type->name && value->type->decl.is_own))
		query->way = (struct way){ pointer->variable, MEM_REACH_LOCAL, {} };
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
		struct pointer pointer;
		u64 addr;

		if (codes__find(&query->names->codes, frame->code, frame->ip - 1, &addr) != code)
			break;
		call = pointers__call(code, addr + 1);
		if (!call || call->target != function)
			break;

		pointer = call->args[value.arg - 1];
		pointer.value = value__add(pointer.value, value__constant(value.arg_offset));
		if (follow(query, &pointer) && is_telling(query))
			return true;
		function = call->function;
		value = pointer.value;
	}
	return false;
}

/* The lock is the first argument of the user's call, or the second after a guard. */
static bool follow_lock(struct query *query)
{
	const struct chain *chain = chains__find(&query->names->chains, query->spot->chain);
	const struct pointer_call *call = NULL;
	struct caller caller;

	if (caller__find(&caller, &query->names->codes, chain, query->spot) && caller.end)
		call = pointers__call(caller.code, caller.end);

	for (int i = 0; call && i < 2 && (!i || call->args[0].variable); i++) {
		struct pointer pointer = call->args[i];
		const struct mem_hop *last;

		pointer.value.offset += query->extent.lock_offset;
		if (!follow(query, &pointer))
			continue;
		last = trail__last(&query->trail);
		if (last->type->is_lock && last->offset == query->extent.lock_offset &&
		    last->size == query->extent.lock_size)
			return true;
	}
	return false;
}

static bool by_instruction(struct query *query)
{
	const struct mem_spot *spot = query->spot;
	const struct pointer_access *found;
	struct pointer_access access;
	struct code *code;
	u64 addr;

	if (query->extent.lock_size)
		return spot->chain && follow_lock(query);

	code = query->extent.size ? codes__find(&query->names->codes, spot->code, spot->ip, &addr) :
				    NULL;
	found = code && (code->is_own || spot->chain) ? pointers__access(code, addr) : NULL;
	if (!found)
		return false;

	access = *found;
	return (follow(query, &access.pointer) && is_telling(query)) ||
	       follow_argument(query, code, access.function, access.pointer.value) ||
	       follow(query, &access.pointer);
}

static bool by_symbol(struct query *query, const char *symbol, u64 offset)
{
	const struct mem_type *type = type_of_global(query, offset);
	bool found;

	/* The variable may be in a file without debug information. */
	if (type)
		found = trail__find(&query->trail, type, offset, 0, query->extent.size);
	else
		found = by_instruction(query) && trail__record(&query->trail) &&
			query->trail.hops->offset == offset && !query->trail.hops->is_element;
	query->way.text = symbol;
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
	    (!type->is_open && (!type->size || size % type->size)) ||
	    !trail__find(&trail, type, type->is_open ? offset : offset % type->size, 0,
			 query->extent.size) ||
	    (told && trail__record(&query->trail) && !trail__ends_like(&trail, &query->trail)))
		return false;

	if (!type->is_open) {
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

		if (heap_file__is_ours(path) || (!call && strstr(path, "c++")))
			continue;
		if (call && (call->result.way || (!needs_way && !call->is_passed_on)) &&
		    in_block(query, call->result.type, header - call->result.offset, told)) {
			query->way = call->result.way ? *call->result.way : query->way;
			return true;
		}
		if (!call || !call->is_passed_on)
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

	if (by_result(query, told, /*needs_way=*/true) ||
	    by_result(query, told, /*needs_way=*/false))
		return true;

	/* Nothing says what the block is, but it may be an array of what the instruction told. */
	if (told && trail__record(&query->trail) && !query->trail.hops->type->is_open &&
	    !may_follow_header(query))
		in_block(query, query->trail.hops->type, 0, told);
	return told;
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
		found = symbol ? by_symbol(&query, symbol, offset) : by_instruction(&query);
	}
	if (found)
		path__write(name, names->codes.types, &query.trail, &query.way, spot->vaddr);
	return found;
}
