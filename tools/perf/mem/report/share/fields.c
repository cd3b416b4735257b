// SPDX-License-Identifier: GPL-2.0
/* Sums a line's uses up by member: who writes it, and who only reads. */
#include <string.h>
#include <linux/kernel.h>
#include "mem/report/share/row.h"

enum { READS = 1, WRITES };

void share_row__name(const struct share_row *row, const struct share_use *use,
		     struct mem_name *name)
{
	const struct share *share = row->share;
	struct mem_extent extent = mem_names__extent(share->names, &use->spot);

	if (!use->spot.vaddr || !share->names_members ||
	    !mem_names__find(share->names, &use->spot, name)) {
		*name = (struct mem_name){ .start = use->spot.vaddr, .size = extent.size };
		name->is_lock = extent.in_lock;
		if (extent.in_lock && extent.lock_size) {
			name->start -= extent.lock_offset;
			name->size = extent.lock_size;
		}
	}
	if (!name->text[0]) {
		struct share_use at_start = *use;

		at_start.spot.vaddr = name->is_lock ? name->start : use->spot.vaddr;
		if (share_row__symbol_of(row, &at_start, name->text, sizeof(name->text)))
			scnprintf(name->key, strcspn(name->text, "+") + 1, "%s", name->text);
	}
}

static void count_threads(struct share_row *row, struct share_field *field)
{
	const struct share_use *use, *past = field->uses + field->nr_uses;

	for (use = field->uses; use < past; use++)
		row->roles[use->thread->task] |= use->writes ? WRITES : READS;

	for (use = field->uses; use < past; use++) {
		bool writes = row->roles[use->thread->task] & WRITES;
		const struct share_use **top = writes ? &field->writer : &field->reader;

		if (writes && !use->writes)
			continue;
		if (!*top || use->counts.cost > (*top)->counts.cost)
			*top = use;
	}

	for (use = field->uses; use < past; use++) {
		field->nr_writers += row->roles[use->thread->task] >= WRITES;
		field->nr_readers += row->roles[use->thread->task] == READS;
		row->roles[use->thread->task] = 0;
	}
}

/* The uses come by offset, so those of a member follow one another. */
static bool is_part_of(const struct share_field *field, const struct share_use *use,
		       const struct mem_name *name)
{
	if (use->offset == field->uses[field->nr_uses - 1].offset)
		return true;
	if (use->offset >= field->offset + field->size)
		return false;
	return field->name.is_lock || field->name.whole ||
	       (name->text[0] && !name->element && !strcmp(name->text, field->name.text));
}

static void name_field(struct share_field *field, const struct share_use *use,
		       const struct mem_name *name, const struct share *share)
{
	s64 start = name->start - share_use__line(use), size = name->size;
	s64 end = min_t(s64, start + size, share->line_size);
	u64 shift = share_use__line(field->uses) - share_use__line(use);

	field->name = *name;
	field->name.start += shift;
	field->offset = use->offset;
	if ((name->whole || name->is_lock) && start < use->offset)
		field->offset = max_t(s64, start, 0);
	field->size = max_t(s64, end - field->offset, 0);
}

void share_row__load_fields(struct share_row *row)
{
	struct share_field *field = NULL;

	row->nr_fields = 0;
	for (const struct share_use *use = row->uses; use < row->uses + row->nr_uses; use++) {
		struct mem_name name;

		share_row__name(row, use, &name);
		if (!field || !is_part_of(field, use, &name)) {
			field = &row->fields[row->nr_fields++];
			*field = (struct share_field){ .uses = use };
			name_field(field, use, &name, row->share);
		} else if (name.member[0] && !field->name.member[0] && !field->name.is_lock) {
			/* Not every instruction tells what it accesses. */
			name_field(field, use, &name, row->share);
		}
		field->nr_uses++;
		field->is_victim |= use->is_victim;
		mem_counts__merge(&field->counts, &use->counts);
	}

	for (size_t i = 0; i < row->nr_fields; i++)
		count_threads(row, &row->fields[i]);
}
