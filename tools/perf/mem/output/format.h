/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report for programs: JSON and RFC 4180 CSV. Both are always valid UTF-8: a
 * byte that is not becomes U+FFFD. JSON escapes control characters. CSV can't, so
 * there they become U+FFFD too, but for tabs and line ends. Write errors stay in
 * the stream's ferror().
 */
#ifndef __PERF_MEM_FORMAT_H
#define __PERF_MEM_FORMAT_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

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
void mem_json__null(struct mem_json *json, const char *key);
void mem_json__bool(struct mem_json *json, const char *key, bool value);
void mem_json__int(struct mem_json *json, const char *key, s64 value);
void mem_json__uint(struct mem_json *json, const char *key, u64 value);
void mem_json__hex(struct mem_json *json, const char *key, u64 value);
/* Two decimals. NAN and NULL give null. */
void mem_json__real(struct mem_json *json, const char *key, double value);
void mem_json__text(struct mem_json *json, const char *key, const char *text);

/* Start with { .out = stream }. */
struct mem_csv {
	FILE *out;
	bool comma;
};

/* A whole record of plain names, such as "node,samples". */
void mem_csv__header(struct mem_csv *csv, const char *names);
void mem_csv__int(struct mem_csv *csv, s64 value);
void mem_csv__uint(struct mem_csv *csv, u64 value);
void mem_csv__hex(struct mem_csv *csv, u64 value);
/* Two decimals. NAN and NULL give an empty field. */
void mem_csv__real(struct mem_csv *csv, double value);
/* Puts an apostrophe before what a spreadsheet would take for a formula. */
void mem_csv__text(struct mem_csv *csv, const char *text);
void mem_csv__end(struct mem_csv *csv);

/* The bytes in the UTF-8 character that starts @text, or 0 if it is invalid. */
int mem_utf8_length(const char *text);

#endif /* __PERF_MEM_FORMAT_H */
