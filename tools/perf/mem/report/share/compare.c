// SPDX-License-Identifier: GPL-2.0
/* Matches the findings of two recordings by name, since no address holds from run to run. */
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/columns.h"
#include "mem/report/share/print.h"

#define TOP_CHANGES	20

static const char *field_key(const struct share_row *row, const struct share_field *field)
{
	const struct mem_spot *spot = &share_field__main_use(field)->spot;

	if (field->name.key[0])
		return field->name.key;
	return mem_names__line(row->share->names, spot).function ?: "";
}

/* By name rather than by cost, which may be equal but for chance. Rare writes don't count. */
static const struct share_field *main_field(const struct share_row *row)
{
	const struct share_field *f, *past = row->fields + row->nr_fields, *first = NULL;
	double most = 0;

	for (f = row->fields; f < past; f++)
		most = f->writer ? max(most, f->counts.cost) : most;
	for (f = row->fields; f < past; f++) {
		if (f->writer && f->counts.cost >= most / 8 &&
		    (!first || strcmp(field_key(row, f), field_key(row, first)) < 0))
			first = f;
	}
	return first ?: row->fields;
}

/* What the line of @row is about, in words that hold from one run to the next. */
static struct mem_change name_change(const struct share_row *row)
{
	const struct share_field *field = main_field(row);
	const struct mem_spot *spot = &share_field__main_use(field)->spot;
	const char *member = field_key(row, field), *owner, *loose;
	u64 offset;

	if (spot->heap) {
		const struct heap_site *site = share_row__origin(row, spot->heap)->site;

		owner = site->name;
		loose = site->function ?: owner;
	} else {
		loose = mem_symbols__variable(&row->share->reader->symbols, spot->mapping,
					      spot->vaddr, &offset);
		owner = loose ?: mem_mapping__label(row->mapping);
	}

	/* A mapping may hold anything, so its name alone is no match. */
	return (struct mem_change){
		.name		= owner,
		.part		= *member ? member : NULL,
		.aliases	= { mem_change__hash(loose ?: owner, member),
				    loose ? mem_change__hash(owner, NULL) : 0 },
	};
}

int share_comparison__add(struct share_comparison *comparison, struct share_row *row,
			  enum mem_side side)
{
	const struct share *share = row->share;
	int err = 0;

	comparison->is_timed[side] = share->is_timed;
	comparison->false_percent[side] = share__time_percent(share, share->false_cost);

	for (size_t i = 0; i < share__nr_proven_findings(share) && !err; i++) {
		const struct share_finding *finding = &share->findings[i];
		struct mem_change change;

		if (!share_verdict__is_contended(finding->verdict))
			break;

		share_row__load(row, &share->lines[finding->line]);
		share_row__load_fields(row);
		change = name_change(row);
		change.marks[side].samples = finding->nr_lines;
		change.cost[side] = share__cost_percent(share, finding->cost);
		change.verdict[side] = share_verdict__name(finding->verdict);
		err = mem_changes__add(&comparison->changes, &change);
	}
	return err;
}

static bool is_timed(const struct share_comparison *comparison)
{
	return comparison->is_timed[MEM_BEFORE] && comparison->is_timed[MEM_AFTER];
}

static struct mem_cell full_name(const struct mem_change *change, char text[SHARE_NAME_SIZE])
{
	if (!change->part || !strcmp(change->part, change->name))
		return mem_text(change->name);
	scnprintf(text, SHARE_NAME_SIZE, "%s in %s", change->part, change->name);
	return mem_text(text);
}

static void change_columns(struct mem_row *row, void *priv, const void *entry)
{
	const struct share_comparison *comparison = priv;
	const struct mem_change *change = entry;
	char name[SHARE_NAME_SIZE];

	MEM_COLUMN(row, "change", mem_text(mem_change_kind__name(change->kind)), "Change", -8);
	MEM_COLUMN(row, "object", mem_text(change->name));
	MEM_COLUMN(row, "member", mem_text(change->part));
	for (int side = 0; side < MEM_SIDES; side++) {
		mem_row__open(row, side ? "now" : "before", side ? "" : "_before",
			      change->marks[side].samples);
		MEM_COLUMN(row, "verdict", mem_text(change->verdict[side]), side ? "Now" : "Before",
			   -6);
		if (row->json) {
			MEM_COLUMN(row, "lines", mem_uint(change->marks[side].samples));
			MEM_COLUMN(row, "time_percent", mem_if(comparison->is_timed[side],
							       mem_real(change->cost[side])));
		}
		MEM_COLUMN(row, "cost_percent", mem_real(change->cost[side]),
			   is_timed(comparison) ? "Time" : "Cost", 6, .decimals = 1, .unit = "%");
		mem_row__close(row);
	}
	MEM_COLUMN(row, NULL, full_name(change, name), "Object");
}

struct mem_table share_comparison__table(const struct share_comparison *comparison)
{
	return (struct mem_table){
		.title		= "Contention, compared with the baseline",
		.columns	= change_columns,
		MEM_ENTRIES(comparison->changes.entries, comparison->changes.nr),
		.top		= TOP_CHANGES,
		.priv		= (void *)comparison,
	};
}

void share_comparison__print_head(const struct share_comparison *comparison, FILE *out)
{
	const size_t *counts = comparison->changes.nr_of_kind;

	fprintf(out, "# Since the baseline: %zu gone, %zu new, %zu changed, %zu the same.\n",
		counts[MEM_CHANGE_GONE], counts[MEM_CHANGE_NEW], counts[MEM_CHANGE_CHANGED],
		counts[MEM_CHANGE_SAME]);
	if (is_timed(comparison))
		fprintf(out, "# False sharing went from %.1f%% of the time to %.1f%%.\n",
			comparison->false_percent[MEM_BEFORE],
			comparison->false_percent[MEM_AFTER]);
	else if (comparison->is_timed[MEM_BEFORE] != comparison->is_timed[MEM_AFTER])
		fprintf(out, "# Only one recording measures time, so their costs don't compare.\n");
}

void share_comparison__json(const struct share_comparison *comparison, struct mem_json *json)
{
	struct mem_table table = share_comparison__table(comparison);

	mem_json__object(json, "baseline");
	mem_json__text(json, "file", comparison->baseline);
	mem_json__real(json, "false_percent", comparison->false_percent[MEM_BEFORE]);
	mem_table__json(&table, json, "changes");
	mem_json__end(json);
}
