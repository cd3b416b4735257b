// SPDX-License-Identifier: GPL-2.0
/* The options that every subcommand of perf mem understands. */
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <subcmd/parse-options.h>
#include "debug.h"
#include "mem-options.h"

static bool stdin_is_a_recording(void)
{
	char magic[8];
	struct stat st;

	if (fstat(STDIN_FILENO, &st))
		return false;
	if (S_ISFIFO(st.st_mode))
		return true;

	/* A script's standard input is often a file that is not meant for us. */
	return S_ISREG(st.st_mode) &&
	       pread(STDIN_FILENO, magic, sizeof(magic), 0) == sizeof(magic) &&
	       (!memcmp(magic, "PERFILE2", 8) || !memcmp(magic, "2ELIFREP", 8));
}

const char *mem_options__input(const struct mem_options *opts)
{
	if (opts->input_name && *opts->input_name)
		return opts->input_name;

	return stdin_is_a_recording() ? "-" : "perf.data";
}

static bool is_word(const char *str, size_t len, const char *word)
{
	return len == strlen(word) && !strncasecmp(str, word, len);
}

bool lists_word(const char *list, const char *word)
{
	do {
		size_t len = strcspn(list, "+, ");

		if (is_word(list, len, word))
			return true;
		list += len;
	} while (*list++);

	return false;
}

int mem_options__parse_type(const struct option *opt, const char *str, int unset)
{
	int *operation = opt->value;

	if (unset)
		return 0;

	*operation = 0;
	do {
		int len = strcspn(str, ",");

		if (is_word(str, len, "load")) {
			*operation |= MEM_OPERATION_LOAD;
		} else if (is_word(str, len, "store")) {
			*operation |= MEM_OPERATION_STORE;
		} else {
			pr_err("unknown sampling op %.*s: use load, store or both\n", len, str);
			return -1;
		}
		str += len;
	} while (*str++);

	return 0;
}
