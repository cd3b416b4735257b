/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report for programs: JSON and RFC 4180 CSV. Both are always valid UTF-8: a
 * byte that is not becomes U+FFFD. JSON escapes control characters. CSV can't, so
 * there they become U+FFFD too, but for tabs and line ends. Write errors stay in
 * the stream's ferror().
 */
#ifndef __PERF_MEM_FORMAT_H
#define __PERF_MEM_FORMAT_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct mem_cell {
	enum {
		MEM_CELL_NULL,	/* null in JSON, empty in CSV, "-" in a table */
		MEM_CELL_BOOL,	/* true, 1, "yes" */
		MEM_CELL_INT,
		MEM_CELL_UINT,
		MEM_CELL_HEX,
		MEM_CELL_REAL,	/* two decimals, but in a table */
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

static inline struct mem_cell mem_nonempty(const char *text)
{
	return mem_if(*text, mem_text(text));
}

static inline bool mem_cell__is_null(struct mem_cell cell)
{
	if (cell.type == MEM_CELL_REAL || cell.type == MEM_CELL_PERCENT)
		return !isfinite(cell.real);
	return cell.type == MEM_CELL_NULL || (cell.type == MEM_CELL_TEXT && !cell.text);
}

/* Start with { .out = stream }. @key is NULL in an array and at the top. */
struct mem_json {
	FILE *out;
	bool compact;		/* each top-level value on one line: JSON Lines */
	bool comma;
	unsigned int depth;
	u64 arrays;		/* a bit for each open level that is an array */
};

void mem_json__object(struct mem_json *json, const char *key);
void mem_json__array(struct mem_json *json, const char *key);
void mem_json__end(struct mem_json *json);
void mem_json__cell(struct mem_json *json, const char *key, struct mem_cell cell);

#define mem_json__null(json, key)		mem_json__cell(json, key, mem_null())
#define mem_json__bool(json, key, value)	mem_json__cell(json, key, mem_bool(value))
#define mem_json__int(json, key, value)		mem_json__cell(json, key, mem_int(value))
#define mem_json__uint(json, key, value)	mem_json__cell(json, key, mem_uint(value))
#define mem_json__hex(json, key, value)		mem_json__cell(json, key, mem_hex(value))
#define mem_json__real(json, key, value)	mem_json__cell(json, key, mem_real(value))
#define mem_json__text(json, key, value)	mem_json__cell(json, key, mem_text(value))

/* An object of the @nr @counts that are not 0, each under the key that @name(index) gives. */
#define mem_json__counts(json, key, counts, nr, name) do {			\
	struct mem_json *__json = (json);					\
										\
	mem_json__object(__json, key);						\
	for (int __i = 0; __i < (nr); __i++) {					\
		u64 __count = (counts)[__i];					\
										\
		if (__count)							\
			mem_json__uint(__json, name(__i), __count);		\
	}									\
	mem_json__end(__json);							\
} while (0)

#define MEM_CSV_ROOM	4096

/* Start with the first two. Cells wait in @line, as stdio would take half an export's time. */
struct mem_csv {
	FILE *out;
	char *line;		/* of MEM_CSV_ROOM bytes */
	size_t len;
	bool comma;
};

/* Puts an apostrophe before a text that a spreadsheet would take for a formula. */
void mem_csv__cell(struct mem_csv *csv, struct mem_cell cell);
/* Before anything else is written to the stream. */
void mem_csv__flush(struct mem_csv *csv);
void mem_csv__end(struct mem_csv *csv);

/* The bytes in the UTF-8 character that starts @text, or 0 if it is invalid. */
int mem_utf8_length(const char *text);

#endif /* __PERF_MEM_FORMAT_H */
