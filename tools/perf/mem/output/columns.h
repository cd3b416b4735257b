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
	struct mem_column_spec column;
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
 * width, ... An export has millions of rows, so its cells need no more than the key.
 */
#define MEM_COLUMN(row, name, value, ...) do {						\
	struct mem_row *__row = (row);							\
	const char *__key = (name);							\
	bool __wanted = (__key && __row->is_export) ||					\
		mem_row__wants(__row, &(struct mem_column_spec){ .key = __key, __VA_ARGS__ }); \
											\
	if (__wanted)									\
		mem_row__put(__row, __key, value);					\
} while (0)

bool mem_row__wants(struct mem_row *row, const struct mem_column_spec *column);
void mem_row__show(struct mem_row *row, struct mem_cell cell);

static inline void mem_row__put(struct mem_row *row, const char *key, struct mem_cell cell)
{
	if (row->json)
		mem_json__cell(row->json, key, cell);
	else if (row->csv.out)
		mem_csv__cell(&row->csv, cell);
	else
		mem_row__show(row, cell);
}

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

/* A row, and its details if it is @open. */
void mem_table__print(const struct mem_table *table, size_t row, bool open, bool all, FILE *out);
/* The same as a text, for the caller to free. */
#define mem_table__render(...)	mem_text__capture(__out, mem_table__print(__VA_ARGS__, __out))

/* An array of all the rows. */
void mem_table__json(const struct mem_table *table, struct mem_json *json, const char *key);
/* A header and all the rows. */
void mem_table__csv(const struct mem_table *table, FILE *out);

/* One row that need not be in the table. @entry is NULL for the header. */
void mem_table__json_row(const struct mem_table *table, const void *entry, struct mem_json *json);
void mem_table__csv_row(const struct mem_table *table, const void *entry, FILE *out);

#endif /* __PERF_MEM_COLUMNS_H */
