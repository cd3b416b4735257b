/* SPDX-License-Identifier: GPL-2.0 */
/* Arm SPE in a recording that doesn't list its PMUs, as when the recorder was killed. */
#ifndef __PERF_ARM_SPE_DETECT_H
#define __PERF_ARM_SPE_DETECT_H

#include <linux/types.h>

struct perf_session;

/* Fills in the PMU, the architecture and the event's name, if the list is missing. */
void perf_session__assume_arm_spe(struct perf_session *session, u32 pmu_type);

/* Does that for a file whose first records describe an SPE trace. */
void perf_session__detect_arm_spe(struct perf_session *session);

#endif /* __PERF_ARM_SPE_DETECT_H */
