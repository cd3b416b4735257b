// SPDX-License-Identifier: GPL-2.0
/* Says in one sentence what to move apart. */
#include <string.h>
#include <linux/kernel.h>
#include "mem/report/share/row.h"

/* Two fields of one thread don't harm each other. */
static bool harms(const struct share_field *written, const struct share_field *victim)
{
	if (written == victim || !written->writer || !victim->is_victim)
		return false;
	return written->nr_writers > 1 || victim->nr_writers + victim->nr_readers > 1 ||
	       written->writer->thread->task != share_field__main_use(victim)->thread->task;
}

/* Finds the victim that suffers most, and the field that harms it most. */
static bool find_culprits(const struct share_row *row, const struct share_field **written,
			  const struct share_field **victim)
{
	const struct share_field *past = row->fields + row->nr_fields;

	*victim = NULL;
	for (const struct share_field *v = row->fields; v < past; v++) {
		const struct share_field *worst = NULL;

		if (!v->is_victim || (*victim && v->counts.cost <= (*victim)->counts.cost))
			continue;
		for (const struct share_field *w = row->fields; w < past; w++) {
			if (harms(w, v) && (!worst || w->counts.cost > worst->counts.cost))
				worst = w;
		}
		if (worst) {
			*written = worst;
			*victim = v;
		}
	}
	return *victim;
}

static const char *describe(const struct share_row *row, const struct share_field *field,
			    char text[MEM_NAME_SIZE])
{
	const struct share_use *use = share_field__main_use(field);
	const char *function;

	if (field->name.text[0])
		return field->name.text;

	function = mem_names__line(row->share->names, &use->spot).function;
	if (field->name.is_lock)
		snprintf(text, MEM_NAME_SIZE, "the lock at +0x%x", field->offset);
	else if (function)
		snprintf(text, MEM_NAME_SIZE, "+0x%x of %s", field->offset, function);
	else
		snprintf(text, MEM_NAME_SIZE, "+0x%x", field->offset);
	return text;
}

/* The type of which @a and @b are in two instances, as in an array; or NULL. */
static const char *common_type(const struct share_field *a, const struct share_field *b)
{
	const struct mem_name *x = &a->name, *y = &b->name;
	/* Two processes have the line at two addresses. */
	u64 shift = share_use__line(b->uses) - share_use__line(a->uses);

	if (x->element && y->element && x->element_start + shift != y->element_start &&
	    !strcmp(x->element, y->element))
		return x->element;
	if (x->type && y->type && x->type_start + shift != y->type_start &&
	    !strcmp(x->type, y->type))
		return x->type;
	return NULL;
}

/* A member's name is enough where it differs from the other's. */
static const char *brief(const struct mem_name *name, const struct mem_name *other,
			 const char *full)
{
	return name->member[0] && other->member[0] && strcmp(name->member, other->member) ?
	       name->member : full;
}

const char *share_row__advice(const struct share_row *row, char advice[SHARE_NAME_SIZE])
{
	const struct mem_heap_object *block_a, *block_b;
	char buffer_a[MEM_NAME_SIZE], buffer_b[MEM_NAME_SIZE];
	unsigned int size = row->share->line_size;
	const struct share_field *written = NULL, *victim, *a, *b;
	const char *name_a, *name_b;

	if (row->line->doubt || !share_verdict__has_false(row->line->verdict))
		return NULL;
	if (!find_culprits(row, &written, &victim)) {
		scnprintf(advice, SHARE_NAME_SIZE, "give each thread's data %u bytes of its own",
			  size);
		return advice;
	}

	a = min(written, victim);
	b = max(written, victim);
	name_a = brief(&a->name, &b->name, describe(row, a, buffer_a));
	name_b = brief(&b->name, &a->name, describe(row, b, buffer_b));
	block_a = share_field__main_use(a)->spot.heap;
	block_b = share_field__main_use(b)->spot.heap;

	if (block_a && block_b && block_a->origin != block_b->origin) {
		const struct heap_site *site_a = share_row__origin(row, block_a)->site;
		const struct heap_site *site_b = share_row__origin(row, block_b)->site;

		scnprintf(advice, SHARE_NAME_SIZE,
			  "align and pad the blocks from %s%s%s to %u bytes",
			  site_a->srcline ?: site_a->name, site_a == site_b ? "" : " and ",
			  site_a == site_b ? "" : site_b->srcline ?: site_b->name, size);
	} else if (common_type(a, b) && !strcmp(name_a, name_b)) {
		scnprintf(advice, SHARE_NAME_SIZE, "align each %s to %u bytes", common_type(a, b),
			  size);
	} else if (common_type(a, b)) {
		scnprintf(advice, SHARE_NAME_SIZE, "align each %s to %u bytes, to part %s from %s",
			  common_type(a, b), size, name_a, name_b);
	} else {
		scnprintf(advice, SHARE_NAME_SIZE, "align %s to %u bytes, to part it from %s",
			  name_b, size, name_a);
	}
	return advice;
}
