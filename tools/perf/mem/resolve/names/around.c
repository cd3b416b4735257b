// SPDX-License-Identifier: GPL-2.0
/*
 * What else the code around a sample does. The first access to a line takes the
 * miss and so the samples, and only the code shows those that follow it.
 */
#include "mem/resolve/names/locks.h"
#include "mem/resolve/names/names.h"
#include "mem/resolve/names/pointers.h"
#include "mem/resolve/names/state.h"

#define MAX_AHEAD	64

/* Returns the access of @spot, and in @function all that the function around it does. */
static struct pointer_access *access_of(struct mem_names *names, const struct mem_spot *spot,
					struct pointer_function *function)
{
	struct code *code = NULL;
	u64 addr;

	if (spot->exact)
		code = codes__find(&names->codes, spot->code, spot->ip, &addr);
	return code && pointers__function(code, addr, function) ? pointers__access(code, addr) :
								  NULL;
}

static bool is_among(const struct code_range *ranges, int nr, u64 addr)
{
	while (nr--) {
		if (code_range__has(&ranges[nr], addr))
			return true;
	}
	return false;
}

/* Lists the stretches of code that may run after @from, as far as @max allows. Returns how many. */
static int list_ahead(const struct pointer_function *function, u64 from, struct code_range *ahead,
		      int max)
{
	const struct pointer_jump *jump, *past = function->jumps + function->nr_jumps;
	int nr = 1;

	ahead[0].start = from;
	for (int i = 0; i < nr; i++) {
		ahead[i].end = ~0ULL;
		for (jump = function->jumps; jump < past; jump++) {
			if (jump->is_always && code_range__has(&ahead[i], jump->addr))
				ahead[i].end = jump->addr + 1;
		}

		for (jump = function->jumps; jump < past && nr < max; jump++) {
			if (jump->target && code_range__has(&ahead[i], jump->addr) &&
			    !is_among(ahead, nr, jump->target))
				ahead[nr++] = (struct code_range){ jump->target, jump->target + 1 };
		}
	}
	return nr;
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
	struct pointer_access *load = access_of(names, spot, &function);
	struct code_range ahead[MAX_AHEAD];
	int nr;

	if (!load || load->knows_stores)
		return load && load->also_stores;

	/* One function may have both ends of a queue in it, of which each thread runs one. */
	nr = list_ahead(&function, load->addr, ahead, MAX_AHEAD);
	for (u32 i = 0; i < function.nr_accesses; i++) {
		const struct pointer_access *other = &function.accesses[i];

		load->also_stores |= (other->op & MEMSAMPLE_STORE) && is_same_place(load, other) &&
				     is_among(ahead, nr, other->addr);
	}
	load->knows_stores = true;
	return load->also_stores;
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
