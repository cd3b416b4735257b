// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include "util/mem/format/carrier.h"
#include "util/mem/format/ticks.h"

#define TAG		0x4b43495446524550ULL	/* "PERFTICK" */
#define VERSION		1
#define ENTRY_TOTALS	1

void tick_totals__write(const struct tick_totals *totals, struct mem_carrier *carrier)
{
	carrier->tag = TAG;
	carrier->version = VERSION;
	mem_carrier__add(carrier, ENTRY_TOTALS, totals, sizeof(*totals));
}

/* A later perf may add entries, and words to this one. */
static int read_entry(void *totals, u32 kind, const u64 *words, u32 nr)
{
	if (kind != ENTRY_TOTALS)
		return 0;
	if (nr * sizeof(*words) < sizeof(struct tick_totals))
		return -EBADMSG;
	memcpy(totals, words, sizeof(struct tick_totals));
	return 0;
}

int tick_totals__read(const union perf_event *event, struct tick_totals *totals)
{
	return mem_carrier__read(event, TAG, VERSION, read_entry, totals);
}
