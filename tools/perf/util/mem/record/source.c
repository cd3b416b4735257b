// SPDX-License-Identifier: GPL-2.0
/* The table of sources, and which of them an event belongs to. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/env.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evsel_config.h"
#include "util/mem/arm-spe-events.h"
#include "util/mem/sample.h"
#include "util/mem/record/source.h"
#include "util/pmu.h"

#define PMU_NAME_LEN	64

static bool spe_has(struct evsel *evsel, const char *pmu __maybe_unused)
{
	return evsel__is_arm_spe_sample(evsel);
}

/* The recorder takes SPE for hardware. Its samples are made later, from a trace. */
static const struct mem_source_ops spe = { .name = "spe", .has = spe_has };

static bool faults_has(struct evsel *evsel, const char *pmu __maybe_unused)
{
	return evsel__is_fault(evsel);
}

/* A page faults once: a fault that is skipped is a page not seen. */
static void faults_default_rate(struct evsel *evsel, bool chosen)
{
	if (chosen && !evsel__get_config_term(evsel, PERIOD) &&
	    !evsel__get_config_term(evsel, FREQ)) {
		evsel->core.attr.sample_period = 1;
		evsel__set_sample_bit(evsel, PERIOD);
	}
}

static const struct mem_source_ops faults = {
	.name		= "faults",
	.has		= faults_has,
	.sees		= "first touches, not accesses",
	.no_cache_info	= true,
	/* Unlike page-faults, these fire once the page is there. */
	.events		= "minor-faults,major-faults",
	.default_rate	= faults_default_rate,
};

static bool watchpoint_has(struct evsel *evsel, const char *pmu __maybe_unused)
{
	return evsel->core.attr.type == PERF_TYPE_BREAKPOINT;
}

static const struct mem_source_ops watchpoint = { .name = "watchpoint", .has = watchpoint_has };
static const struct mem_source_ops other = { .name = "other" };

const struct mem_source_ops * const mem_sources[MEM_SOURCE_MAX] = {
	[MEM_SOURCE_HARDWARE]	= &mem_source_hardware,
	[MEM_SOURCE_SPE]	= &spe,
	[MEM_SOURCE_MEMSAMPLE]	= &mem_source_memsample,
	[MEM_SOURCE_TICKS]	= &mem_source_ticks,
	[MEM_SOURCE_FAULT]	= &faults,
	[MEM_SOURCE_WATCHPOINT]	= &watchpoint,
	[MEM_SOURCE_OTHER]	= &other,
};

static void name_recorded_pmu(const struct evsel *evsel, const struct perf_env *env, char *name)
{
	const char *entry = env->pmu_mappings;
	char *colon;

	for (int i = 0; entry && i < env->nr_pmu_mappings; i++, entry += strlen(entry) + 1) {
		if (strtoul(entry, &colon, 10) == evsel->core.attr.type && *colon == ':') {
			scnprintf(name, PMU_NAME_LEN, "%s", colon + 1);
			return;
		}
	}
}

enum mem_source evsel__mem_source(struct evsel *evsel, const struct perf_env *env)
{
	const struct perf_pmu *pmu = env ? NULL : evsel__find_pmu(evsel);
	const char *name = pmu ? pmu->name : evsel->name ?: "";
	char pmu_name[PMU_NAME_LEN];

	/* A recording may list no PMUs, but "pmu/event/" names one too. */
	scnprintf(pmu_name, sizeof(pmu_name), "%.*s", (int)strcspn(name, "/"), name);
	if (env && strcmp(pmu_name, mem_source__name(MEM_SOURCE_MEMSAMPLE)))
		name_recorded_pmu(evsel, env, pmu_name);

	/* Hardware goes last, as its PMUs have many names. */
	for (int source = MEM_SOURCE_OTHER - 1; source >= 0; source--) {
		if (mem_sources[source]->has(evsel, pmu_name))
			return source;
	}
	return MEM_SOURCE_OTHER;
}

void evlist__warn_of_no_cache_info(struct evlist *evlist, const struct perf_env *env)
{
	struct evsel *evsel;
	bool software = false;

	evlist__for_each_entry(evlist, evsel)
		software |= mem_sources[evsel__mem_source(evsel, env)]->no_cache_info;

	if (software)
		ui__warning("Software samples have no cache level or snoop, so no HITM can show.\n"
			    "'perf mem share' finds shared lines from their addresses.\n%s",
			    evlist__has_faults(evlist) ? MEM_FIRST_TOUCH_NOTE "\n" : "");
}
