/* SPDX-License-Identifier: GPL-2.0 */
/* Gives perf report the names of perf mem. Unless a column shows them, these do nothing. */
#ifndef __PERF_MEM_HIST_NAMES_H
#define __PERF_MEM_HIST_NAMES_H

#include <stdbool.h>

struct perf_session;
struct perf_tool;

/* After setup_sorting(), and before the records are processed. Wraps callbacks of @tool. */
int hist_names__init(struct perf_session *session, struct perf_tool *tool, bool mem_mode);
/* Fails, with a message, if alloc_site is in use and the recording lacks sound heap objects. */
int hist_names__check(void);
void hist_names__exit(void);

#endif /* __PERF_MEM_HIST_NAMES_H */
