// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include "mem/resolve/names/trail.h"

/* How well an access suits a member, where several overlap. */
enum fit {
	FIT_NONE,	/* it is in padding, or outside */
	FIT_BYTES,	/* in an array of bytes, which may only be there to pad */
	FIT_INSIDE,
	FIT_EXACT,
};

static bool is_inside(const struct type_member *member, u64 offset)
{
	return offset >= member->offset &&
	       (offset - member->offset < member->size || member->type->is_open);
}

static enum fit fit_of(const struct type *type, u64 offset, u32 size)
{
	enum fit best = FIT_NONE;

	if (type->kind == TYPE_ARRAY)
		return type->element->size == 1 && size != 1 ? FIT_BYTES :
		       fit_of(type->element, offset % type->element->size, size);
	if (type->kind != TYPE_STRUCT)
		return !offset && size == type->size ? FIT_EXACT : FIT_INSIDE;
	/* An empty base class has a size of 1, and takes no room. */
	if (!type->nr_members)
		return type->size > 1 ? FIT_INSIDE : FIT_NONE;

	for (size_t i = 0; i < type->nr_members; i++) {
		const struct type_member *member = &type->members[i];

		if (is_inside(member, offset)) {
			enum fit fit = fit_of(member->type, offset - member->offset, size);

			best = fit > best ? fit : best;
		}
	}
	return best;
}

/* NULL for padding, and where the members of a union or bit fields suit equally. */
static const struct type_member *member_at(const struct type *type, u64 offset, u32 size)
{
	const struct type_member *found = NULL;
	enum fit best = FIT_NONE;

	for (size_t i = 0; i < type->nr_members; i++) {
		const struct type_member *member = &type->members[i];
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
static bool enter_array(struct hop *next, const struct hop *array, s64 *stride, u32 size)
{
	const struct type *element = array->type->element;

	*next = (struct hop){
		.type		= element,
		.is_element	= true,
		.index		= *stride ? ANY_INDEX : (s64)(array->offset / element->size),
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
	const struct type *type = trail->hops[trail->nr - 1].type;

	for (int i = 0; i < trail->nr; i++) {
		if (trail->hops[i].type->is_whole)
			return true;
	}
	return !type->nr_members || type->is_union;
}

bool trail__find(struct trail *trail, const struct type *type, s64 offset, s64 stride, u32 size)
{
	struct hop *hop = trail->hops;

	*hop = (struct hop){ .type = type, .offset = offset, .size = type->size };
	trail->nr = 1;
	if (offset < 0 || (hop->offset >= type->size && !type->is_open))
		return false;

	stride = llabs(stride);
	if (stride && !type->is_open && stride % type->size == 0) {
		hop->is_element = true;
		hop->index = ANY_INDEX;
		stride = 0;
	}

	for (; trail->nr < TRAIL_MAX; trail->nr++, hop++) {
		const struct type_member *member;

		if (hop->type->kind == TYPE_ARRAY) {
			if (!enter_array(hop + 1, hop, &stride, size))
				return false;
			continue;
		}
		member = member_at(hop->type, hop->offset, size);
		if (!member)
			break;
		hop[1] = (struct hop){
			.type	= member->type,
			.name	= member->name,
			.offset	= hop->offset - member->offset,
			.size	= member->size,
		};
	}
	return !stride && may_end_here(trail);
}

bool trail__passes(const struct trail *trail, const struct type *type, u64 offset)
{
	for (int i = 0; i < trail->nr; i++) {
		if (trail->hops[i].offset == offset && type__equal(trail->hops[i].type, type))
			return true;
	}
	return false;
}

bool trail__ends_like(const struct trail *trail, const struct trail *other)
{
	int first = 0, skip = trail->nr - other->nr;

	while (first < other->nr && !other->hops[first].type->is_own)
		first++;
	if (first + skip < 0 ||
	    trail->hops[trail->nr - 1].offset != other->hops[other->nr - 1].offset)
		return false;

	for (int i = first; i < other->nr; i++) {
		const struct hop *a = &trail->hops[i + skip], *b = &other->hops[i];

		if (i == first ? !type__equal(a->type, b->type) :
				 strcmp(a->name ?: "", b->name ?: ""))
			return false;
	}
	return true;
}

bool trail__is_own(const struct trail *trail)
{
	for (int i = 0; i < trail->nr && !trail->hops[i].type->is_whole; i++) {
		if (trail->hops[i].type->is_own)
			return true;
	}
	return false;
}

const struct type *trail__target(const struct trail *trail, struct types *types)
{
	const struct hop *last = &trail->hops[trail->nr - 1];
	Dwarf_Die pointer = last->type->die;

	if (last->type->kind != TYPE_POINTER || last->offset)
		return NULL;

	/* Rust's Vec<T> keeps a pointer to bytes. */
	for (const struct hop *hop = last; hop >= trail->hops; hop--) {
		if (hop->type->kind == TYPE_STRUCT && hop->type->element)
			return hop->type->element;
	}
	return types__of(types, &pointer);
}
