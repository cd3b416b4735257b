// SPDX-License-Identifier: GPL-2.0
/* What a memory sample does and does not tell. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/bitops.h>
#include "util/mem/compat.h"
#include "util/mem/arm-spe-events.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/sample.h"
#include "util/sample.h"

static const struct {
	const char *name;
	const char *reason;
} unknowns[MEM_UNKNOWN_MAX] = {
	[MEM_KNOWN]		   = { "known", "known" },
	[MEM_UNKNOWN_NOT_RECORDED] = { "not_recorded", "it was not recorded" },
	[MEM_UNKNOWN_NO_ADDRESS]   = { "no_address", "the sample has no data address" },
	[MEM_UNKNOWN_UNRESOLVED]   = { "unresolved", "the page was absent or not translated" },
	[MEM_UNKNOWN_BOGUS]	   = { "bogus", "bogus value (below 4096, no virtual address)" },
	[MEM_UNKNOWN_SPE]	   = { "spe", ARM_SPE_NO_PAGE_SIZE },
};

u64 mem_sample__user_reg(const struct perf_sample *sample, unsigned int reg)
{
	const struct regs_dump *regs = perf_sample__regs(sample);

	if (!regs || !regs->regs || regs->abi != PERF_SAMPLE_REGS_ABI_64 ||
	    !(regs->mask & BIT_ULL(reg)))
		return 0;
	return regs->regs[hweight64(regs->mask & (BIT_ULL(reg) - 1))];
}

const char *mem_unknown__name(enum mem_unknown why)
{
	return unknowns[why].name;
}

const char *mem_unknown__reason(enum mem_unknown why)
{
	return unknowns[why].reason;
}

static enum mem_unknown why_zero(const struct perf_sample *sample, const struct evsel *evsel,
				 u64 field)
{
	u64 sample_type = evsel->core.attr.sample_type;

	if (!(sample_type & field))
		return MEM_UNKNOWN_NOT_RECORDED;
	if ((sample_type & PERF_SAMPLE_ADDR) && !sample->addr)
		return MEM_UNKNOWN_NO_ADDRESS;
	return MEM_UNKNOWN_UNRESOLVED;
}

enum mem_unknown sample__phys_unknown(const struct perf_sample *sample, const struct evsel *evsel)
{
	if (phys_addr__is_known(sample->phys_addr, sample->addr))
		return MEM_KNOWN;
	if (sample->phys_addr)
		return MEM_UNKNOWN_BOGUS;
	return why_zero(sample, evsel, PERF_SAMPLE_PHYS_ADDR);
}

enum mem_unknown sample__page_size_unknown(const struct perf_sample *sample, struct evsel *evsel)
{
	if (sample->data_page_size)
		return MEM_KNOWN;
	if (evsel__is_arm_spe_sample(evsel))
		return MEM_UNKNOWN_SPE;
	return why_zero(sample, evsel, PERF_SAMPLE_DATA_PAGE_SIZE);
}

const char *page_size__name(u64 size, char *name)
{
	const char *unit = "BKMGT";

	if (!size)
		return "unknown";

	for (; !(size % 1024) && unit[1]; unit++)
		size /= 1024;
	snprintf(name, PAGE_SIZE_NAME_LEN, "%" PRIu64 "%c", size, *unit);
	return name;
}

bool evsel__is_fault(const struct evsel *evsel)
{
	return evsel__match(evsel, SOFTWARE, SW_PAGE_FAULTS) ||
	       evsel__match(evsel, SOFTWARE, SW_PAGE_FAULTS_MIN) ||
	       evsel__match(evsel, SOFTWARE, SW_PAGE_FAULTS_MAJ);
}

bool evlist__has_faults(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_fault(evsel))
			return true;
	}
	return false;
}

int evlist__require_phys_addr(struct evlist *evlist)
{
	if (__evlist__combined_sample_type(evlist) & PERF_SAMPLE_PHYS_ADDR)
		return 0;

	ui__error("The recording has no physical addresses. Record with --phys-data.\n");
	return -ENODATA;
}
