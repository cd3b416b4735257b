/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_PROGRESS_H
#define __PERF_MEM_PROGRESS_H

void mem_progress__init(void);

#endif /* __PERF_MEM_PROGRESS_H */
