/* SPDX-License-Identifier: GPL-2.0 */
/* Each kind of core has its own meaning for the data source in an SPE record. */
#ifndef __PERF_ARM_SPE_CORES_H
#define __PERF_ARM_SPE_CORES_H

#include <stdbool.h>
#include <linux/types.h>

struct arm_spe_record;
struct perf_env;
struct perf_record_auxtrace_info;
union perf_mem_data_src;

/*
 * The MIDR_EL1 register, which names the kind of core, of the recording's @cpu.
 * A @cpu of -1 is any of them. Returns 0 if the recording doesn't tell.
 */
u64 arm_spe__midr(const struct perf_record_auxtrace_info *info, const struct perf_env *env,
		  int cpu);

/*
 * For the cores that don't use Arm's own encoding: fills in where the data came
 * from. Returns false if it can't, and warns once if the core is unknown.
 */
bool arm_spe__vendor_data_source(const struct arm_spe_record *record, u64 midr,
				 union perf_mem_data_src *data_src);

#endif /* __PERF_ARM_SPE_CORES_H */
