// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>

#include "line.h"

char hex_byte(const struct line *line, const char *digits)
{
	if (!isxdigit(digits[0]) || !isxdigit(digits[1]))
		line_fail(line, "expected two hex digits at \"%s\"", digits);
	return strtoul((char []){ digits[0], digits[1], 0 }, NULL, 16);
}

/* Removes one word's quotes and escapes in place. Returns what follows the word. */
static char *split_word(const struct line *line, struct word *word, char *in)
{
	bool quoted = false, plain = true;
	char *out = in;

	*word = (struct word){ .value = in };
	for (; *in && (quoted || !isspace(*in)); in++) {
		if (*in == '"') {
			quoted = !quoted;
			plain = false;
		} else if (*in == '\\' && in[1] == 'x') {
			*out++ = hex_byte(line, in + 2);
			in += 3;
		} else if (*in == '\\' && in[1]) {
			*out++ = *++in;
		} else if (*in == '=' && plain) {
			*out++ = 0;
			word->key = word->value;
			word->value = out;
			plain = false;
		} else {
			plain &= isalnum(*in) || *in == '_';
			*out++ = *in;
		}
	}
	if (quoted)
		line_fail(line, "a quote is not closed");
	in += !!*in;
	*out = 0;
	return in;
}

void line_split(struct line *line, char *text)
{
	line->number++;
	line->nr_words = 0;
	for (;;) {
		while (isspace(*text))
			text++;
		if (!*text || *text == '#')
			return;
		if (line->nr_words == MAX_WORDS)
			line_fail(line, "too many words");
		text = split_word(line, &line->words[line->nr_words++], text);
	}
}

void line_check_all_taken(const struct line *line)
{
	for (const struct word *word = line->words; word < line->words + line->nr_words; word++) {
		if (!word->taken)
			line_fail(line, "unexpected \"%s\"", word->key ?: word->value);
	}
}

__u64 parse_number(const struct line *line, const char *text)
{
	static const char units[] = "KMGT";
	char *end;
	__u64 number = strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16);

	if (end > text && *end && strchr(units, *end))
		number <<= 10 * (strchr(units, *end++) - units + 1);
	if (end == text || *end)
		line_fail(line, "\"%s\" is not a number or a known name", text);
	return number;
}

__u64 parse_bits(const struct line *line, char *text, const struct named_bits *names)
{
	__u64 bits = 0;

	while (text) {
		const struct named_bits *named = names;
		const char *item = strsep(&text, ",");

		while (named->name && strcmp(named->name, item))
			named++;
		bits |= named->name ? named->bits : parse_number(line, item);
	}
	return bits;
}

/* A NULL @key wants a word without one, and a NULL @value any value. */
static char *take(struct line *line, const char *key, const char *value)
{
	for (struct word *word = line->words; word < line->words + line->nr_words; word++) {
		if (word->taken || !key != !word->key || (key && strcmp(key, word->key)) ||
		    (value && strcmp(value, word->value)))
			continue;
		word->taken = true;
		return word->value;
	}
	return NULL;
}

char *take_argument(struct line *line)
{
	char *argument = take(line, NULL, NULL);

	if (!argument)
		line_fail(line, "an argument is missing");
	return argument;
}

bool take_flag(struct line *line, const char *flag)
{
	return take(line, NULL, flag);
}

char *take_text(struct line *line, const char *key)
{
	return take(line, key, NULL);
}

__u64 take_number(struct line *line, const char *key, __u64 otherwise)
{
	const char *text = take_text(line, key);

	return text ? parse_number(line, text) : otherwise;
}

static void put_file(struct buffer *buf, const char *path)
{
	FILE *file = fopen(path, "r");
	char bytes[BUFSIZ];
	size_t size;

	if (!file)
		err(1, "%s", path);
	while ((size = fread(bytes, 1, sizeof(bytes), file)))
		put_bytes(buf, bytes, size);
	fclose(file);
}

static bool put_word(const struct line *line, struct buffer *buf, const struct word *word)
{
	if (!strcmp(word->key, "u16")) {
		put_u16(buf, parse_number(line, word->value));
	} else if (!strcmp(word->key, "u32")) {
		put_u32(buf, parse_number(line, word->value));
	} else if (!strcmp(word->key, "u64")) {
		put_u64(buf, parse_number(line, word->value));
	} else if (!strcmp(word->key, "string")) {
		put_string(buf, word->value);
	} else if (!strcmp(word->key, "name")) {
		put_name(buf, word->value);
	} else if (!strcmp(word->key, "file")) {
		put_file(buf, word->value);
	} else if (!strcmp(word->key, "hex")) {
		for (const char *digits = word->value; *digits; digits += 2)
			*(char *)buffer_extend(buf, 1) = hex_byte(line, digits);
	} else {
		return false;
	}
	return true;
}

void take_bytes(struct line *line, struct buffer *buf)
{
	for (struct word *word = line->words; word < line->words + line->nr_words; word++) {
		if (word->key && !word->taken)
			word->taken = put_word(line, buf, word);
	}
}
