// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include "mem/resolve/types/trail.h"

/* How well an access suits a member, where several overlap. */
enum fit {
	FIT_NONE,	/* it is in padding, or outside */
	FIT_BYTES,	/* in an array of bytes, which may only be there to pad */
	FIT_INSIDE,
	FIT_EXACT,
};

static bool is_inside(const struct mem_member *member, u64 offset)
{
	return offset >= member->offset &&
	       (offset - member->offset < member->size || member->type->is_open);
}

static enum fit fit_of(const struct mem_type *type, u64 offset, u32 size)
{
	enum fit best = FIT_NONE;

	if (type->kind == MEM_TYPE_ARRAY)
		return type->element->size == 1 && size != 1 ? FIT_BYTES :
		       fit_of(type->element, offset % type->element->size, size);
	if (type->kind != MEM_TYPE_STRUCT)
		return !offset && size == type->size ? FIT_EXACT : FIT_INSIDE;
	/* An empty base class has a size of 1, and takes no room. */
	if (!type->nr_members)
		return type->size > 1 ? FIT_INSIDE : FIT_NONE;

	for (size_t i = 0; i < type->nr_members; i++) {
		const struct mem_member *member = &type->members[i];

		if (is_inside(member, offset)) {
			enum fit fit = fit_of(member->type, offset - member->offset, size);

			best = fit > best ? fit : best;
		}
	}
	return best;
}

/* NULL for padding, and where the members of a union or bit fields suit equally. */
static const struct mem_member *member_at(const struct mem_type *type, u64 offset, u32 size)
{
	const struct mem_member *found = NULL;
	enum fit best = FIT_NONE;

	for (size_t i = 0; i < type->nr_members; i++) {
		const struct mem_member *member = &type->members[i];
		enum fit fit;

		if (!is_inside(member, offset))
			continue;
		fit = fit_of(member->type, offset - member->offset, size);
		if (fit >= best)
			found = fit > best ? member : NULL;
		best = fit > best ? fit : best;
	}
	return found;
}

/* Uses up @stride if it is this array that it walks over. */
static bool enter_array(struct mem_hop *next, const struct mem_hop *array, s64 *stride, u32 size)
{
	const struct mem_type *element = array->type->element;

	*next = (struct mem_hop){
		.type		= element,
		.is_element	= true,
		.index		= *stride ? MEM_ANY_INDEX : (s64)(array->offset / element->size),
		.offset		= array->offset % element->size,
		.size		= element->size,
	};
	if (!*stride || *stride % element->size)
		return true;

	/* Any sum at all looks like an index into bytes. */
	if (*stride == 1 && size > 1)
		return false;
	*stride = 0;
	/* The compiler folds the 1 of next[i - 1] into the offset, which ends up late in here. */
	return array->type->is_open || array->offset - next->offset <= (array->size - 1) / 2;
}

/* A union or a library's object has a name for what can't be told apart; a structure has not. */
static bool may_end_here(const struct trail *trail)
{
	const struct mem_type *type = trail->hops[trail->nr - 1].type;

	for (int i = 0; i < trail->nr; i++) {
		if (trail->hops[i].type->is_whole)
			return true;
	}
	return !type->nr_members || type->is_union;
}

/* Whether a pointer to a @type is used as one to an array of them. */
static bool is_one_of_many(const struct mem_type *type, s64 offset, u64 stride, u32 size)
{
	if ((s64)type->size <= 0 || type->is_open || stride % type->size)
		return false;
	if ((u64)offset < type->size)
		return stride;
	/* What lies past a structure may be its payload, unless it is only a step away. */
	if (type->kind == MEM_TYPE_STRUCT || type->kind == MEM_TYPE_ARRAY)
		return stride && (u64)offset + type->size < 3 * type->size;
	return type->size == 1 || (size == type->size && offset % size == 0);
}

static bool in_bit_field(const struct mem_hop *hop)
{
	for (size_t i = 0; i < hop->type->nr_members; i++) {
		if (hop->type->members[i].bits && is_inside(&hop->type->members[i], hop->offset))
			return true;
	}
	return false;
}

static bool descend(struct trail *trail, const struct mem_type *type, s64 offset, s64 stride,
		    u32 size)
{
	struct mem_hop *hop = trail->hops;

	*hop = (struct mem_hop){ .type = type, .offset = offset, .size = type->size };
	trail->nr = 1;
	stride = llabs(stride);
	if (is_one_of_many(type, offset, stride, size)) {
		hop->is_element = true;
		hop->index = MEM_ANY_INDEX;
		hop->offset = (offset % (s64)type->size + type->size) % type->size;
		stride = 0;
	} else if (offset < 0 || (hop->offset >= type->size && !type->is_open)) {
		return false;
	}

	for (; trail->nr < MEM_MAX_HOPS; trail->nr++, hop++) {
		const struct mem_member *member;

		if (hop->type->kind == MEM_TYPE_ARRAY) {
			if (!enter_array(hop + 1, hop, &stride, size))
				return false;
			continue;
		}
		member = member_at(hop->type, hop->offset, size);
		if (!member)
			break;
		hop[1] = (struct mem_hop){
			.type	= member->type,
			.member	= member,
			.offset	= hop->offset - member->offset,
			.size	= member->size,
		};
	}
	trail->is_vague = in_bit_field(&trail->hops[trail->nr - 1]);
	return !stride && (trail->is_vague || may_end_here(trail));
}

static bool has_array(const struct trail *trail)
{
	for (int i = 0; i < trail->nr; i++) {
		if (trail->hops[i].type->kind == MEM_TYPE_ARRAY)
			return true;
	}
	return false;
}

bool trail__find(struct trail *trail, const struct mem_type *type, s64 offset, s64 stride, u32 size)
{
	if (descend(trail, type, offset, stride, size))
		return true;
	/* The compiler may fold the 1 of level[i - 1] into the offset, to before the array. */
	return llabs(stride) > 1 && !has_array(trail) && offset >= 0 &&
	       descend(trail, type, offset + llabs(stride), stride, size);
}

bool trail__passes(const struct trail *trail, const struct mem_type *type, u64 offset)
{
	for (int i = 0; i < trail->nr; i++) {
		if (trail->hops[i].offset == offset && type__equal(trail->hops[i].type, type))
			return true;
	}
	return false;
}

bool trail__ends_like(const struct trail *trail, const struct trail *other)
{
	int first = trail__record(other) - other->hops, skip = trail->nr - other->nr;

	if (first + skip < 0 ||
	    trail->hops[trail->nr - 1].offset != other->hops[other->nr - 1].offset)
		return false;

	for (int i = first; i < other->nr; i++) {
		const struct mem_hop *a = &trail->hops[i + skip], *b = &other->hops[i];

		if (i == first ? !type__equal(a->type, b->type) :
				 strcmp(hop__name(a) ?: "", hop__name(b) ?: ""))
			return false;
	}
	return true;
}

const struct mem_hop *trail__last(const struct trail *trail)
{
	const struct mem_hop *last = trail->hops;

	while (last < &trail->hops[trail->nr - 1] && !last->type->is_whole)
		last++;
	return last;
}

const struct mem_hop *trail__record(const struct trail *trail)
{
	const struct mem_hop *last = trail__last(trail);

	for (const struct mem_hop *hop = trail->hops; hop <= last; hop++) {
		if (hop->type->decl.is_own || hop__name(hop))
			return hop__name(hop) ? hop - 1 : hop;
	}
	return NULL;
}

const struct mem_type *trail__target(const struct trail *trail, struct types *types)
{
	const struct mem_hop *last = &trail->hops[trail->nr - 1];

	/* Where Go needs no table for an interface, it keeps the object in that place. */
	if (last->type->kind != MEM_TYPE_POINTER || last->offset ||
	    !strcmp(last->type->name, "*runtime.itab"))
		return NULL;

	/* Rust's Vec<T> keeps a pointer to bytes. */
	for (const struct mem_hop *hop = last; hop >= trail->hops; hop--) {
		if (hop->type->kind == MEM_TYPE_STRUCT && hop->type->element)
			return hop->type->element;
	}
	return types__target(types, last->type);
}
