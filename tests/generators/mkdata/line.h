/* SPDX-License-Identifier: GPL-2.0 */
/* One line of a script, split into words that its command then takes. */
#ifndef MKDATA_LINE_H
#define MKDATA_LINE_H

#include "buffer.h"

#define MAX_WORDS 256

struct word {
	char *key;	/* NULL unless the word is key=value */
	char *value;
	bool taken;
};

struct line {
	unsigned int number, nr_words;
	struct word words[MAX_WORDS];
};

/* Ends with a NULL name. */
struct named_bits {
	const char *name;
	__u64 bits;
};

#define line_fail(line, format, ...) errx(1, "line %u: " format, (line)->number, ##__VA_ARGS__)

/* The words point into @text, which is changed. */
void line_split(struct line *line, char *text);
void line_check_all_taken(const struct line *line);

char hex_byte(const struct line *line, const char *digits);
__u64 parse_number(const struct line *line, const char *text);
/* A comma-separated list of names and numbers, ORed together. */
__u64 parse_bits(const struct line *line, char *text, const struct named_bits *names);

/* The next word that has no key. It must be there. */
char *take_argument(struct line *line);
bool take_flag(struct line *line, const char *flag);
/* NULL if the key is absent. */
char *take_text(struct line *line, const char *key);
__u64 take_number(struct line *line, const char *key, __u64 otherwise);
/* Puts every remaining u16=, u32=, u64=, string=, name=, hex= and file=, in order. */
void take_bytes(struct line *line, struct buffer *buf);

#endif /* MKDATA_LINE_H */
