// SPDX-License-Identifier: GPL-2.0
/* The kernel's memsample PMU as a source. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/evsel.h"
#include "util/mem/record/source.h"
#include "util/pmu.h"
#include "util/pmus.h"
#include "util/record.h"

#define PMU_NAME	"memsample"

static bool memsample_has(struct evsel *evsel __maybe_unused, const char *pmu)
{
	return !strcmp(pmu, PMU_NAME);
}

/* An older kernel doesn't say. */
static bool has_breakpoints(void)
{
	int work = 1;

	perf_pmu__scan_file(perf_pmus__find(PMU_NAME), "caps/breakpoints", "%d", &work);
	return work;
}

static const char *memsample_lacks(const struct mem_choice *choice)
{
	if (!perf_pmus__find(PMU_NAME))
		return choice->named ? "no CONFIG_PERF_MEMSAMPLE" : "no memsample PMU";
	return choice->named || has_breakpoints() ? NULL : "memsample's breakpoints don't fire";
}

/* A sample costs a debug trap, which is slow in a guest. */
static void memsample_default_rate(struct evsel *evsel, bool chosen __maybe_unused)
{
	evsel->core.attr.freq = 1;
	evsel->core.attr.sample_freq = 500;
}

static int memsample_strerror(struct evsel *evsel, int err, char *msg, size_t size)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 min_period;

	if (err == EBUSY)
		return scnprintf(msg, size,
				 "memsample needs a debug register, and breakpoints or watchpoints hold them all.\n"
				 "Remove one, or sample first touches with 'perf mem record -e faults'.");

	if (err == EOPNOTSUPP && !attr->sample_period)
		return scnprintf(msg, size, "memsample can sample, but not count.");

	if (err != EINVAL)
		return 0;

	if (attr->exclude_user)
		return scnprintf(msg, size,
				 "memsample samples user mode only, and kernel mode alone was asked for.\n"
				 "The kernel's own accesses need PEBS, IBS or SPE.");

	if (attr->exclude_host)
		return scnprintf(msg, size, "memsample can't sample a guest from its host.");

	if (!attr->freq &&
	    perf_pmu__scan_file(evsel__find_pmu(evsel), "caps/min_period", "%" SCNu64,
				&min_period) == 1 && attr->sample_period < min_period)
		return scnprintf(msg, size,
				 "memsample's period is in nanoseconds, and at least %" PRIu64 ".\n"
				 "Raise -c, or give a frequency with -F.", min_period);
	return 0;
}

/* The counters cover the whole machine, as the PMU keeps none for an event. */
static struct {
	const char *file, *reason;
	u64 before;
} losses[] = {
	{ .file = "stats/no_register", .reason = "breakpoints held every debug register" },
	{ .file = "stats/compat", .reason = "they landed in 32-bit code" },
};

static u64 read_loss(int loss)
{
	u64 ticks = 0;

	perf_pmu__scan_file(perf_pmus__find(PMU_NAME), losses[loss].file, "%" SCNu64, &ticks);
	return ticks;
}

static int memsample_start(struct evlist *evlist __maybe_unused,
			   struct record_opts *opts)
{
	if (!has_breakpoints())
		pr_warning("This machine ignores hardware breakpoints (SEV-ES without DebugSwap, or nodebugmon), so memsample misses most accesses. -e ticks needs fewer.\n");

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		losses[i].before = read_loss(i);
	opts->sample_cpu = true;
	return 0;
}

static void memsample_finish(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		u64 ticks = read_loss(i) - losses[i].before;

		if (ticks)
			pr_warning("memsample lost %" PRIu64 " ticks on this machine: %s.\n",
				   ticks, losses[i].reason);
	}
}

const struct mem_source_ops mem_source_memsample = {
	.name		= PMU_NAME,
	.has		= memsample_has,
	.sees		= "user-mode accesses, in software",
	.no_cache_info	= true,
	.period_is_time	= true,
	.lacks		= memsample_lacks,
	.default_rate	= memsample_default_rate,
	.open_strerror	= memsample_strerror,
	.start		= memsample_start,
	.add		= evsel__sample_job_regs,
	.finish		= memsample_finish,
};
