/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report declares each column once, in one function, and gets the table, its
 * header, the browser's sort orders, JSON and CSV from it:
 *
 *	static void site_columns(struct mem_row *row, void *priv, const void *entry)
 *	{
 *		const struct site *site = entry;
 *
 *		MEM_COLUMN(row, "samples", mem_uint(site->samples), "Samples", 8,
 *			   .order = "samples");
 *		MEM_COLUMN(row, "rank", mem_if(site->rank, mem_uint(site->rank)));
 *		MEM_COLUMN(row, NULL, mem_percent(site->huge, site->samples), "Huge", 4);
 *		MEM_COLUMN(row, "site", mem_text(site->where->name), "Site");
 *	}
 *
 * A value is worked out only where it is printed, so it may be costly. For a
 * header none is, and @entry is all zeroes: outside a value, follow no pointer
 * in it, and let it decide nothing about which columns there are.
 */
#ifndef __PERF_MEM_COLUMNS_H
#define __PERF_MEM_COLUMNS_H

#include <linux/compiler.h>
#include "mem/output/format.h"
#include "mem/output/table.h"

struct mem_cell {
	enum {
		MEM_CELL_NULL,	/* null in JSON, empty in CSV, "-" in a table */
		MEM_CELL_BOOL,	/* true, 1, "yes" */
		MEM_CELL_INT,
		MEM_CELL_UINT,
		MEM_CELL_HEX,
		MEM_CELL_REAL,
		MEM_CELL_PERCENT,
		MEM_CELL_TEXT,
	} type;
	union {
		u64 number;
		double real;
		const char *text;
	};
};

#define mem_null()		((struct mem_cell){})
#define mem_bool(value)		((struct mem_cell){ MEM_CELL_BOOL, .number = !!(value) })
#define mem_int(value)		((struct mem_cell){ MEM_CELL_INT, .number = (s64)(value) })
#define mem_uint(value)		((struct mem_cell){ MEM_CELL_UINT, .number = (value) })
#define mem_hex(value)		((struct mem_cell){ MEM_CELL_HEX, .number = (value) })
/* NAN and NULL are null. */
#define mem_real(value)		((struct mem_cell){ MEM_CELL_REAL, .real = (value) })
#define mem_text(value)		((struct mem_cell){ MEM_CELL_TEXT, .text = (value) })
#define mem_if(known, cell)	((known) ? (cell) : mem_null())

/* A real for programs. A table has it in 4 columns, where 0% means none and 100% all. */
static inline struct mem_cell mem_percent(double part, double whole)
{
	return mem_if(whole > 0,
		      ((struct mem_cell){ MEM_CELL_PERCENT, .real = 100 * part / whole }));
}

struct mem_column_spec {
	const char *key;	/* in JSON and CSV; NULL for neither */
	const char *title;	/* in the table; NULL if it is not there */
	/*
	 * Above 0 the cell is aligned right, and below 0 left, where text is cut
	 * to fit. With 0 it takes the rest of the line.
	 */
	int width;
	int decimals;		/* of a real in the table */
	const char *unit;	/* follows it there */
	const char *order;	/* lets the browser sort by the value, under this name */
	const char *csv_key;	/* if it differs from @key */
};

struct mem_row {
	enum { MEM_ROW_TABLE, MEM_ROW_JSON, MEM_ROW_CSV, MEM_ROW_ORDER } format;
	bool is_header;
	struct mem_json *json;	/* for lists, which only JSON has; otherwise NULL */
	const char *note;	/* a value may set it, to follow a column of width 0 in brackets */

	/* The rest is private. */
	FILE *out;
	struct mem_csv csv;
	int used;
	bool is_export, absent;
	const char *suffix;
	int order;
	const char *order_name;
	double order_value;
	char buffer[64];
};

/*
 * The arguments after @value go on with struct mem_column_spec: the title, the
 * width, ... An export has millions of rows, hence the short way for its cells.
 */
#define MEM_COLUMN(row, name, value, ...) do {						\
	struct mem_row *__row = (row);							\
	const char *__key = (name);							\
											\
	if (__key && __row->is_export) {						\
		mem_row__export(__row, __key, value);					\
	} else {									\
		const struct mem_column_spec __column = { .key = __key, __VA_ARGS__ };	\
											\
		if (mem_row__wants(__row, &__column))					\
			mem_row__put(__row, &__column, value);				\
	}										\
} while (0)

bool mem_row__wants(struct mem_row *row, const struct mem_column_spec *column);
void mem_row__put(struct mem_row *row, const struct mem_column_spec *column, struct mem_cell cell);
void mem_row__export(struct mem_row *row, const char *key, struct mem_cell cell);

/* A short text of our own, good until the next column. */
__printf(2, 3) struct mem_cell mem_row__printf(struct mem_row *row, const char *format, ...);

/*
 * The columns between these two are an object in JSON, and in CSV have @suffix,
 * if any, after their keys. Unless @present, the object is null, or each of its
 * cells. They don't nest.
 */
void mem_row__open(struct mem_row *row, const char *key, const char *suffix, bool present);
void mem_row__close(struct mem_row *row);

/* Orders count from 0, until one has no name. A row with no value has NAN. */
const char *mem_table__order_name(const struct mem_table *table, int order);
double mem_table__order_value(const struct mem_table *table, int order, size_t row);

/* The text of a row, and of its details if it is @open, for the caller to free. */
char *mem_table__render(const struct mem_table *table, size_t row, bool open, bool all);

/* An array of all the rows. */
void mem_table__json(const struct mem_table *table, struct mem_json *json, const char *key);
/* A header and all the rows. */
void mem_table__csv(const struct mem_table *table, FILE *out);

/* One row that need not be in the table. @entry is NULL for the header. */
void mem_table__json_row(const struct mem_table *table, const void *entry, struct mem_json *json);
void mem_table__csv_row(const struct mem_table *table, const void *entry, FILE *out);

#endif /* __PERF_MEM_COLUMNS_H */
