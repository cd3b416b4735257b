// SPDX-License-Identifier: GPL-2.0
/*
 * What else the code around a sample does. The first access to a line takes the
 * miss and so the samples, and only the code shows those that follow it.
 */
#include "mem/resolve/names/locks.h"
#include "mem/resolve/names/names.h"
#include "mem/resolve/names/pointers.h"
#include "mem/resolve/names/state.h"

/* Returns the access of @spot, and in @function all that the function around it does. */
static const struct pointer_access *access_of(struct mem_names *names, const struct mem_spot *spot,
					      struct pointer_function *function)
{
	struct code *code = NULL;
	u64 addr;

	if (spot->exact)
		code = codes__find(&names->codes, spot->code, spot->ip, &addr);
	return code && pointers__function(code, addr, function) ? pointers__access(code, addr) :
								  NULL;
}

static bool in_one_loop(const struct pointer_function *function, u64 a, u64 b)
{
	for (u32 i = 0; i < function->nr_loops; i++) {
		if (code_range__has(&function->loops[i], a) &&
		    code_range__has(&function->loops[i], b))
			return true;
	}
	return false;
}

static bool is_same_place(const struct pointer_access *a, const struct pointer_access *b)
{
	const struct value *x = &a->pointer, *y = &b->pointer;

	if (a->run == b->run && a->place.pointer == b->place.pointer)
		return a->place.offset == b->place.offset;
	if (x->arg && x->arg == y->arg)
		return x->arg_offset == y->arg_offset;
	return (x->base != VALUE_NUMBER || !x->stride) && x->base == y->base &&
	       x->type == y->type && x->offset == y->offset && x->stride == y->stride &&
	       x->way == y->way && !x->arg && !y->arg;
}

bool mem_names__also_stores(struct mem_names *names, const struct mem_spot *spot)
{
	struct pointer_function function;
	const struct pointer_access *load = access_of(names, spot, &function);

	for (u32 i = 0; load && i < function.nr_accesses; i++) {
		const struct pointer_access *other = &function.accesses[i];

		if ((other->op & MEMSAMPLE_STORE) && is_same_place(load, other) &&
		    (other->addr >= load->addr || in_one_loop(&function, load->addr, other->addr)))
			return true;
	}
	return false;
}

static bool is_near(const struct pointer_access *access, u64 run, struct place place)
{
	return run == access->run && place.pointer == access->place.pointer &&
	       (u64)place.offset - access->place.offset + MEM_NEARBY < 2 * MEM_NEARBY;
}

int mem_names__nearby(struct mem_names *names, const struct mem_spot *spot,
		      struct mem_nearby *nearby, int max)
{
	struct pointer_function function;
	const struct pointer_access *access = access_of(names, spot, &function);
	int nr = 0;

	for (u32 i = 0; access && i < function.nr_accesses && nr < max; i++) {
		const struct pointer_access *other = &function.accesses[i];

		if (other != access && is_near(access, other->run, other->place))
			nearby[nr++] = (struct mem_nearby){
				.delta	= other->place.offset - access->place.offset,
				.size	= other->size,
				.store	= other->op & MEMSAMPLE_STORE,
				.atomic	= other->op & MEMSAMPLE_LOCK,
			};
	}
	for (u32 i = 0; access && i < function.nr_calls && nr < max; i++) {
		const struct pointer_call *call = &function.calls[i];
		u32 size = is_near(access, call->run, call->first_arg) ?
			   locks__taken_by(function.code, call->target) : 0;

		if (size)
			nearby[nr++] = (struct mem_nearby){
				call->first_arg.offset - access->place.offset, size, true, true
			};
	}
	return nr;
}
