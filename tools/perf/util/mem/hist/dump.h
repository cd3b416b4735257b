/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_DUMP_H
#define __PERF_MEM_DUMP_H

struct mem_options;

/* perf mem report -D: prints each sample on a line of standard output. */
int mem_dump__run(const struct mem_options *opts);

#endif /* __PERF_MEM_DUMP_H */
