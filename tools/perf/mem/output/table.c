// SPDX-License-Identifier: GPL-2.0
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
