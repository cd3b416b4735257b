// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/mem/compat.h"
#include "util/mem/record/jobs.h"
#include "util/mem/sample.h"
#include "util/session.h"
#include "mem/read/jobs.h"

/* Go's smallest stack, and its alignment. No such block is in use by two jobs. */
#define STACK_BLOCK	SZ_2K

/* A large stack counts as several jobs, unless it is a goroutine's. */
struct job {
	struct job_key {
		u64 process;
		u64 goroutine;		/* or 0 */
		u64 block;		/* of the stack; 0 for all of a goroutine's */
	} key;
	u32 thread;			/* of its latest sample */
	bool moved;			/* from a thread that lives on */
};

void mem_jobs__init(struct mem_jobs *jobs, struct mem_reader *reader)
{
	*jobs = (struct mem_jobs){ .reader = reader };
	mem_set__init(&jobs->all, sizeof(struct job), sizeof(struct job_key));
}

void mem_jobs__exit(struct mem_jobs *jobs)
{
	mem_set__exit(&jobs->all);
}

int mem_jobs__find(struct mem_jobs *jobs, const struct mem_access *access)
{
	struct job_key key = { .process = access->thread->process->id };
	u32 thread = access->thread->id, known = jobs->all.nr;
	const struct mem_job_regs *regs;
	struct job *job;
	bool moved;

	if (!perf_sample__regs(access->sample))
		return 0;
	/* A pipe tells of its machine only as it is read. */
	jobs->regs = jobs->regs ?: mem_job_regs__find(&jobs->reader->session->header.env);
	regs = jobs->regs;

	key.block = regs ? mem_sample__user_reg(access->sample, regs->sp) / STACK_BLOCK : 0;
	if (!key.block)
		return 0;
	if (mem_symbols__is_go(&jobs->reader->symbols, mem_reader__code(jobs->reader, access)))
		key.goroutine = mem_sample__user_reg(access->sample, regs->goroutine);

	job = mem_set__findnew(&jobs->all, &key);
	if (IS_ERR(job))
		return PTR_ERR(job);
	moved = jobs->all.nr == known && job->thread != thread &&
		mem_reader__thread(jobs->reader, job->thread)->end > access->clock;
	job->thread = thread;

	/* C code in a Go program has anything in that register, but its stack never moves. */
	if (key.goroutine) {
		key.block = 0;
		job = mem_set__findnew(&jobs->all, &key);
		if (IS_ERR(job))
			return PTR_ERR(job);
	}
	job->moved |= moved;
	return job - (struct job *)jobs->all.entries + 1;
}

u32 mem_jobs__worker(const struct mem_jobs *jobs, const struct mem_thread *thread, u32 job)
{
	if (job && ((struct job *)jobs->all.entries)[job - 1].moved)
		return jobs->reader->tasks.threads.nr + job - 1;
	return thread->task;
}

u32 mem_jobs__nr_workers(const struct mem_jobs *jobs)
{
	return jobs->reader->tasks.threads.nr + jobs->all.nr;
}
