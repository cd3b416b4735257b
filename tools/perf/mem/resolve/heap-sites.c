// SPDX-License-Identifier: GPL-2.0
#include "util/map.h"
#include "util/mem/compat.h"
#include "util/mem/format/heap.h"
#include "mem/resolve/heap-sites.h"
#include "mem/resolve/symbols.h"

static struct heap_frame frame_of(struct mem_symbols *symbols, const struct mem_heap_call *call)
{
	struct heap_frame frame = {};

	if (!call->code)
		return frame;

	frame.path = call->code->object->path;
	frame.offset = mem_mapping__offset(call->code, call->ip);
	if (!heap_file__is_runtime(frame.path) &&
	    mem_symbols__locate(symbols, call->code, call->ip, &frame.map, &(u64){ 0 }))
		frame.debug = mem_symbols__debug_info(symbols, map__dso(frame.map));
	return frame;
}

const struct heap_origin *mem_heap__origin(struct mem_symbols *symbols,
					   const struct mem_heap_object *object)
{
	struct heap_frame frames[HEAP_FORMAT_MAX_FRAMES];
	struct mem_heap_stack *stack = object->stack;

	if (stack->origin.site)
		return &stack->origin;

	for (u32 i = 0; i < stack->nr; i++)
		frames[i] = frame_of(symbols, &stack->calls[i]);
	if (heap_sites__find(&symbols->heap_sites, frames, stack->nr, &stack->origin))
		return NULL;
	return &stack->origin;
}

#if HAS_LIBDW
bool mem_heap__type(struct mem_symbols *symbols, const struct mem_heap_object *object,
		    Dwarf_Die *type)
{
	const struct heap_origin *origin = mem_heap__origin(symbols, object);
	Dwarf_Word size;

	if (!origin || !origin->type)
		return false;

	*type = *(const Dwarf_Die *)origin->type;
	return !dwarf_aggregate_size(type, &size) && size && object->size % size == 0;
}
#endif
