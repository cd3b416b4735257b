// SPDX-License-Identifier: GPL-2.0
/*
 * What a file's events and header say about Arm SPE. Nothing here asks the
 * local machine, which may be of another architecture.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/mem/arm-spe-events.h"
#include "util/debug.h"
#include "util/env.h"
#include "util/evlist.h"
#include "util/evsel.h"

/* arm_spe_synth_events() numbers its events from the recorded one's id. */
#define SYNTH_ID_OFFSET		1000000000
#define SYNTH_MAX_EVENTS	16

/* The driver's format/pa_enable, which a file doesn't record */
#define SPE_PA_ENABLE		BIT_ULL(1)

/* PMSIRR_EL1.INTERVAL, and the least that PMSIDR_EL1 can recommend */
#define INTERVAL_MASK		0xffffff00ULL
#define LEAST_MIN_INTERVAL	256

static const char *recorded_pmu_name(struct evsel *evsel)
{
	const struct perf_env *env = evsel__env(evsel);
	char *mapping = env ? env->pmu_mappings : NULL;

	/* Each mapping is "type:name" and a null byte. */
	for (int i = 0; mapping && i < env->nr_pmu_mappings; i++) {
		if (strtoul(mapping, &mapping, 10) == evsel->core.attr.type && *mapping == ':')
			return mapping + 1;
		mapping += strlen(mapping) + 1;
	}
	return NULL;
}

bool evsel__is_arm_spe(struct evsel *evsel)
{
	const char *name;

	if (evsel->core.attr.type < PERF_TYPE_MAX)
		return false;

	name = recorded_pmu_name(evsel) ?: evsel->name;
	return name && strstarts(name, "arm_spe");
}

struct evsel *evlist__find_arm_spe(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_arm_spe(evsel))
			return evsel;
	}
	return NULL;
}

bool arm_spe__has_phys_addr(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_arm_spe(evsel) && (evsel->core.attr.config & SPE_PA_ENABLE))
			return true;
	}
	return false;
}

bool evsel__is_arm_spe_sample(struct evsel *evsel)
{
	struct evsel *source;

	/* The other decoders number their events alike, but know no data source. */
	if (evsel->core.attr.type != PERF_TYPE_HARDWARE ||
	    !(evsel->core.attr.sample_type & PERF_SAMPLE_DATA_SRC) ||
	    !evsel->core.ids || evsel->core.id[0] < SYNTH_ID_OFFSET)
		return false;

	evlist__for_each_entry(evsel->evlist, source) {
		if (source->core.attr.type >= PERF_TYPE_MAX && source->core.ids &&
		    evsel->core.id[0] - SYNTH_ID_OFFSET - source->core.id[0] < SYNTH_MAX_EVENTS)
			return true;
	}
	return false;
}

/* Lower for an event that covers more of the accesses. */
static size_t coverage_rank(const struct evsel *evsel)
{
	static const char * const widest_first[] = {
		"memory", "instructions", "l1d-access", "tlb-access", "llc-access",
	};
	size_t rank;

	for (rank = 0; rank < ARRAY_SIZE(widest_first); rank++) {
		if (evsel->name && !strcmp(evsel->name, widest_first[rank]))
			break;
	}
	return rank;
}

bool evsel__repeats_arm_spe(struct evsel *evsel)
{
	struct evsel *other, *widest = NULL;

	if (!evsel__is_arm_spe_sample(evsel))
		return false;

	evlist__for_each_entry(evsel->evlist, other) {
		if (evsel__is_arm_spe_sample(other) &&
		    (!widest || coverage_rank(other) < coverage_rank(widest)))
			widest = other;
	}
	return evsel != widest;
}

static bool opened_on_cpu(struct evsel *evsel, int cpu)
{
	for (u32 i = 0; i < evsel->core.ids; i++) {
		struct perf_sample_id *sid = evlist__id2sid(evsel->evlist, evsel->core.id[i]);

		if (sid && sid->cpu.cpu == cpu)
			return true;
	}
	return false;
}

/* Since Linux 6.17 the PMU's minimum is only advice. */
static bool driver_enforces_minimum(const struct perf_env *env)
{
	unsigned int major, minor;

	if (!env->os_release || sscanf(env->os_release, "%u.%u", &major, &minor) != 2)
		return true;
	return major < 6 || (major == 6 && minor < 17);
}

/* The file holds the period that was asked for, which the driver then adjusted. */
static u64 programmed_interval(struct evsel *spe)
{
	struct perf_env *env = evsel__env(spe);
	const char *cap = perf_env__find_pmu_cap(env, recorded_pmu_name(spe), "min_interval");
	u64 least = cap && driver_enforces_minimum(env) ? strtoull(cap, NULL, 0) :
							  LEAST_MIN_INTERVAL;
	u64 asked = spe->core.attr.sample_period;

	if (asked < least)
		return least;
	return asked > INTERVAL_MASK ? INTERVAL_MASK : asked & INTERVAL_MASK;
}

u64 arm_spe__interval(struct evsel *spe, int cpu)
{
	struct evsel *evsel;

	/* Each kind of core has its own PMU, with its own minimum. */
	evlist__for_each_entry(spe->evlist, evsel) {
		if (evsel__is_arm_spe(evsel) && opened_on_cpu(evsel, cpu))
			return programmed_interval(evsel);
	}
	return programmed_interval(spe);
}

void arm_spe__explain_page_size(struct evlist *evlist)
{
	static bool explained;

	if (explained || !evlist__find_arm_spe(evlist))
		return;

	explained = true;
	ui__warning("Page sizes are unknown: %s.\n", ARM_SPE_NO_PAGE_SIZE);
}
