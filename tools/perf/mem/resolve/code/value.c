// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include "mem/resolve/code/value.h"

/* No structure is this large, and products of less can't overflow. */
#define MAX_FACTOR	0x80000000LL

static s64 sum(s64 a, s64 b)
{
	return (u64)a + (u64)b;
}

static bool is_small(s64 number)
{
	return number > -MAX_FACTOR && number < MAX_FACTOR;
}

static s64 gcd(s64 a, s64 b)
{
	if (!is_small(a) || !is_small(b))
		return 1;
	return b ? gcd(b, a % b) : llabs(a);
}

struct value value__add(struct value a, struct value b)
{
	if (b.base != VALUE_NUMBER && a.base != VALUE_NUMBER)
		return VALUE_UNKNOWN;
	if (b.base != VALUE_NUMBER || (value__is_constant(&a) && !value__is_constant(&b)))
		return value__add(b, a);

	a.offset = sum(a.offset, b.offset);
	a.arg_offset = sum(a.arg_offset, b.offset);
	if (!b.stride)
		return a;

	a.arg = 0;
	if (a.number && a.number == b.number) {
		a.stride = sum(a.stride, b.stride);
	} else {
		a.stride = gcd(a.stride, b.stride);
		a.number = 0;
	}
	return a;
}

struct value value__times(struct value value, s64 times)
{
	if (times == 1)
		return value;
	if (value.base != VALUE_NUMBER || !is_small(times))
		return VALUE_UNKNOWN;
	if (!is_small(value.offset) || !is_small(value.stride))
		value = VALUE_UNKNOWN;

	return (struct value){
		.offset = value.offset * times,
		.stride = value.stride * times,
		.number = value.number,
	};
}

/* A pointer may walk over an array, but one to either of two members names neither. */
static bool may_differ(const struct value *value, s64 by, s64 stride, bool loop)
{
	return !by || loop || value->base == VALUE_NUMBER || (stride && by % stride == 0) ||
	       (value->type_size && by % (s64)value->type_size == 0);
}

bool value__merge(struct value *value, const struct value *other, bool loop)
{
	s64 by = (u64)other->offset - value->offset, stride = gcd(value->stride, other->stride);
	struct value old = *value;

	if (value->base == other->base && value->type == other->type &&
	    may_differ(value, by, stride, loop))
		value->stride = gcd(stride, by);
	else
		*value = VALUE_UNKNOWN;

	value->way = value->way == other->way ? value->way : NULL;
	value->number = 0;
	value->arg = old.arg == other->arg && old.arg_offset == other->arg_offset ? old.arg : 0;
	value->arg_offset = old.arg_offset;
	return value->base != old.base || value->stride != old.stride || value->arg != old.arg ||
	       value->way != old.way;
}
