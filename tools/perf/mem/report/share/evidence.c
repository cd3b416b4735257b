// SPDX-License-Identifier: GPL-2.0
/* What a finding opens into: its heap blocks, its members with their uses, and the advice. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/struct-view.h"
#include "mem/report/share/advice.h"
#include "mem/report/share/print.h"

#define TOP_BLOCKS	3
#define TOP_FIELDS	6
#define TOP_USES	8
#define ID_SIZE		sizeof("-2147483648/-2147483648")

static bool knows_ops(const struct share *share)
{
	return share->has_loads || share->has_writes;
}

static const char *plural(size_t nr)
{
	return nr == 1 ? "" : "s";
}

static int format_id(const struct mem_thread *thread, char id[ID_SIZE])
{
	if (thread->tid == thread->process->pid)
		return snprintf(id, ID_SIZE, "%d", thread->tid);
	return snprintf(id, ID_SIZE, "%d/%d", thread->process->pid, thread->tid);
}

/* What the threads' names and numbers don't need is left for the functions. */
void share_table__fit_evidence(struct share_table *table, u8 in_lines)
{
	const struct share *share = table->row->share;
	struct mem_thread highest = { .process = &(struct mem_process){} };
	char id[ID_SIZE];

	table->comm_width = strlen("Command");
	for (u32 i = 0; i < share->reader->tasks.threads.nr; i++) {
		const struct mem_thread *thread = mem_reader__thread(share->reader, i);

		if (!(share->thread_in[i] & in_lines))
			continue;
		table->comm_width = max(table->comm_width, mem_view__width(thread->comm));
		if (thread->tid != thread->process->pid && thread->tid > highest.tid)
			highest = *thread;
	}
	table->id_width = max_t(int, strlen("Pid/tid"), format_id(&highest, id));

	snprintf(table->use_header, sizeof(table->use_header),
		 "  Offset %-*s %*s  Virtual        %13s  Function and source",
		 table->comm_width, "Command", table->id_width, "Pid/tid",
		 knows_ops(share) ? "Loads Stores" : "Samples");
}

static void print_code(const struct share_row *row, const struct mem_spot *spot, int room,
		       FILE *out)
{
	struct mem_line line = mem_names__line(row->share->names, spot);
	const struct mem_object *object = spot->code->object;
	int len = line.srcline ? mem_view__width(line.srcline) : 0;
	const char *slash = strrchr(object->name, '/');
	char address[SHARE_NAME_SIZE];

	if (object->kind == MEM_OBJECT_FILE)
		snprintf(address, sizeof(address), "%s+0x%" PRIx64,
			 slash ? slash + 1 : object->name,
			 mem_mapping__offset(spot->code, spot->ip));
	else
		snprintf(address, sizeof(address), "0x%" PRIx64, spot->ip);
	line.function = line.function ?: address;
	len = min(len, max(room - 1 - mem_view__width(line.function), room / 2));

	mem_view__text(out, line.function, -max(room - len - !!len, 1));
	if (len > 0) {
		fputc(' ', out);
		mem_view__text_end(out, line.srcline, -len);
	}
}

static void print_use(const struct share_table *table, const struct share_use *use, FILE *out)
{
	int column = fprintf(out, "  +0x%-3x ", use->offset);
	char id[ID_SIZE];

	format_id(use->thread, id);
	column += mem_view__text(out, use->thread->comm, table->comm_width);
	column += fprintf(out, " %*s  ", table->id_width, id);
	if (use->spot.vaddr)
		column += fprintf(out, "0x%-12" PRIx64, use->spot.vaddr);
	else
		column += fprintf(out, "%-14s", "-");
	if (knows_ops(table->row->share))
		column += fprintf(out, " %6" PRIu64 " %6" PRIu64 "  ", use->counts.loads,
				  use->counts.stores);
	else
		column += fprintf(out, " %13" PRIu64 "  ", use->counts.samples);
	print_code(table->row, &use->spot, mem_view__columns() - column, out);
	fputc('\n', out);
}

static void print_field(const struct share_row *row, const struct share_field *field, FILE *out)
{
	const char *name = !*field->name.text && field->name.is_lock ? "a lock" : field->name.text;
	const char *verb = !field->counts.loads ? "used" : field->is_victim ? "only read" : "read";
	int len = 0, column = fprintf(out, "  +0x%-3x = ", field->offset);
	const struct share *share = row->share;
	char sum[MEM_VIEW_COLUMNS];

	if (field->nr_writers)
		len += scnprintf(sum, sizeof(sum), "written by %u thread%s", field->nr_writers,
				 plural(field->nr_writers));
	if (field->nr_writers && field->nr_readers)
		len += scnprintf(sum + len, sizeof(sum) - len, ", read by %u more",
				 field->nr_readers);
	else if (field->nr_readers)
		len += scnprintf(sum, sizeof(sum), "%s by %u thread%s", verb, field->nr_readers,
				 plural(field->nr_readers));
	if (share->is_timed)
		len += scnprintf(sum + len, sizeof(sum) - len, ", %.1f%% of the time",
				 share__time_percent(share, field->counts.cost));

	mem_view__text(out, name, -max(mem_view__columns() - column - len - 2, 8));
	fprintf(out, "%s%s\n", name[0] ? ": " : "", sum);
}

/* Written fields and those that are only read have half the room each, so that neither hides. */
static bool is_chosen(const struct share_row *row, const struct share_field *field)
{
	int ahead = 0, others = 0;

	for (const struct share_field *f = row->fields; f < row->fields + row->nr_fields; f++) {
		if (!f->writer != !field->writer)
			others++;
		else
			ahead += (share_cost__compare(f->counts.cost, field->counts.cost) ?:
				  f - field) < 0;
	}
	return ahead + min(others, TOP_FIELDS / 2) < TOP_FIELDS;
}

/* The costliest use of another thread than the field's main one; a reader's if there is one. */
static const struct share_use *second_use(const struct share_field *field)
{
	const struct share_use *first = share_field__main_use(field), *second = NULL;

	if (field->writer && field->reader)
		return field->reader;

	for (const struct share_use *use = field->uses; use < field->uses + field->nr_uses; use++) {
		if (use->thread->task != first->thread->task &&
		    (!second || use->counts.cost > second->counts.cost))
			second = use;
	}
	return second;
}

static void print_fields(const struct share_table *table, bool all, FILE *out)
{
	const struct share_row *row = table->row;

	all |= row->nr_uses <= TOP_USES;
	for (const struct share_field *f = row->fields; f < row->fields + row->nr_fields; f++) {
		const struct share_use *second = second_use(f);

		if (!all && !is_chosen(row, f))
			continue;
		if (f->name.text[0] || f->name.is_lock || (!all && f->nr_uses > 1))
			print_field(row, f, out);
		for (const struct share_use *use = f->uses; use < f->uses + f->nr_uses; use++) {
			if (all || use == share_field__main_use(f) || use == second)
				print_use(table, use, out);
		}
	}
	if (!all && row->nr_fields > TOP_FIELDS)
		fprintf(out, "  and %zu more offset%s\n", row->nr_fields - TOP_FIELDS,
			plural(row->nr_fields - TOP_FIELDS));
}

static void print_block(const struct share_row *row, const struct mem_heap_object *block, FILE *out)
{
	const struct heap_origin *origin = share_row__origin(row, block);
	int room = min(mem_view__columns(), MEM_VIEW_COLUMNS), column;
	s64 offset = share_row__block_offset(row, block);

	if (offset > 0)
		column = fprintf(out, "  +0x0   = byte %" PRId64 " of", offset);
	else
		column = fprintf(out, "  +0x%-3x =", (unsigned int)-offset);
	column += fprintf(out, " a block of %" PRIu64 " byte%s from ", block->size,
			  plural(block->size));
	column += mem_view__text(out, origin->site->name, column - mem_view__columns());

	for (u32 i = 0; i < origin->nr_callers; i++) {
		column += strlen(" < ") + mem_view__width(origin->callers[i]->name);
		if (column > room)
			break;
		fputs(" < ", out);
		mem_view__text(out, origin->callers[i]->name, -room);
	}
	fputc('\n', out);
}

static void print_line(const struct share_table *table, bool all, FILE *out)
{
	struct share_row *row = table->row;
	size_t nr_blocks = all ? row->nr_blocks : min_t(size_t, row->nr_blocks, TOP_BLOCKS);

	for (size_t i = 0; i < nr_blocks; i++)
		print_block(row, row->blocks[i], out);
	if (nr_blocks < row->nr_blocks)
		fprintf(out, "  and %zu more block%s\n", row->nr_blocks - nr_blocks,
			plural(row->nr_blocks - nr_blocks));

	share_row__load_fields(row);
	print_fields(table, all, out);
	if (row->line->is_folded)
		fprintf(out, "  That is by offset, over many blocks with one sample each.\n");
	else if (row->nr_paddrs > 1)
		fprintf(out, "  The %s moved: it was seen at %zu physical addresses.\n",
			share__unit(row->share), row->nr_paddrs);
}

static void print_other_lines(const struct share_table *table, const struct share_finding *finding,
			      FILE *out)
{
	struct share_row *row = table->row;
	const struct share *share = row->share;

	share_finding__for_each_line(finding, share, line) {
		if (line == &share->lines[finding->line])
			continue;
		share_row__load(row, line);
		fprintf(out, "  The %s at 0x%" PRIx64 ":\n", share__unit(share),
			line->paddr ?: share_use__line(row->uses));
		print_line(table, true, out);
	}
}

/* Breaks @text at spaces, where the terminal is too narrow for it. */
static void print_sentence(const char *label, const char *text, FILE *out)
{
	int indent = fprintf(out, "  %s", label), room = max(mem_view__columns() - indent - 1, 20);
	char part[SHARE_TEXT_SIZE];

	while (mem_view__width(text) > room) {
		int columns = room;
		const char *end = mem_text__skip(text, &columns);
		const char *space = memrchr(text, ' ', end - text) ?: end;

		scnprintf(part, sizeof(part), "%.*s", (int)(space - text), text);
		mem_view__text(out, part, -room);
		fprintf(out, "\n%*s", indent, "");
		text = space + (*space == ' ' || space == text);
	}
	mem_view__text(out, text, -room);
	fputs(".\n", out);
}

static void print_advice(const struct share *share, const struct share_finding *finding, FILE *out)
{
	struct share_advice advice;

	share_finding__advise(finding, share, &advice);
	if (share_finding__has_few_samples(finding))
		fprintf(out, "  The verdict rests on few samples: record for longer.\n");
	if (share->is_timed && finding->false_cost && finding->false_cost < 0.99 * finding->cost)
		fprintf(out, "  The false sharing in it takes %.1f%% of the time.\n",
			share__time_percent(share, finding->false_cost));

	if (*advice.fix)
		print_sentence("Fix: ", advice.fix, out);
	else if (advice.why_no_fix)
		print_sentence("No fix is offered: ", advice.why_no_fix, out);
	if (*advice.cure)
		print_sentence("Advice: ", advice.cure, out);

	if (*advice.cure && !advice.nr_users && !strcmp(advice.kind, "lock"))
		fprintf(out, "  Record with --call-graph to see who takes it.\n");
	for (int i = 0; i < advice.nr_users; i++) {
		int column = fprintf(out, "    %5.1f%% in ",
				     share__cost_percent(share, advice.users[i].cost));

		mem_view__text(out, advice.users[i].text, column - mem_view__columns());
		fputc('\n', out);
	}
}

static const char *sharing_of(void *priv, const struct mem_field *field)
{
	const struct share_row *row = priv;
	const struct share *share = row->share;

	share_finding__for_each_member(&share->findings[row->line->finding], share, member) {
		if (member->key.field == field->id && (member->is_victim || member->is_shared))
			return share_verdict__name((member->is_victim ? SHARE_FALSE : 0) |
						   (member->is_shared ? SHARE_TRUE : 0));
	}
	return NULL;
}

static void print_layout(struct share_row *row, const struct share_finding *finding, FILE *out)
{
	const struct mem_structure *structure = share_finding__structure(finding, row->share);

	if (!structure || !structure->type || structure->type->kind != MEM_TYPE_STRUCT ||
	    !share_verdict__is_contended(finding->verdict))
		return;

	fprintf(out, "  The structure, with its time in shared %ss:\n", share__unit(row->share));
	mem_struct_view__print(&(struct mem_struct_view){
		.structures	= (struct mem_structures *)&row->share->structures,
		.structure	= structure,
		.cost		= row->share->cost,
		.sharing	= sharing_of,
		.priv		= row,
	}, /*all=*/true, out);
}

void share_table__print_evidence(void *priv, size_t index, bool all, FILE *out)
{
	const struct share_table *table = priv;
	const struct share_finding *finding = &table->findings[index];
	const struct share *share = table->row->share;

	if (share->lines[finding->line].doubt && !all)
		return;

	share_row__load(table->row, &share->lines[finding->line]);
	print_line(table, all, out);
	if (all)
		print_other_lines(table, finding, out);
	else if (finding->nr_lines > 1)
		fprintf(out, "  That is the costliest of %u %ss that hold the same members.\n",
			finding->nr_lines, share__unit(share));
	print_advice(share, finding, out);
	if (all)
		print_layout(table->row, finding, out);
}
