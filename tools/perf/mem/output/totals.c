// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include "util/data/damage.h"
#include "util/mem/sample.h"
#include "mem/output/format.h"
#include "mem/output/totals.h"

/* With fewer samples, an empty report says more about the run than about the program. */
#define FEW_SAMPLES	100

static u64 sum(const u64 *counts, int nr)
{
	u64 total = 0;

	while (nr--)
		total += counts[nr];
	return total;
}

static void print_if_few(const struct mem_totals *totals, FILE *out)
{
	u64 delivered = sum(totals->sources, MEM_SOURCE_MAX);

	if (delivered && totals->samples < FEW_SAMPLES &&
	    sum(totals->excluded, MEM_REASON_MAX) == totals->samples)
		fprintf(out, "# Too few samples to tell: %" PRIu64 ". Record for longer.\n",
			totals->samples);
}

void mem_totals__print_notes(const struct mem_totals *totals, FILE *out)
{
	if (totals->why_empty)
		fprintf(out, "# %s\n", totals->why_empty);
	print_if_few(totals, out);
	if (data_damage__seen())
		fprintf(out, "# The recording is truncated or damaged: this is only part of it.\n");
	if (totals->sources[MEM_SOURCE_FAULT])
		fprintf(out, "# %s\n", MEM_FIRST_TOUCH_NOTE);
	if (totals->lost)
		fprintf(out, "# %" PRIu64 " more samples were lost while recording.\n",
			totals->lost);
	if (totals->heap.missed || totals->heap.doubted)
		fprintf(out, "# --heap missed %" PRIu64 " allocations and frees. %" PRIu64
			" samples have no object, as it could be wrong.\n",
			totals->heap.missed, totals->heap.doubted);
}

void mem_totals__print_excluded(const struct mem_totals *totals, FILE *out)
{
	fprintf(out, "# Left out: %" PRIu64 " of %" PRIu64 " samples\n",
		sum(totals->excluded, MEM_REASON_MAX), totals->samples);

	for (int i = 0; i < MEM_REASON_MAX; i++) {
		if (totals->excluded[i])
			fprintf(out, "# %10" PRIu64 "  %-18s  %s\n", totals->excluded[i],
				mem_reason__name(i), mem_reason__text(i));
	}
}

void mem_totals__remark(const struct mem_totals *totals)
{
	mem_totals__print_notes(totals, stderr);
	if (sum(totals->excluded, MEM_REASON_MAX))
		mem_totals__print_excluded(totals, stderr);
}

void mem_totals__json(const struct mem_totals *totals, struct mem_json *json)
{
	mem_json__uint(json, "samples", totals->samples);
	mem_json__uint(json, "lost", totals->lost);
	mem_json__bool(json, "truncated", data_damage__seen());

	mem_json__counts(json, "sources", totals->sources, MEM_SOURCE_MAX, mem_source__name);
	mem_json__bool(json, "first_touch", totals->sources[MEM_SOURCE_FAULT]);

	mem_json__counts(json, "excluded", totals->excluded, MEM_REASON_MAX, mem_reason__name);

	if (totals->heap.recorded) {
		mem_json__object(json, "heap_samples");
		mem_json__uint(json, "named", totals->heap.named);
		mem_json__uint(json, "doubted", totals->heap.doubted);
		mem_json__uint(json, "missed_calls", totals->heap.missed);
		mem_json__end(json);
	}
}
