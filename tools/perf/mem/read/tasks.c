// SPDX-License-Identifier: GPL-2.0
/* Which thread and process a tid and a pid stand for, as the recording goes on. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <linux/err.h>
#include "util/event.h"
#include "mem/read/ranges.h"
#include "mem/read/tasks.h"
#include "mem/read/uses.h"

void mem_tasks__exit(struct mem_tasks *tasks)
{
	for (size_t i = 0; i < tasks->processes.nr; i++) {
		struct mem_process *process = tasks->processes.items[i];

		mem_ranges__put(process->ranges);
	}
	mem_objects__exit(&tasks->mappings.objects);
	mem_pool__exit(&tasks->threads);
	mem_pool__exit(&tasks->processes);
	mem_pool__exit(&tasks->mappings.pool);
	mem_set__exit(&tasks->tids);
	mem_set__exit(&tasks->pids);
}

static void *hand_over(struct mem_set *set, s64 number, void *task)
{
	struct mem_kept *holder = mem_kept__findnew(set, number);

	if (!holder)
		return NULL;
	holder->data = task;
	return task;
}

static void forget_ranges(struct mem_process *process)
{
	mem_ranges__put(process->ranges);
	process->ranges = NULL;
}

static struct mem_process *new_process(struct mem_tasks *tasks, s32 pid, u64 clock)
{
	struct mem_process *process = mem_pool__new(&tasks->processes, sizeof(*process));
	struct mem_process *old = mem_kept__data(&tasks->pids, pid);

	if (!process)
		return NULL;

	if (old) {
		old->end = min(old->end, clock);
		forget_ranges(old);
	}
	process->pid = pid;
	process->start = clock;
	process->end = ULLONG_MAX;
	if (pid)
		snprintf(process->comm, sizeof(process->comm), ":%d", pid);
	else
		snprintf(process->comm, sizeof(process->comm), "swapper");
	return hand_over(&tasks->pids, pid, process);
}

static struct mem_thread *thread_of(struct mem_tasks *tasks, s32 tid)
{
	struct mem_thread **recent = &tasks->recent[(u32)tid % MEM_RECENT_THREADS];

	if (!*recent || (*recent)->tid != tid)
		*recent = mem_kept__data(&tasks->tids, tid);
	return *recent;
}

static struct mem_thread *new_thread(struct mem_tasks *tasks, struct mem_process *process, s32 tid,
				     u64 start)
{
	struct mem_thread *thread, *old;

	thread = process ? mem_pool__new(&tasks->threads, sizeof(*thread)) : NULL;
	if (!thread)
		return NULL;

	/* If the tid's last holder is still there, its EXIT record was lost. */
	old = thread_of(tasks, tid);
	if (old && start)
		old->end = min(old->end, start);

	thread->task = thread->id;
	thread->tid = tid;
	thread->start = start;
	thread->end = ULLONG_MAX;
	thread->process = process;
	memcpy(thread->comm, process->comm, MEM_COMM_LEN);
	process->nr_threads++;
	/* Threads that the recording never named may outlive those that it did. */
	process->end = ULLONG_MAX;
	tasks->recent[(u32)tid % MEM_RECENT_THREADS] = thread;
	return hand_over(&tasks->tids, tid, thread);
}

struct mem_thread *mem_tasks__thread(struct mem_tasks *tasks, s32 pid, s32 tid, bool running,
				     u64 clock)
{
	struct mem_thread *thread = thread_of(tasks, tid);
	struct mem_process *process;
	bool known = thread && (thread->process->pid == pid || pid == -1);

	if (known && !(running && thread->exited))
		return thread;

	process = mem_kept__data(&tasks->pids, pid);
	if (!process)
		process = new_process(tasks, pid, 0);
	else if (known && tid == pid)	/* used again, and its FORK record was lost */
		process = new_process(tasks, pid, clock);
	return new_thread(tasks, process, tid, known ? thread->end : 0);
}

static int process_comm(struct mem_tasks *tasks, const struct perf_record_comm *comm, u64 clock)
{
	struct mem_thread *old = thread_of(tasks, comm->tid), *thread;

	if (comm->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		thread = new_thread(tasks, new_process(tasks, comm->pid, clock), comm->tid, clock);
	else
		thread = mem_tasks__thread(tasks, comm->pid, comm->tid, true, clock);
	if (!thread)
		return -ENOMEM;

	if (old && !old->exited && old->process->pid == thread->process->pid)
		thread->task = old->task;

	snprintf(thread->comm, sizeof(thread->comm), "%.*s", MEM_COMM_LEN - 1, comm->comm);
	if (comm->pid == comm->tid)
		memcpy(thread->process->comm, thread->comm, MEM_COMM_LEN);
	return 0;
}

/* With a coarse clock, a child's first mappings can have its FORK's time, and come before it. */
static int keep_early_mappings(struct mem_process *child, struct mem_range_node *early)
{
	for (const struct mem_range *range = mem_ranges__from(early, 0); range;
	     range = mem_ranges__from(early, range->end)) {
		const struct mem_mapping *mapping = range->mapping;

		if (mapping->time != child->start)
			continue;
		if (mem_ranges__assign(&child->ranges, range->start, range->end, range->mapping))
			return -ENOMEM;
		child->has_anon |= mapping->process->has_anon;
		child->has_shared |= mapping->process->has_shared;
	}
	return 0;
}

static struct mem_process *fork_process(struct mem_tasks *tasks, struct mem_process *parent,
					s32 pid, u64 clock)
{
	struct mem_process *old = mem_kept__data(&tasks->pids, pid);
	struct mem_range_node *early = old && !old->start ? mem_ranges__get(old->ranges) : NULL;
	struct mem_process *child = new_process(tasks, pid, clock);

	if (child) {
		parent->nr_forks++;
		child->parent = parent;
		child->program = parent->program;
		memcpy(child->comm, parent->comm, MEM_COMM_LEN);
		child->ranges = mem_ranges__get(parent->ranges);
		child->has_anon = parent->has_anon;
		child->has_shared = parent->has_shared;
	}
	if (child && keep_early_mappings(child, early))
		child = NULL;
	mem_ranges__put(early);
	return child;
}

static int process_fork(struct mem_tasks *tasks, const struct perf_record_fork *fork, u64 clock)
{
	struct mem_thread *parent, *child;
	struct mem_process *process;

	/* perf made this one up, for a task that was there before it. */
	if (fork->header.misc & PERF_RECORD_MISC_FORK_EXEC) {
		child = mem_tasks__thread(tasks, fork->pid, fork->tid, false, clock);
		if (child && fork->pid == fork->tid)
			child->process->ppid = fork->ppid;
		return child ? 0 : -ENOMEM;
	}

	parent = mem_tasks__thread(tasks, fork->ppid, fork->ptid, false, clock);
	if (!parent)
		return -ENOMEM;

	if (fork->pid == fork->ppid)
		process = parent->process;
	else if (fork->pid == fork->tid)
		process = fork_process(tasks, parent->process, fork->pid, clock);
	else
		process = mem_kept__data(&tasks->pids, (s32)fork->pid) ?:
			  new_process(tasks, fork->pid, 0);

	child = new_thread(tasks, process, fork->tid, clock);
	if (!child)
		return -ENOMEM;
	memcpy(child->comm, parent->comm, MEM_COMM_LEN);
	if (process == parent->process)
		mem_use__new_thread(parent);
	return 0;
}

/*
 * The ranges stay a while: the kernel still touches them on its way out. They
 * stay for good if the process may have threads that the recording never named.
 */
static void retire(struct mem_tasks *tasks, struct mem_process *process)
{
	struct mem_process **slot = &tasks->exits[tasks->nr_exits++ % MEM_RECENT_EXITS];

	if (*slot && (*slot)->start && !(*slot)->nr_threads && !tasks->late_samples)
		forget_ranges(*slot);
	*slot = process;
}

static void process_exit(struct mem_tasks *tasks, const struct perf_record_fork *exit, u64 clock)
{
	struct mem_thread *thread = thread_of(tasks, exit->tid);

	if (!thread || thread->exited)
		return;

	thread->exited = true;
	thread->end = clock;
	if (!--thread->process->nr_threads) {
		thread->process->end = min(thread->process->end, clock);
		retire(tasks, thread->process);
	}
}

static int process_mmap(struct mem_tasks *tasks, const union perf_event *event, u64 clock)
{
	struct mem_mapping announced = { .time = clock };
	struct mem_thread *thread;

	thread = mem_tasks__thread(tasks, event->mmap.pid, event->mmap.tid, true, clock);
	if (!thread || mem_mapping__parse(&announced, &tasks->mappings.objects, event))
		return -ENOMEM;
	if (announced.end <= announced.start)
		return 0;
	return mem_thread__map(thread, &tasks->mappings, &announced);
}

int mem_tasks__process_event(struct mem_tasks *tasks, const union perf_event *event, u64 clock)
{
	switch (event->header.type) {
	case PERF_RECORD_COMM:
		return process_comm(tasks, &event->comm, clock);
	case PERF_RECORD_FORK:
		return process_fork(tasks, &event->fork, clock);
	case PERF_RECORD_EXIT:
		process_exit(tasks, &event->fork, clock);
		return 0;
	default:
		return process_mmap(tasks, event, clock);
	}
}

static bool same_program(const struct mem_process *a, const struct mem_process *b)
{
	return a->program && b->program && a->program->object == b->program->object &&
	       a->program->start == b->program->start;
}

static bool descends_from(const struct mem_process *process, const struct mem_process *ancestor)
{
	while (process && process != ancestor)
		process = process->parent;
	return process;
}

/* Processes with one program and one parent, which the recording leaves out. */
struct brood {
	struct brood_key {
		u64 start;
		u32 program;
		s32 ppid;
	} key;
	struct mem_process *eldest;
};

/* Such as the backends of a server, when those alone are recorded. */
static int find_siblings(struct mem_set *broods, struct mem_process *orphan)
{
	const struct mem_mapping *program = orphan->program;
	struct brood_key key = { program->start, program->object->id, orphan->ppid };
	struct brood *brood = mem_set__findnew(broods, &key);

	if (IS_ERR(brood))
		return PTR_ERR(brood);

	brood->eldest = brood->eldest ?: orphan;
	orphan->family = brood->eldest;
	return 0;
}

static int find_parents(struct mem_tasks *tasks)
{
	struct mem_set broods;
	int err = 0;

	/* Turn the clock back: each pid goes to its first holder. */
	for (size_t i = tasks->processes.nr; i--; ) {
		struct mem_process *process = tasks->processes.items[i];

		hand_over(&tasks->pids, process->pid, process);
	}

	mem_set__init(&broods, sizeof(struct brood), sizeof(struct brood_key));
	for (size_t i = 0; i < tasks->processes.nr && !err; i++) {
		struct mem_process *child = tasks->processes.items[i];
		struct mem_process *parent = mem_kept__data(&tasks->pids, child->ppid);

		if (!child->ppid || child->start || !child->program)
			continue;
		/* An exec would have loaded another program, or the same one elsewhere. */
		if (!parent || !parent->program)
			err = find_siblings(&broods, child);
		else if (same_program(child, parent) && !descends_from(parent, child))
			child->parent = parent;
	}
	mem_set__exit(&broods);
	return err;
}

int mem_tasks__finish(struct mem_tasks *tasks)
{
	int err = find_parents(tasks);

	for (size_t i = 0; i < tasks->processes.nr; i++) {
		struct mem_process *process = tasks->processes.items[i], *ancestor = process;

		while (!ancestor->family && ancestor->parent)
			ancestor = ancestor->parent;
		process->family = ancestor->family ?: ancestor;
	}
	for (size_t i = 0; i < tasks->threads.nr; i++) {
		struct mem_thread *thread = tasks->threads.items[i];

		thread->end = min(thread->end, thread->process->end);
	}
	return err;
}
