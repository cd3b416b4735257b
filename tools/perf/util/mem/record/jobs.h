/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_JOBS_H
#define __PERF_MEM_JOBS_H

struct evsel;
struct perf_env;
struct record_opts;

/*
 * The user registers, in perf's numbers, that tell a goroutine or a fiber from its
 * thread. Of the second a recording has only a hash, so compare it and no more.
 */
struct mem_job_regs {
	unsigned int sp, goroutine;
};

/* NULL on another architecture. @env is that of the recording, or NULL for this machine. */
const struct mem_job_regs *mem_job_regs__find(struct perf_env *env);
/* Leaves the user's own choice of registers alone. */
void evsel__sample_job_regs(struct evsel *evsel, const struct record_opts *opts);

#endif /* __PERF_MEM_JOBS_H */
