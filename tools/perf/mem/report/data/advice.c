// SPDX-License-Identifier: GPL-2.0
/* Picks the change of layout that saves enough cache lines, and puts it in words. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>
#include "mem/output/text.h"
#include "mem/report/data/layout.h"

/* A change must leave at most this share of the lines that are fetched. */
#define WORTHWHILE	0.8
/* The second line of a straddling element comes along cheaply, so many must straddle. */
#define WORTH_ALIGNING	0.72
#define MAX_COLD_SHARE	0.15

struct choice {
	const struct layout_evidence *evidence;
	struct layout_plan old, new;
	bool reorders, splits;
	u32 align;			/* 0 if elements may start where they do */
	double before, after;		/* lines for one element */
};

const char *layout_kind__name(enum layout_kind kind)
{
	static const char * const names[] = {
		[LAYOUT_REORDER] = "reorder", [LAYOUT_SPLIT] = "split", [LAYOUT_ALIGN] = "align",
	};

	return names[kind];
}

static const struct layout_plan *plan_of(const struct choice *choice)
{
	return choice->reorders || choice->splits ? &choice->new : &choice->old;
}

static bool is_open_ended(const struct layout_evidence *evidence)
{
	return evidence->fields[evidence->nr_fields - 1].is_last;
}

/*
 * A scan fetches the rest of a straddled line for the next element anyway. And
 * elements are never padded: the room in the cache costs what the line saves.
 */
static void try_aligning(struct choice *choice)
{
	const struct layout_evidence *evidence = choice->evidence;
	const struct layout_plan *plan = plan_of(choice);
	u32 align = min_t(u32, roundup_pow_of_two(plan->size), LAYOUT_LINE);
	double lines = layout_plan__lines(plan, evidence, align);

	if (evidence->is_scanned || is_open_ended(evidence) || plan->size % align ||
	    lines > choice->after * WORTH_ALIGNING)
		return;
	choice->align = align;
	choice->after = lines;
}

static void try_reordering(struct choice *choice)
{
	const struct layout_evidence *evidence = choice->evidence;
	struct choice moved = *choice;

	/* The prefetcher gives a scan all of a small element, in whatever order. */
	if (choice->new.nr_hot < 2 || (evidence->is_scanned && evidence->size <= 2 * LAYOUT_LINE))
		return;

	moved.reorders = true;
	moved.align = 0;
	moved.after = layout_plan__lines(&choice->new, evidence, 0);
	/* A new order is the smaller change, as it leaves the allocations alone. */
	if (moved.after <= choice->before * WORTHWHILE && moved.after <= choice->after)
		*choice = moved;
	try_aligning(&moved);
	if (moved.after <= choice->after * WORTHWHILE)
		*choice = moved;
}

/* Small elements share lines, which threads that write them must not. */
static bool may_shrink(const struct choice *choice)
{
	const struct layout_evidence *evidence = choice->evidence;

	for (u32 i = 0; i < evidence->nr_fields; i++) {
		const struct layout_field *field = &choice->new.fields[i];

		if (field->is_apart || (evidence->is_concurrent && field->is_written &&
					i < choice->new.first_hot + choice->new.nr_hot))
			return false;
	}
	return !is_open_ended(evidence);
}

/* The share of the time in loops that would have to follow a pointer, or use two arrays. */
static double needs_cold_part(const struct choice *choice)
{
	const struct layout_evidence *evidence = choice->evidence;
	double share = 0;
	u32 loops = 0;

	for (u32 i = choice->new.first_hot + choice->new.nr_hot; i < evidence->nr_fields; i++)
		loops |= choice->new.fields[i].loops;
	for (u32 i = 0; i < evidence->nr_loops; i++)
		share += loops & BIT(i) ? evidence->loops[i] : 0;
	return share;
}

/* A scan gains from each byte less. Other loops gain only through the TLB and the cache's size. */
static void try_splitting(struct choice *choice)
{
	const struct layout_evidence *evidence = choice->evidence;
	u32 least_size = evidence->is_scanned ? LAYOUT_LINE : 2 * LAYOUT_LINE;
	u32 times = evidence->is_scanned ? 2 : 4;

	if (!choice->new.nr_hot || evidence->size < least_size ||
	    choice->new.hot_bytes * times > evidence->size || !may_shrink(choice) ||
	    needs_cold_part(choice) > MAX_COLD_SHARE)
		return;

	choice->splits = true;
	if (evidence->is_scanned) {
		choice->reorders = false;
		choice->before = fmin(choice->before, (double)evidence->size / LAYOUT_LINE);
		choice->after = (double)choice->new.hot_bytes / LAYOUT_LINE;
	}
}

static void print_hot(const struct layout_plan *plan, FILE *out)
{
	for (u32 i = 0; i < plan->nr_hot; i++)
		fprintf(out, "%s%s", i ? ", " : "", plan->fields[plan->first_hot + i].name);
}

static void print_apart(const struct choice *choice, FILE *out)
{
	const struct layout_field *field = choice->new.fields, *previous = NULL;

	for (u32 i = 0; i < choice->evidence->nr_fields; i++, field++) {
		if (!field->is_apart)
			continue;
		if (!previous)
			fputs(" So that threads stay apart, keep a line for ", out);
		else if (previous->place / LAYOUT_LINE != field->place / LAYOUT_LINE)
			fputs(", and another for ", out);
		else
			fputs(" and ", out);
		fputs(field->name, out);
		previous = field;
	}
	if (previous)
		fputc('.', out);
}

static void print_alignment(enum mem_language language, u32 align, FILE *out)
{
	/* Go's allocator aligns what has such a size. */
	if (language == MEM_LANGUAGE_GO) {
		fputs(" Allocate it by itself or in a slice, with nothing before it.", out);
		return;
	}

	fprintf(out, " Align it to %u bytes: ", align);
	if (language == MEM_LANGUAGE_RUST)
		fprintf(out, "#[repr(align(%u))].", align);
	else if (language == MEM_LANGUAGE_CXX)
		fprintf(out, "alignas(%u). On the heap, allocate many at once.", align);
	else
		fprintf(out, "_Alignas(%u) on its first member, and %s.", align,
			"on the heap take many from one aligned_alloc()");
}

static void print_advice(const struct choice *choice, FILE *out)
{
	const struct layout_evidence *evidence = choice->evidence;

	fputs(evidence->type, out);
	if (evidence->decl.file)
		fprintf(out, " (%s:%u)", basename(evidence->decl.file), evidence->decl.line);

	if (choice->reorders) {
		fprintf(out, ": members that are used together take %.1f cache lines,",
			choice->before);
		fprintf(out, " and could take %.1f.", choice->after);
		fputs(" Put them first, in this order: ", out);
		print_hot(&choice->new, out);
		if (evidence->decl.language == MEM_LANGUAGE_RUST)
			fputs(", under #[repr(C)]", out);
		fputc('.', out);
		print_apart(choice, out);
	} else if (choice->splits) {
		fprintf(out, ": only %u of its %u bytes are hot. Keep these, in this order: ",
			choice->new.hot_bytes, evidence->size);
		print_hot(&choice->new, out);
		fputs(". Split the cold members off into a struct that is allocated apart.", out);
	} else {
		fprintf(out, ": elements of %u bytes straddle cache lines,", evidence->size);
		fprintf(out, " and a use fetches %.1f where %.1f would do.", choice->before,
			choice->after);
	}

	if (choice->align && (choice->reorders || !choice->splits))
		print_alignment(evidence->decl.language, choice->align, out);
	if (choice->reorders && choice->splits)
		fprintf(out, " They are only %u of its %u bytes, so a split may gain more.",
			choice->new.hot_bytes, evidence->size);
}

static int write_advice(struct layout_advice *advice, const struct choice *choice)
{
	u32 nr = choice->evidence->nr_fields;

	*advice = (struct layout_advice){
		.text		= mem_text__capture(out, print_advice(choice, out)),
		.kind		= choice->reorders ? LAYOUT_REORDER :
				  choice->splits ? LAYOUT_SPLIT : LAYOUT_ALIGN,
		.order		= memdup(plan_of(choice)->fields, nr * sizeof(*advice->order)),
		.nr_fields	= nr,
		.lines_before	= choice->before,
		.lines_after	= choice->after,
	};
	return advice->order && advice->text ? 0 : -ENOMEM;
}

int layout_advice__make(struct layout_advice *advice, const struct layout_evidence *evidence)
{
	struct choice choice = { evidence, .old = { evidence->fields, evidence->size } };
	int err = layout_plan__hot_first(&choice.new, evidence);

	if (!err) {
		choice.before = layout_plan__lines(&choice.old, evidence, 0);
		choice.after = choice.before;
	}
	if (choice.before) {
		try_aligning(&choice);
		try_reordering(&choice);
		try_splitting(&choice);
	}
	if (choice.reorders || choice.splits || choice.align)
		err = write_advice(advice, &choice);

	free(choice.new.fields);
	return err;
}
