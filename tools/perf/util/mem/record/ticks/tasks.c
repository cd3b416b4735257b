// SPDX-License-Identifier: GPL-2.0
/* The tables of threads and processes. They hold only the active ones, so they don't grow. */
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>
#include "util/mem/record/ticks/code/binary.h"
#include "util/mem/record/ticks/tasks.h"
#include "util/mem/record/ticks/watch.h"
#include "util/time-utils.h"

/* A sweep comes with each round, so this is some ten seconds. */
#define IDLE_SWEEPS	300
/* A thread's last ticks may be read a round after its exit. */
#define EXITED_SWEEPS	2
/* A steady timer misses over a twentieth of a thread that ends with fewer. */
#define FEW_TICKS	10

static size_t hash_id(long id, void *ctx __maybe_unused)
{
	return id;
}

static bool is_same_id(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

void tick_tasks__init(struct tick_tasks *tasks)
{
	hashmap__init(&tasks->threads, hash_id, is_same_id, NULL);
	hashmap__init(&tasks->processes, hash_id, is_same_id, NULL);
	INIT_LIST_HEAD(&tasks->binaries);
	INIT_LIST_HEAD(&tasks->waits.orphans);
}

static struct tick_process *get_process(struct tick_tasks *tasks, pid_t pid)
{
	struct tick_process *process;

	if (!hashmap__find(&tasks->processes, pid, &process)) {
		process = zalloc(sizeof(*process));
		if (!process || hashmap__add(&tasks->processes, pid, process)) {
			free(process);
			return NULL;
		}
		tasks->newest_process = rdclock();
		process->pid = pid;
		process->binaries = &tasks->binaries;
		INIT_LIST_HEAD(&process->code);
	}
	process->nr_threads++;
	return process;
}

static void put_process(struct tick_tasks *tasks, struct tick_process *process)
{
	if (!process || --process->nr_threads)
		return;

	hashmap__delete(&tasks->processes, process->pid, NULL, NULL);
	tick_process__close(process);
	free(process);
}

/* A tid may come to be in another process, and a process may exec. */
static long thread_key(pid_t pid, pid_t tid)
{
	return (unsigned long)((u64)pid << 32 | (u32)tid);
}

static void restart_if_stale(struct tick_tasks *tasks, struct tick_thread *thread)
{
	if (thread->generation == thread->process->generation)
		return;

	tick_waits__drop(&tasks->waits, thread, TICK_SKIP_CODE_CHANGED);
	memset(&thread->picker, 0, sizeof(thread->picker));
	thread->stack_end = 0;
	tasks->newest_process = rdclock();
	thread->exited = false;
	thread->generation = thread->process->generation;
}

struct tick_thread *tick_tasks__thread(struct tick_tasks *tasks, pid_t pid, pid_t tid)
{
	struct tick_thread *thread;

	if (!hashmap__find(&tasks->threads, thread_key(pid, tid), &thread)) {
		thread = zalloc(sizeof(*thread));
		if (!thread)
			return NULL;
		thread->tid = tid;
		thread->process = get_process(tasks, pid);
		INIT_LIST_HEAD(&thread->waits);
		if (!thread->process ||
		    hashmap__add(&tasks->threads, thread_key(pid, tid), thread)) {
			put_process(tasks, thread->process);
			free(thread);
			return NULL;
		}
	}
	restart_if_stale(tasks, thread);
	thread->idle_sweeps = 0;
	thread->process->tid = thread->exited ? pid : tid;
	return thread;
}

void tick_tasks__apply(struct tick_tasks *tasks, const struct tick_change *change)
{
	struct tick_process *process;
	struct tick_thread *thread = NULL;
	struct hashmap_entry *entry;
	size_t bucket;

	if (!change) {
		hashmap__for_each_entry((&tasks->processes), entry, bucket)
			tick_process__close(entry->pvalue);
	} else if (change->kind == TICK_CHANGE_EXIT) {
		if (hashmap__find(&tasks->threads, thread_key(change->pid, change->tid), &thread))
			thread->exited = true;
		tasks->short_lives += !thread || thread->ticks < FEW_TICKS;
	} else if (hashmap__find(&tasks->processes, change->pid, &process)) {
		if (change->kind == TICK_CHANGE_PROCESS)
			tick_process__close(process);
		else
			tick_process__forget_code(process, change->start, change->end);
	}
}

static void remove_thread(struct tick_tasks *tasks, struct tick_thread *thread)
{
	if (thread->exited)
		tick_waits__orphan(&tasks->waits, thread);
	else
		tick_waits__drop(&tasks->waits, thread, TICK_SKIP_NOT_REACHED);
	hashmap__delete(&tasks->threads, thread_key(thread->process->pid, thread->tid), NULL, NULL);
	put_process(tasks, thread->process);
	free(thread);
}

void tick_tasks__sweep(struct tick_tasks *tasks)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	tasks->waits.any_new = false;
	tasks->waits.any_set = false;
	hashmap__for_each_entry_safe((&tasks->threads), entry, next, bucket) {
		struct tick_thread *thread = entry->pvalue;

		restart_if_stale(tasks, thread);
		if (++thread->idle_sweeps > (thread->exited ? EXITED_SWEEPS : IDLE_SWEEPS))
			remove_thread(tasks, thread);
		else if (!thread->exited)
			tick_waits__set_breakpoints(&tasks->waits, thread);
	}
	tick_binaries__sweep(&tasks->binaries, IDLE_SWEEPS);
}

void tick_tasks__exit(struct tick_tasks *tasks)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	hashmap__for_each_entry_safe((&tasks->threads), entry, next, bucket)
		remove_thread(tasks, entry->pvalue);
	tick_waits__exit(&tasks->waits);
	tick_binaries__sweep(&tasks->binaries, 0);
	hashmap__clear(&tasks->threads);
	hashmap__clear(&tasks->processes);
}
