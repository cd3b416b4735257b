// SPDX-License-Identifier: GPL-2.0
/* Prose, in lines that fit the terminal. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/table.h"
#include "mem/output/wrap.h"

void mem_view__wrap(FILE *out, const char *indent, const char *text)
{
	int room = min(mem_view__columns(), MEM_VIEW_COLUMNS), used = 0;
	char *copy = strdup(text), *rest = copy;

	for (const char *word; (word = strsep(&rest, " "));) {
		if (used && used + 1 + mem_view__width(word) > room) {
			fputc('\n', out);
			used = 0;
		}
		used += fprintf(out, "%s", used ? " " : indent);
		used += mem_view__text(out, word, -MEM_VIEW_UNLIMITED);
	}
	fputc('\n', out);
	free(copy);
}
