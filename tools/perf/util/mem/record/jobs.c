// SPDX-License-Identifier: GPL-2.0
/* The registers that tell one job from another, where threads take turns to run them. */
#include <string.h>
#include <linux/bits.h>
#include "util/env.h"
#include "util/evsel.h"
#include "util/mem/record/jobs.h"
#include "util/record.h"

/* Go keeps the address of the running goroutine in r14, and on arm64 in x28. */
const struct mem_job_regs *mem_job_regs__find(struct perf_env *env)
{
	static const struct mem_job_regs x86 = { .sp = 7, .goroutine = 22 };
	static const struct mem_job_regs arm64 = { .sp = 31, .goroutine = 28 };
	const char *arch = perf_env__arch(env) ?: "";

	return !strcmp(arch, "x86") ? &x86 : !strcmp(arch, "arm64") ? &arm64 : NULL;
}

void evsel__sample_job_regs(struct evsel *evsel, const struct record_opts *opts)
{
	const struct mem_job_regs *regs = mem_job_regs__find(NULL);

	if (!regs || opts->sample_user_regs)
		return;
	evsel->core.attr.sample_regs_user |= BIT_ULL(regs->sp) | BIT_ULL(regs->goroutine);
	evsel__set_sample_bit(evsel, REGS_USER);
}
