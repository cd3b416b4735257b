// SPDX-License-Identifier: GPL-2.0
/* Runs a report's function of columns, for each format. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/columns.h"

struct mem_cell mem_row__printf(struct mem_row *row, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(row->buffer, sizeof(row->buffer), format, args);
	va_end(args);
	return mem_text(row->buffer);
}

static struct mem_cell as_text(struct mem_row *row, const struct mem_column_spec *column,
			       struct mem_cell cell)
{
	switch (cell.type) {
	case MEM_CELL_BOOL:
		return mem_text(cell.number ? "yes" : "no");
	case MEM_CELL_INT:
		return mem_row__printf(row, "%" PRId64, (s64)cell.number);
	case MEM_CELL_UINT:
		return mem_row__printf(row, "%" PRIu64, cell.number);
	case MEM_CELL_HEX:
		return mem_row__printf(row, "%" PRIx64, cell.number);
	case MEM_CELL_REAL:
		return mem_row__printf(row, "%.*f%s", column->decimals, cell.real,
				       column->unit ?: "");
	case MEM_CELL_PERCENT:
		return mem_row__printf(row, "%s", mem_percent__text(cell.real, 100).text);
	case MEM_CELL_NULL:
	case MEM_CELL_TEXT:
	default:
		return cell;
	}
}

static void put_table(struct mem_row *row, const struct mem_column_spec *column,
		      struct mem_cell cell)
{
	const char *text = mem_cell__is_null(cell) ? "-" : as_text(row, column, cell).text;

	if (row->used)
		row->used += fprintf(row->out, " ");

	if (row->is_header || cell.type != MEM_CELL_TEXT) {
		row->used += fprintf(row->out, "%*s", column->width, text);
	} else if (column->width > 0) {
		row->used += fprintf(row->out, "%*s", max(column->width - mem_view__width(text), 0),
				     "");
		row->used += mem_view__text(row->out, text, -MEM_VIEW_UNLIMITED);
	} else if (column->width < 0) {
		row->used += mem_view__text(row->out, text, -column->width);
	} else {
		mem_view__put_name(row->out, row->used, text, row->note);
	}
}

void mem_row__show(struct mem_row *row, struct mem_cell cell)
{
	if (row->format == MEM_ROW_TABLE)
		put_table(row, &row->column, cell);
	else if (cell.type == MEM_CELL_REAL || cell.type == MEM_CELL_PERCENT)
		row->order_value = cell.real;
	else if (cell.type == MEM_CELL_INT)
		row->order_value = (s64)cell.number;
	else if (cell.type != MEM_CELL_NULL && cell.type != MEM_CELL_TEXT)
		row->order_value = cell.number;
}

/* Prints what needs no value: a heading, or the null of an absent object. */
bool mem_row__wants(struct mem_row *row, const struct mem_column_spec *column)
{
	const char *key = column->csv_key ?: column->key;

	row->column = *column;
	if (row->format == MEM_ROW_JSON)
		return false;

	if (row->format == MEM_ROW_ORDER) {
		if (!column->order || row->order--)
			return false;
		row->order_name = column->order;
		return !row->is_header && !row->absent;
	}

	if (!(row->format == MEM_ROW_CSV ? key : column->title))
		return false;
	if (row->is_header && row->format == MEM_ROW_CSV)
		mem_row__put(row, key, mem_row__printf(row, "%s%s", key, row->suffix ?: ""));
	else if (row->is_header)
		mem_row__put(row, key, mem_text(column->title));
	else if (row->absent)
		mem_row__put(row, key, mem_null());
	return !row->is_header && !row->absent;
}

static void update(struct mem_row *row)
{
	row->is_export = (row->json || row->csv.out) && !row->is_header && !row->absent;
}

void mem_row__open(struct mem_row *row, const char *key, const char *suffix, bool present)
{
	row->absent = !present;
	update(row);
	row->suffix = suffix;
	if (row->json && present)
		mem_json__object(row->json, key);
	else if (row->json)
		mem_json__null(row->json, key);
}

void mem_row__close(struct mem_row *row)
{
	if (row->json && !row->absent)
		mem_json__end(row->json);
	row->absent = false;
	update(row);
	row->suffix = NULL;
}

static void run(const struct mem_table *table, const void *entry, struct mem_row *row)
{
	row->is_header = !entry;
	update(row);
	if (!entry)
		entry = memset(alloca(table->entry_size), 0, table->entry_size);
	table->columns(row, table->priv, entry);
}

static const void *entry_at(const struct mem_table *table, size_t index)
{
	return index == MEM_HEADER ? NULL : table->entries + index * table->entry_size;
}

void mem_table__print(const struct mem_table *table, size_t row, bool open, bool all, FILE *out)
{
	if (table->columns) {
		run(table, entry_at(table, row), &(struct mem_row){ .out = out });
		fputc('\n', out);
	} else if (row != MEM_HEADER) {
		table->row(table->priv, row, out);
	}
	if (open && table->details)
		table->details(table->priv, row, all, out);
}

const char *mem_table__order_name(const struct mem_table *table, int order)
{
	struct mem_row row = { .format = MEM_ROW_ORDER, .order = order };

	if (table->columns)
		run(table, NULL, &row);
	return row.order_name;
}

double mem_table__order_value(const struct mem_table *table, int order, size_t index)
{
	struct mem_row row = { .format = MEM_ROW_ORDER, .order = order, .order_value = NAN };

	run(table, entry_at(table, index), &row);
	return row.order_value;
}

void mem_table__json_row(const struct mem_table *table, const void *entry, struct mem_json *json)
{
	mem_json__object(json, NULL);
	run(table, entry, &(struct mem_row){ .format = MEM_ROW_JSON, .json = json });
	mem_json__end(json);
}

void mem_table__json(const struct mem_table *table, struct mem_json *json, const char *key)
{
	mem_json__array(json, key);
	for (size_t i = 0; i < table->nr_rows && !ferror(json->out); i++)
		mem_table__json_row(table, entry_at(table, i), json);
	mem_json__end(json);
}

void mem_table__csv_row(const struct mem_table *table, const void *entry, FILE *out)
{
	char line[MEM_CSV_ROOM];
	struct mem_row row = { .format = MEM_ROW_CSV, .csv = { out, line } };

	run(table, entry, &row);
	mem_csv__end(&row.csv);
}

void mem_table__csv(const struct mem_table *table, FILE *out)
{
	mem_table__csv_row(table, NULL, out);
	for (size_t i = 0; i < table->nr_rows && !ferror(out); i++)
		mem_table__csv_row(table, entry_at(table, i), out);
}
