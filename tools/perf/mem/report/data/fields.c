// SPDX-License-Identifier: GPL-2.0
/* The parts of a struct that its author can put in another order. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "mem/report/data/layout.h"

/* A base class has its type's name, and an anonymous union or struct that of its first member. */
static const char *name_of(const struct mem_member *member)
{
	if (member->name || *member->type->name || !member->type->nr_members)
		return member->name ?: member->type->name;
	return name_of(member->type->members);
}

static bool stays_first(const struct mem_member *member)
{
	return member->name ? strstarts(member->name, "_vptr") : *member->type->name;
}

static int add_member(struct layout_evidence *evidence, const struct mem_member *member,
		      struct mem_set *texts)
{
	struct layout_field *field = &evidence->fields[evidence->nr_fields];

	/* Bit fields that lie in the same bytes move together. */
	if (evidence->nr_fields && member->bits &&
	    member->offset < field[-1].offset + field[-1].size) {
		field--;
		field->name = mem_kept__printf(texts, "%s, %s", field->name, name_of(member));
		field->size = max_t(u64, field->size,
				    member->offset + member->size - field->offset);
		return field->name ? 0 : -ENOMEM;
	}

	*field = (struct layout_field){
		.name		= name_of(member),
		.place		= member->offset,
		.offset		= member->offset,
		.size		= member->size,
		.align		= member->bits ? 1 : member->align ?: 1,
		.is_first	= stays_first(member),
		.is_last	= member->type->is_open,
	};
	/* A packed struct does not give a member the alignment of its type. */
	while (field->offset % field->align)
		field->align /= 2;
	evidence->nr_fields++;
	return 0;
}

int layout_evidence__init(struct layout_evidence *evidence, const struct mem_type *type,
			  struct mem_set *texts)
{
	int err = 0;

	*evidence = (struct layout_evidence){
		.type	= *type->name ? type->name : "the unnamed struct",
		.decl	= type->decl,
		.size	= type->size,
		.align	= type->align ?: 1,
		.fields	= calloc(type->nr_members, sizeof(*evidence->fields)),
	};
	if (!evidence->fields)
		return -ENOMEM;

	for (size_t i = 0; !err && i < type->nr_members; i++)
		err = add_member(evidence, &type->members[i], texts);
	return err;
}

struct layout_field *layout_evidence__field(const struct layout_evidence *evidence, u64 offset)
{
	for (struct layout_field *field = evidence->fields + evidence->nr_fields;
	     field-- > evidence->fields;) {
		if (offset >= field->offset &&
		    (offset - field->offset < field->size || field->is_last))
			return field;
	}
	return NULL;
}
