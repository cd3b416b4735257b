// SPDX-License-Identifier: GPL-2.0
/*
 * A job is what runs on one stack. Most never leave their thread, but a goroutine
 * or a fiber may, more often than it is sampled. Its stack shows that it is one
 * job, since threads that live together have none in common.
 */
#include <linux/kernel.h>
#include <linux/sizes.h>
#include "util/mem/sample.h"
#include "mem/report/share/share.h"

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

void share__init_jobs(struct share *share)
{
	mem_set__init(&share->jobs, sizeof(struct job), sizeof(struct job_key));
}

int share__find_job(struct share *share, const struct mem_access *access,
		    const struct mem_mapping *code)
{
	struct job_key key = { .process = access->thread->process->id };
	const struct mem_job_regs *regs = share->job_regs;
	u32 thread = access->thread->id, known = share->jobs.nr;
	struct job *job;
	bool moved;

	key.block = regs ? mem_sample__user_reg(access->sample, regs->sp) / STACK_BLOCK : 0;
	if (!key.block)
		return 0;
	if (mem_symbols__is_go(&share->reader->symbols, code))
		key.goroutine = mem_sample__user_reg(access->sample, regs->goroutine);

	job = mem_set__findnew(&share->jobs, &key);
	if (IS_ERR(job))
		return PTR_ERR(job);
	moved = share->jobs.nr == known && job->thread != thread &&
		mem_reader__thread(share->reader, job->thread)->end > access->clock;
	job->thread = thread;

	/* C code in a Go program has anything in that register, but its stack never moves. */
	if (key.goroutine) {
		key.block = 0;
		job = mem_set__findnew(&share->jobs, &key);
		if (IS_ERR(job))
			return PTR_ERR(job);
	}
	job->moved |= moved;
	return job - (struct job *)share->jobs.entries + 1;
}

u32 share__worker(const struct share *share, const struct mem_thread *thread, u32 job)
{
	if (job && ((struct job *)share->jobs.entries)[job - 1].moved)
		return share->reader->tasks.threads.nr + job - 1;
	return thread->task;
}

u32 share__nr_workers(const struct share *share)
{
	return share->reader->tasks.threads.nr + share->jobs.nr;
}
