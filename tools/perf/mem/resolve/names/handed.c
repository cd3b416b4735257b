// SPDX-License-Identifier: GPL-2.0
/*
 * A scan of the binary's bytes finds the functions that may make a call, and only
 * those are followed. The first that can't say what it hands over ends the search,
 * so in a large program little is read.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include "util/dso.h"
#include "util/symbol.h"
#include "mem/resolve/symbols.h"
#include "mem/resolve/names/handed.h"
#include "mem/resolve/names/locks.h"
#include "mem/resolve/names/pointers.h"

/* Each search scans all of the code. */
#define MAX_SCANNED	SZ_64M
#define MAX_TARGETS	16

struct search {
	struct code *code;
	u64 function;			/* or 0 for the lock functions */
	u32 arg, lock_size;
	u64 targets[MAX_TARGETS];	/* whose callers matter */
	int nr_targets;
	u64 thread_starter;
	struct handed handed;

	u64 start;			/* of the function that is being scanned */
	bool is_caller, mentions;
};

static void found_target(s64 offset, void *priv)
{
	struct search *search = priv;

	search->mentions |= search->start + offset == search->function && offset;
	for (int i = 0; i < search->nr_targets; i++)
		search->is_caller |= search->start + offset == search->targets[i];
}

static bool add_value(struct handed *handed, struct value value)
{
	/* An access to a variable has its name from the address. */
	if (value.base == VALUE_NUMBER && value.stride != 1)
		return true;
	if (value.base != VALUE_OBJECT)
		return false;

	for (int i = 0; i < handed->nr; i++) {
		struct value *known = &handed->values[i];

		if (known->type == value.type && known->offset == value.offset &&
		    (known->stride == value.stride || !known->stride || !value.stride)) {
			known->stride |= value.stride;
			known->way = known->way == value.way ? value.way : NULL;
			return true;
		}
	}
	if (handed->nr == MAX_HANDED)
		return false;
	handed->values[handed->nr++] = value;
	return true;
}

static bool is_malloc(struct code *code, u64 function)
{
	struct symbol *symbol = code__symbol(code, function, NULL);

	return symbol &&
	       (strstr(symbol->name, "alloc@plt") || strstarts(symbol->name, "operator new"));
}

/* False unless all is known of what the function at @search->start hands over. */
static bool add_calls(struct search *search)
{
	struct pointer_function caller;
	bool explained = !search->mentions;

	if (!pointers__function(search->code, search->start, &caller))
		return false;

	for (u32 i = 0; i < caller.nr_calls; i++) {
		const struct pointer_call *call = &caller.calls[i];
		const struct value *value = NULL;

		if (!call->target)
			continue;
		if (call->result.way && !call->result.offset &&
		    is_malloc(search->code, call->target))
			search->handed.allocated = call->result.way;

		if (call->target == search->function)
			value = &call->args[search->arg - 1];
		else if (call->target == search->thread_starter &&
			 value__is_constant(&call->args[2]) &&
			 (u64)call->args[2].offset == search->function)
			value = &call->args[3];
		else if (!search->function &&
			 locks__taken_by(search->code, call->target) == search->lock_size)
			value = &call->args[0];

		if (value && !add_value(&search->handed, *value))
			return false;
		explained |= !!value;
	}
	return explained;
}

static void list_targets(struct search *search)
{
	struct code *code = search->code;
	struct symbol *symbol;
	struct rb_node *node;

	if (search->function)
		search->targets[search->nr_targets++] = search->function;

	dso__for_each_symbol(code->dso, symbol, node) {
		u64 addr = symbol->start - code->to_file;
		bool starts_thread = search->arg == 1 &&
				     !strcmp(symbol->name, "pthread_create@plt");

		if (starts_thread)
			search->thread_starter = addr;
		if (search->nr_targets < MAX_TARGETS &&
		    (starts_thread || (!search->function && strstr(symbol->name, "@plt") &&
				       locks__taken_by(code, addr) == search->lock_size)))
			search->targets[search->nr_targets++] = addr;
	}
}

static bool search_callers(struct search *search)
{
	struct code *code = search->code;
	struct symbol *symbol;
	struct rb_node *node;

	list_targets(search);
	dso__for_each_symbol(code->dso, symbol, node) {
		size_t size = symbol->end - symbol->start;
		u8 *bytes;

		if (symbol__type(symbol) != STT_FUNC || !size)
			continue;
		code->codes->scanned += size;
		bytes = code->codes->scanned < MAX_SCANNED && size < MAX_SCANNED ? malloc(size) :
										   NULL;
		if (!bytes)
			return false;

		search->start = symbol->start - code->to_file;
		search->is_caller = false;
		search->mentions = false;
		size = code__read(code, search->start, bytes, size);
		code->codes->decoder->scan_targets(bytes, size, found_target, search);
		free(bytes);
		if (search->is_caller && !add_calls(search))
			return false;
	}
	return search->handed.nr;
}

static const struct handed *find(struct search *search)
{
	struct code *code = search->code;
	struct mem_set *known = &code->codes->handed;
	u64 key = mem_hash(mem_hash((uintptr_t)code, search->function),
			   search->arg + search->lock_size);
	u32 nr = known->nr;
	struct mem_kept *kept = mem_kept__findnew(known, key);

	/* A shared library has callers elsewhere. */
	if (!kept || !code->codes->decoder || strstr(dso__short_name(code->dso), ".so"))
		return NULL;
	if (known->nr > nr && search_callers(search))
		kept->data = memdup(&search->handed, sizeof(search->handed));
	return kept->data;
}

const struct handed *handed__to(struct code *code, u64 function, u32 arg)
{
	return find(&(struct search){ .code = code, .function = function, .arg = arg });
}

const struct handed *handed__locks(struct code *code, u32 size)
{
	return find(&(struct search){ .code = code, .lock_size = size });
}
