/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_ADVISE_GATHER_H
#define __PERF_MEM_ADVISE_GATHER_H

struct advise;
struct mem_cmd;

/* Reads the recording that @cmd has opened, once, and lists what the reports advise. */
int advise__gather(struct advise *advise, struct mem_cmd *cmd);

#endif /* __PERF_MEM_ADVISE_GATHER_H */
