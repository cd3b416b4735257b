// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/kernel.h>
#include "mem/output/table.h"

/* What the browser leaves of 80. A narrower screen scrolls. */
#define MIN_COLUMNS	77

static int columns = MEM_VIEW_UNLIMITED;

int mem_view__columns(void)
{
	return columns;
}

void mem_view__set_columns(int room)
{
	columns = max(room, MIN_COLUMNS);
}

char *mem_table__render(const struct mem_table *table, size_t row, bool open, bool all)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;

	table->row(table->priv, row, out);
	if (open && table->details)
		table->details(table->priv, row, all, out);
	if (fclose(out)) {
		free(text);
		return NULL;
	}
	return text;
}
