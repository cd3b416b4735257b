/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_FLOW_H
#define __PERF_TICKS_FLOW_H

#include <memsample/memsample.h>

struct tick_binary;

/* Whether an instruction starts at @from, and nothing jumps in after it, up to and at @to. */
bool tick_flow__has_one_way(struct tick_binary *binary, const struct memsample_arch *arch,
			    u64 from, u64 to);

#endif /* __PERF_TICKS_FLOW_H */
