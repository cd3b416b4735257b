/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A job is what runs on one stack. Most never leave their thread, but a goroutine
 * or a fiber may, more often than it is sampled. Its stack shows that it is one
 * job, since threads that live together have none in common.
 *
 * A worker is such a job if it has moved, and else its thread.
 */
#ifndef __PERF_MEM_READ_JOBS_H
#define __PERF_MEM_READ_JOBS_H

#include "mem/read/reader.h"

struct mem_jobs {
	struct mem_reader *reader;
	const struct mem_job_regs *regs;
	struct mem_set all;
};

void mem_jobs__init(struct mem_jobs *jobs, struct mem_reader *reader);
void mem_jobs__exit(struct mem_jobs *jobs);
/* Returns the job of @access, 0 if it has no registers, or an error. */
int mem_jobs__find(struct mem_jobs *jobs, const struct mem_access *access);
/* After the read. Workers are numbered from 0. */
u32 mem_jobs__worker(const struct mem_jobs *jobs, const struct mem_thread *thread, u32 job);
u32 mem_jobs__nr_workers(const struct mem_jobs *jobs);

#endif /* __PERF_MEM_READ_JOBS_H */
