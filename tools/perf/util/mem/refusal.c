// SPDX-License-Identifier: GPL-2.0
/* Why the kernel refused a memory event, and what to do about it. */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "perf-sys.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/refusal.h"
#include "util/mem/sample.h"
#include "util/pmu.h"

/* Ask the kernel: capabilities that are held in a user namespace don't count. */
bool phys_addr__is_refused(void)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= PERF_COUNT_SW_DUMMY,
		.sample_type	= PERF_SAMPLE_PHYS_ADDR,
		.exclude_kernel	= 1,
		.disabled	= 1,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == EACCES && perf_event_paranoid() > 1;

	close(fd);
	return false;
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

int evsel__mem_open_strerror(struct evsel *evsel, int err, char *msg, size_t size)
{
	if (err == EACCES && (evsel->core.attr.sample_type & PERF_SAMPLE_PHYS_ADDR) &&
	    phys_addr__is_refused())
		return scnprintf(msg, size,
				 "Physical addresses were refused: %s (it is %d).\n"
				 "Virtual addresses and page sizes can be recorded without that option.",
				 PHYS_ADDR_CURE, perf_event_paranoid());

	return evsel__is_memsample(evsel) ? memsample_strerror(evsel, err, msg, size) : 0;
}

static const struct perf_pmu *watched;

/* The counters cover the whole machine, as the PMU keeps none for an event. */
static struct loss {
	const char	*file;
	const char	*reason;
	u64		before;
} losses[] = {
	{ .file = "stats/no_register", .reason = "breakpoints held every debug register" },
	{ .file = "stats/compat", .reason = "they landed in 32-bit code" },
};

static u64 read_loss(const struct loss *loss)
{
	u64 ticks = 0;

	perf_pmu__scan_file(watched, loss->file, "%" SCNu64, &ticks);
	return ticks;
}

void memsample__watch_losses(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_memsample(evsel))
			watched = evsel__find_pmu(evsel);
	}

	for (size_t i = 0; watched && i < ARRAY_SIZE(losses); i++)
		losses[i].before = read_loss(&losses[i]);
}

void memsample__warn_of_losses(void)
{
	for (size_t i = 0; watched && i < ARRAY_SIZE(losses); i++) {
		u64 ticks = read_loss(&losses[i]) - losses[i].before;

		if (ticks)
			pr_warning("memsample lost %" PRIu64 " ticks on this machine: %s.\n",
				   ticks, losses[i].reason);
	}
}
