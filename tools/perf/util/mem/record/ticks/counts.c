// SPDX-License-Identifier: GPL-2.0
/* What became of the ticks, for the user. */
#include <inttypes.h>
#include "util/debug.h"
#include "util/mem/record/ticks/counts.h"

struct reason {
	const char *name, *text;
};

static const struct reason skips[TICK_NR_SKIPS] = {
	[MEMSAMPLE_SKIP_NO_ACCESS] = { "no_access", "no access of the wanted kind took that time" },
	[MEMSAMPLE_SKIP_HINT] = { "skip_hint", "only a cache hint nearby" },
	[MEMSAMPLE_SKIP_VECTOR] = { "skip_vector", "a gather or a scatter" },
	[MEMSAMPLE_SKIP_MASKED] = { "skip_masked", "a mask decides what is touched" },
	[MEMSAMPLE_SKIP_FORM] = { "skip_form", "an access that can't be placed" },
	[MEMSAMPLE_SKIP_UNKNOWN] = { "skip_unknown", "an unknown instruction" },
	[TICK_SKIP_COMPAT] = { "compat", "32-bit code" },
	[TICK_SKIP_SEGMENT] = { "segment", "relative to an FS or GS base that is not known" },
	[TICK_SKIP_FORBIDDEN] = {
		"forbidden", "reading the process needs root, or kernel.yama.ptrace_scope=0" },
	[TICK_SKIP_EXITED] = { "exited", "the thread ended first" },
	[TICK_SKIP_CODE_CHANGED] = { "code_changed", "the code may have been replaced since" },
	[TICK_SKIP_NO_BREAKPOINTS] = { "no_breakpoints", "needed a breakpoint, and they are off" },
	[TICK_SKIP_NO_REGISTER] = {
		"no_register", "debug registers are in use, or ulimit -l or -n is too low" },
	[TICK_SKIP_NOT_REACHED] = { "not_reached", "the instruction did not run again" },
	[TICK_SKIP_RING_FULL] = { "ring_full", "the recorder fell behind: raise -m" },
};

static const struct reason pages[TICK_NR_PAGES] = {
	[TICK_PAGE_ABSENT] = { "absent", "no page is there any more" },
	[TICK_PAGE_CHANGED] = { "changed", "the page may have been replaced since" },
	[TICK_PAGE_EXITED] = { "gone", "the process ended first" },
	[TICK_PAGE_LATE] = { "late", "the recorder fell behind" },
};

static u64 sum(const u64 *counts, int nr)
{
	u64 total = 0;

	while (nr--)
		total += counts[nr];
	return total;
}

static void print_reasons(const u64 *counts, const struct reason *reasons, int nr)
{
	u64 total = sum(counts, nr);

	for (int i = 1; i < nr; i++) {
		if (counts[i])
			pr_info("%10" PRIu64 " %5.1f%%  %-14s  %s\n", counts[i],
				100.0 * counts[i] / total, reasons[i].name, reasons[i].text);
	}
}

struct tick_totals tick_counts__totals(const struct tick_counts *counts)
{
	struct tick_totals totals = {
		.sampled	= counts->ticks[MEMSAMPLE_EXACT],
		.no_access	= counts->ticks[MEMSAMPLE_SKIP_NO_ACCESS] +
				  counts->ticks[MEMSAMPLE_SKIP_HINT],
	};

	totals.lost = sum(counts->ticks, TICK_NR_SKIPS) - totals.sampled - totals.no_access;
	return totals;
}

void tick_counts__print(const struct tick_counts *counts)
{
	u64 ticks = sum(counts->ticks, TICK_NR_SKIPS), used = counts->ticks[MEMSAMPLE_EXACT];
	u64 samples = sum(counts->samples, TICK_NR_PAGES);

	if (!ticks) {
		pr_info("No tick fell in user code: run for longer, raise -F, or see first touches with -e faults.\n");
		return;
	}

	pr_info("Sampled %" PRIu64 " of %" PRIu64 " ticks (%.1f%% lost), ", used, ticks,
		100.0 * tick_counts__totals(counts).lost / ticks);
	pr_info("%" PRIu64 " with a breakpoint.\n", counts->by_breakpoint);
	print_reasons(counts->ticks, skips, TICK_NR_SKIPS);

	if (samples == counts->samples[TICK_PAGE_KNOWN])
		return;
	pr_info("Found the page of %" PRIu64 " of %" PRIu64 " samples.\n",
		counts->samples[TICK_PAGE_KNOWN], samples);
	print_reasons(counts->samples, pages, TICK_NR_PAGES);
}
