// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/cells.h"
#include "mem/output/table.h"

/* With less room than this, a name or a note says nothing. */
#define MIN_TEXT	6

int mem_view__percent(FILE *out, double part, double whole)
{
	if (whole <= 0)
		return fprintf(out, " %4s", "-");
	if (part > 0 && part < 0.01 * whole)
		return fprintf(out, " %4s", "<1%");
	if (part < whole && part > 0.99 * whole)
		return fprintf(out, " %4s", ">99%");
	return fprintf(out, " %3.0f%%", 100 * part / whole);
}

void mem_view__name(FILE *out, int used, const char *name, const char *note)
{
	int room = max(mem_view__columns() - used, MIN_TEXT);

	room -= mem_view__text(out, name, -room) + strlen(" ()");
	if (note && room >= min(mem_view__width(note), MIN_TEXT) && room > 0) {
		fputs(" (", out);
		mem_view__text(out, note, -room);
		fputc(')', out);
	}
	fputc('\n', out);
}
