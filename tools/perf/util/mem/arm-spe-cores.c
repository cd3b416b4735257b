// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include "util/arm-spe-decoder/arm-spe-decoder.h"
#include "util/debug.h"
#include "util/env.h"
#include "util/event.h"
#include "util/mem/arm-spe-cores.h"

/* A MIDR without its variant and revision */
#define MODEL(midr)		((midr) & 0xff0ffff0)
#define MODEL_AMPERE_ONE_A	0xc00fac40
#define MODEL_HISI_HIP12	0x480fd060

/* The words of the description that newer tools write: these, then an entry for each CPU. */
enum { INFO_VERSION, INFO_FIRST_ENTRY, INFO_PMU_TYPE, INFO_NR_CPUS, INFO_WORDS };
enum { ENTRY_MAGIC, ENTRY_CPU, ENTRY_NR_VALUES, ENTRY_MIDR };

#define HIT(level, number) \
	(PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level) | PERF_MEM_S(LVLNUM, number))
#define NO_LEVEL	(PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA))
#define OTHER_SOCKET	PERF_MEM_S(REMOTE, REMOTE)
#define FAR_CACHE	(PERF_MEM_S(LVL, REM_CCE2) | PERF_MEM_S(LVLNUM, ANY_CACHE) | OTHER_SOCKET)
#define NO_SNOOP	PERF_MEM_S(SNOOP, NONE)
#define CLEAN		PERF_MEM_S(SNOOP, HIT)
#define MODIFIED	PERF_MEM_S(SNOOP, HITM)
#define PEER		PERF_MEM_S(SNOOPX, PEER)

/* These are indexed by the value of the data source packet. */
static const u64 ampere_one_sources[] = {
	[0] = HIT(L2, L2) | PEER,
	[3] = HIT(L3, L3) | CLEAN,
	[5] = NO_LEVEL | OTHER_SOCKET | PEER,
	[7] = HIT(LOC_RAM, RAM) | NO_SNOOP,
	[8] = HIT(L1, L1) | NO_SNOOP,
	[9] = HIT(L2, L2) | NO_SNOOP,
};

static const u64 hip12_sources[] = {
	[0]  = HIT(L2, L2) | PEER,
	[1]  = HIT(L2, L2) | PEER | MODIFIED,
	[2]  = HIT(L3, L3) | CLEAN,
	[3]  = HIT(L3, L3) | MODIFIED,
	[4]  = HIT(REM_CCE1, L3) | PEER,
	[5]  = HIT(REM_CCE1, L3) | PEER | MODIFIED,
	[6]  = FAR_CACHE | PEER,
	[7]  = FAR_CACHE | PEER | MODIFIED,
	[8]  = HIT(LOC_RAM, RAM) | NO_SNOOP,
	[9]  = HIT(REM_RAM1, RAM) | OTHER_SOCKET,
	[13] = HIT(IO, IO) | NO_SNOOP,
	[16] = HIT(L2, L2) | NO_SNOOP,
	[17] = HIT(L2, L2) | MODIFIED,
	[18] = HIT(L1, L1) | NO_SNOOP,
};

static const struct vendor_core {
	u32 model;
	const u64 *sources;
	size_t nr_sources;
} vendor_cores[] = {
	{ MODEL_AMPERE_ONE_A,	ampere_one_sources,	ARRAY_SIZE(ampere_one_sources) },
	{ MODEL_HISI_HIP12,	hip12_sources,		ARRAY_SIZE(hip12_sources) },
};

u64 arm_spe__midr(const struct perf_record_auxtrace_info *info, const struct perf_env *env,
		  int cpu)
{
	u64 nr_words = (info->header.size - sizeof(*info)) / sizeof(u64);
	u64 at = nr_words > INFO_WORDS ? info->priv[INFO_FIRST_ENTRY] : nr_words;
	bool mixed = false;
	u64 first = 0;

	while (at < nr_words && at + ENTRY_MIDR < nr_words) {
		const __u64 *entry = &info->priv[at];

		if (entry[ENTRY_CPU] == (u64)cpu)
			return entry[ENTRY_MIDR];
		first = first ?: entry[ENTRY_MIDR];
		mixed |= MODEL(first) != MODEL(entry[ENTRY_MIDR]);
		at += ENTRY_MIDR + min_t(u64, entry[ENTRY_NR_VALUES], nr_words);
	}
	if (first)
		return mixed ? 0 : first;

	/* Older tools name one core for the whole machine. */
	return env->cpuid ? strtoull(env->cpuid, NULL, 16) : 0;
}

static void warn_of_unknown_core(u64 midr)
{
	static bool warned;

	if (warned)
		return;
	warned = true;

	if (midr)
		pr_warning("Arm SPE: the data sources of this core (MIDR %#x) are unknown.\n",
			   (u32)midr);
	else
		pr_warning("Arm SPE: the recording doesn't say which kind of core made it.\n");
	pr_warning("Levels come from cache events alone, so a hit in a peer's cache can read as a miss.\n");
}

bool arm_spe__vendor_data_source(const struct arm_spe_record *record, u64 midr,
				 union perf_mem_data_src *data_src)
{
	for (size_t i = 0; i < ARRAY_SIZE(vendor_cores); i++) {
		const struct vendor_core *core = &vendor_cores[i];

		if (core->model != MODEL(midr))
			continue;
		/* Only a load has a source. */
		if (!(record->op & ARM_SPE_OP_LD) || !record->has_source ||
		    record->source >= core->nr_sources)
			return false;
		data_src->val |= core->sources[record->source];
		return core->sources[record->source];
	}
	warn_of_unknown_core(midr);
	return false;
}
