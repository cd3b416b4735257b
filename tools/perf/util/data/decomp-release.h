/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DECOMP_RELEASE_H
#define __PERF_DECOMP_RELEASE_H

struct ordered_events;
struct perf_tool;
union perf_event;

/* The finished_round() of a tool that keeps no pointer into a delivered record. */
int perf_event__finish_round_and_release(const struct perf_tool *tool, union perf_event *event,
					 struct ordered_events *oe);

#endif /* __PERF_DECOMP_RELEASE_H */
