// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <linux/zalloc.h>

#include "util/arm-spe.h"
#include "util/auxtrace.h"
#include "util/env.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/arm-spe-detect.h"
#include "util/session.h"

/* perf record describes its trace among its first few records. */
#define MAX_RECORDS_BEFORE_INFO	32

void perf_session__assume_arm_spe(struct perf_session *session, u32 pmu_type)
{
	struct perf_env *env = &session->header.env;
	struct evsel *evsel;
	char *mapping;

	/* perf fills in the local CPU where a recording names none. */
	if (perf_data__is_pipe(session->data) ? !env->pmu_mappings :
	    !perf_header__has_feat(&session->header, HEADER_CPUID))
		zfree(&env->cpuid);

	if (env->pmu_mappings || asprintf(&mapping, "%u:arm_spe", pmu_type) < 0)
		return;

	env->pmu_mappings = mapping;
	env->nr_pmu_mappings = 1;
	env->arch = env->arch ?: strdup("aarch64");
	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->core.attr.type == pmu_type && !evsel->name)
			evsel->name = strdup("arm_spe//");
	}
}

void perf_session__detect_arm_spe(struct perf_session *session)
{
	int fd = perf_data__fd(session->data);
	bool swap = session->header.needs_swap;
	u64 offset = session->header.data_offset;
	struct {
		struct perf_event_header header;
		u32 type, reserved;
		u64 priv[ARM_SPE_PMU_TYPE_V2 + 1];
	} info;
	u64 pmu_type;

	if (session->header.env.pmu_mappings)
		return;

	for (int i = 0; ; i++, offset += info.header.size) {
		if (i == MAX_RECORDS_BEFORE_INFO ||
		    pread(fd, &info, sizeof(info), offset) != sizeof(info))
			return;
		if (swap)
			perf_event_header__bswap(&info.header);
		if (info.header.type == PERF_RECORD_AUXTRACE_INFO)
			break;
	}
	if ((swap ? bswap_32(info.type) : info.type) != PERF_AUXTRACE_ARM_SPE)
		return;

	pmu_type = info.priv[info.header.size < sizeof(info) ? ARM_SPE_PMU_TYPE :
							       ARM_SPE_PMU_TYPE_V2];
	perf_session__assume_arm_spe(session, swap ? bswap_64(pmu_type) : pmu_type);
}
