// SPDX-License-Identifier: GPL-2.0
/* Whether the kernel opens a source's events. A PMU may list events that it can't give. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/record/probe.h"
#include "util/parse-events.h"
#include "util/record.h"
#include "util/target.h"

int evlist__parse_mem_events(struct evlist *evlist, const char *list)
{
	char *expanded = mem_ticks__expand(list);
	int err = expanded ? parse_event(evlist, expanded) : -ENOMEM;

	free(expanded);
	return err;
}

static int open_event(struct evsel *evsel, struct target *target)
{
	char message[BUFSIZ];

	/* A trace's terms are settled later, and SPE is listed only where it works. */
	if (evsel__is_aux_event(evsel))
		return 0;

	while (evsel__open(evsel, evsel->core.cpus, evsel->core.threads) < 0) {
		/* Of perf's fallbacks, only leaving the kernel out keeps the event what it is. */
		if (errno != EACCES ||
		    !evsel__fallback(evsel, target, errno, message, sizeof(message)))
			return -errno;
	}
	/* perf lowers the precision until the event opens, but at 0 it has no address. */
	return evsel->precise_max && !evsel->core.attr.precise_ip ? -EOPNOTSUPP : 0;
}

int mem_choice__probe(const struct mem_choice *choice)
{
	const struct target *target = &choice->opts->target;
	/* A failure makes perf give up on one feature after another, for all later events. */
	struct perf_missing_features known = perf_missing_features;
	struct record_opts opts = {
		.user_freq	= UINT_MAX,
		.user_interval	= ULLONG_MAX,
		.default_interval = 1 << 20,
		.all_user	= choice->opts->all_user,
		.target		= { .uses_mmap = true, .default_per_cpu = true, TARGET_ANY_USER },
	};
	struct evlist *evlist = evlist__new();
	struct evsel *evsel;
	char self[16];
	int err = -ENOMEM;

	record_opts__sample_addresses(&opts);
	scnprintf(self, sizeof(self), "%d", getpid());
	if ((target->system_wide || target->cpu_list) && !target->pid && !target->tid) {
		opts.target.system_wide = true;
		opts.target.cpu_list = target->cpu_list;
	} else {
		opts.target.tid = self;
	}

	if (evlist && !evlist__parse_mem_events(evlist, choice->events) &&
	    !evlist__create_maps(evlist, &opts.target)) {
		err = 0;
		evlist__for_each_entry(evlist, evsel) {
			evsel__config(evsel, &opts, NULL);
			err = err ?: open_event(evsel, &opts.target);
		}
	}
	evlist__put(evlist);
	perf_missing_features = known;
	return err;
}
