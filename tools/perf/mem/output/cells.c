// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include "mem/output/cells.h"
#include "mem/output/table.h"

/* With less room than this, a name or a note says nothing. */
#define MIN_TEXT	6

struct mem_percent_text mem_percent__text(double part, double whole)
{
	struct mem_percent_text percent = { "-" };

	if (part > 0 && part < 0.01 * whole)
		return (struct mem_percent_text){ "<1%" };
	if (part < whole && part > 0.99 * whole)
		return (struct mem_percent_text){ ">99%" };
	if (whole > 0)
		scnprintf(percent.text, sizeof(percent.text), "%.0f%%", 100 * part / whole);
	return percent;
}

void mem_view__put_name(FILE *out, int used, const char *name, const char *note)
{
	int room = max(mem_view__columns() - used, MIN_TEXT);

	room -= mem_view__text(out, name, -room) + strlen(" ()");
	if (note && room >= min(mem_view__width(note), MIN_TEXT) && room > 0) {
		fputs(" (", out);
		mem_view__text(out, note, -room);
		fputc(')', out);
	}
}

void mem_view__name(FILE *out, int used, const char *name, const char *note)
{
	mem_view__put_name(out, used, name, note);
	fputc('\n', out);
}
