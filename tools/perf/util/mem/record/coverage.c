// SPDX-License-Identifier: GPL-2.0
/*
 * Says how much of the target's CPU time the samples stand for. The sources whose
 * period is a time also count all the time that the target runs. How that divides
 * between the program and the kernel, only /proc knows.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include "util/debug.h"
#include "util/mem/compat.h"
#include "util/mem/record/family.h"
#include "util/mem/record/part.h"
#include "util/mem/record/source.h"
#include "util/mutex.h"

/* /proc counts in hundredths of a second. */
#define LEAST_TIME	(100 * NSEC_PER_MSEC)
/* /proc misses processes that have ended unawaited, or left the family. */
#define LEAST_IN_PROC	0.8

struct coverage {
	struct evlist *evlist;
	struct evsel *evsel;
	struct mem_cpu_time before, after;
	bool has_all_time;		/* of whole processes, as /proc has */
	u64 counted;
	struct mutex lock;		/* for @sampled, which each reading thread adds to */
	u64 sampled;
};

static int coverage_create(void **part, struct mem_recording *recording)
{
	struct record_opts *opts = recording->opts;
	struct evsel *evsel, *timed = NULL;
	struct coverage *coverage;

	evlist__for_each_entry(recording->evlist, evsel) {
		if (!mem_sources[evsel__mem_source(evsel, NULL)]->period_is_time)
			continue;
		/* Two events would each stand for the same time. */
		if (timed)
			return 0;
		timed = evsel;
	}
	/* A CPU's event counts idle time too. */
	if (!timed || target__has_cpu(&opts->target) || opts->overwrite)
		return 0;

	coverage = zalloc(sizeof(*coverage));
	if (!coverage)
		return -ENOMEM;
	coverage->evlist = recording->evlist;
	coverage->evsel = timed;
	coverage->has_all_time = !opts->no_inherit && !opts->target.tid &&
				 !opts->target.initial_delay && opts->ctl_fd < 0;
	mutex_init(&coverage->lock);
	*part = coverage;
	return 0;
}

static int coverage_start(void *part, const struct perf_event_mmap_page *page __maybe_unused)
{
	struct coverage *coverage = part;

	coverage->before = mem_family__cpu_time(coverage->evsel->core.threads);
	return 0;
}

static int coverage_see_records(void *part, void *records, size_t size)
{
	struct coverage *coverage = part;
	union perf_event *event;
	u64 sum = 0;

	mem_records__for_each(event, records, size) {
		struct perf_sample sample;

		if (event->header.type != PERF_RECORD_SAMPLE ||
		    evlist__event2evsel(coverage->evlist, event) != coverage->evsel)
			continue;
		perf_sample__init(&sample, /*all=*/false);
		if (!evsel__parse_sample(coverage->evsel, event, &sample))
			sum += sample.period;
		perf_sample__exit(&sample);
	}

	mutex_lock(&coverage->lock);
	coverage->sampled += sum;
	mutex_unlock(&coverage->lock);
	return 0;
}

/* perf record has not yet waited for its command, so /proc still has that. */
static int coverage_end_file(void *part, bool last)
{
	struct coverage *coverage = part;
	struct perf_evsel *core = &coverage->evsel->core;
	struct perf_counts_values count;

	if (!last)
		return 0;

	for (int cpu = 0; cpu < (int)perf_cpu_map__nr(core->cpus); cpu++) {
		for (int i = 0; i < perf_thread_map__nr(core->threads); i++)
			coverage->counted += perf_evsel__read(core, cpu, i, &count) ? 0 : count.val;
	}
	coverage->after = mem_family__cpu_time(core->threads);
	return 0;
}

static void print(const struct coverage *coverage)
{
	double user = (s64)(coverage->after.user - coverage->before.user);
	double kernel = (s64)(coverage->after.kernel - coverage->before.kernel);
	double all = coverage->counted, sampled = coverage->sampled;

	if (!coverage->has_all_time || user <= 0 || kernel < 0 ||
	    user + kernel < all * LEAST_IN_PROC) {
		pr_info("The samples stand for %.0f%% of %.2f s of CPU time, in user mode and in the kernel together.\n",
			100 * min(sampled / all, 1.0), all / NSEC_PER_SEC);
		return;
	}

	pr_info("The samples stand for %.0f%% of %.2f s of user CPU time. Another %.2f s (%.0f%% of all) went to the kernel, which is not sampled.\n",
		100 * min(sampled / user, 1.0), user / NSEC_PER_SEC, kernel / NSEC_PER_SEC,
		100 * kernel / (user + kernel));
}

static void coverage_destroy(void *part)
{
	struct coverage *coverage = part;

	if (coverage->counted >= LEAST_TIME)
		print(coverage);
	mutex_destroy(&coverage->lock);
	free(coverage);
}

const struct mem_part_ops mem_part_coverage = {
	.create		= coverage_create,
	.start		= coverage_start,
	.see_records	= coverage_see_records,
	.end_file	= coverage_end_file,
	.destroy	= coverage_destroy,
};
