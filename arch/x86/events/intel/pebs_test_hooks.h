/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of core.c that the PEBS tests call. */
#ifndef _INTEL_PEBS_TEST_HOOKS_H
#define _INTEL_PEBS_TEST_HOOKS_H

#include <kunit/visibility.h>
#include <linux/perf_event.h>

#if IS_ENABLED(CONFIG_KUNIT)
int intel_pmu_hw_config(struct perf_event *event);
int handle_pmi_common(struct pt_regs *regs, u64 status);
#endif

#endif /* _INTEL_PEBS_TEST_HOOKS_H */
