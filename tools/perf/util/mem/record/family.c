// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <perf/threadmap.h>
#include "util/base/set.h"
#include "util/debug.h"
#include "util/mem/compat.h"
#include "util/mem/record/family.h"
#include "util/mem/record/proc.h"
#include "util/strbuf.h"

struct process {
	u64 pid;
	struct proc_stat stat;
	bool is_root;
};

/* Not every kernel lists a process's children, so this asks each for its parent. */
static void read_all(struct mem_set *all, struct perf_thread_map *threads)
{
	DIR *proc = opendir("/proc");
	struct process *process;
	struct dirent *entry;

	mem_set__init(all, sizeof(struct process), sizeof(u64));
	while (proc && (entry = readdir(proc))) {
		struct process found = { .pid = atoi(entry->d_name) };

		if (!found.pid || (pid_t)found.pid == getpid())
			continue;
		found.stat = mem_proc__stat(found.pid, /*alone=*/false);
		process = mem_set__findnew(all, &found);
		if (!IS_ERR(process))
			*process = found;
	}
	if (proc)
		closedir(proc);

	for (int i = 0; i < perf_thread_map__nr(threads); i++) {
		process = mem_set__find(all, &(u64){ perf_thread_map__pid(threads, i) });
		if (process)
			process->is_root = true;
	}
}

static bool is_in_family(const struct mem_set *all, const struct process *process)
{
	/* Ids that were reused while they were read could make a circle. */
	for (u32 steps = 0; process && !process->is_root && steps < all->nr; steps++)
		process = mem_set__find(all, &process->stat.parent);
	return process && process->is_root;
}

struct mem_cpu_time mem_family__cpu_time(struct perf_thread_map *threads)
{
	struct mem_cpu_time time = {};
	struct mem_set all;

	read_all(&all, threads);
	for (u32 i = 0; i < all.nr; i++) {
		const struct process *process = mem_set__entry(&all, i);

		if (is_in_family(&all, process)) {
			time.user += process->stat.user + process->stat.children_user;
			time.kernel += process->stat.kernel + process->stat.children_kernel;
		}
	}
	mem_set__exit(&all);
	return time;
}

static int add_threads(struct strbuf *tids, struct perf_thread_map *threads)
{
	int err = 0;

	for (int i = 0; !err && i < perf_thread_map__nr(threads); i++)
		err = strbuf_add(tids, &(pid_t){ perf_thread_map__pid(threads, i) }, sizeof(pid_t));
	return err;
}

/* Opening a process's maps takes the same right as opening an event on it. */
static int add_process(struct strbuf *tids, pid_t pid, int *added, int *refused)
{
	int maps = mem_proc__open(pid, "maps"), err;
	struct perf_thread_map *threads;

	*refused += maps == -EACCES;
	if (maps < 0)
		return 0;
	close(maps);

	threads = thread_map__new_by_pid(pid);
	*added += !!threads;
	err = threads ? add_threads(tids, threads) : 0;
	perf_thread_map__put(threads);
	return err;
}

int evlist__add_family(struct evlist *evlist)
{
	struct perf_evlist *core = evlist__core(evlist);
	struct strbuf tids = STRBUF_INIT;
	int added = 0, refused = 0, err = add_threads(&tids, core->threads);
	struct mem_set all;

	read_all(&all, core->threads);
	for (u32 i = 0; !err && i < all.nr; i++) {
		const struct process *process = mem_set__entry(&all, i);

		if (!process->is_root && process->stat.state != 'Z' && is_in_family(&all, process))
			err = add_process(&tids, process->pid, &added, &refused);
	}

	if (!err && added) {
		struct perf_thread_map *threads;

		threads = perf_thread_map__new_array(tids.len / sizeof(pid_t), (pid_t *)tids.buf);
		if (threads)
			perf_evlist__set_maps(core, core->user_requested_cpus, threads);
		err = threads ? 0 : -ENOMEM;
		perf_thread_map__put(threads);
		pr_info("Also recording %d process%s that the target has started (-i leaves them out).\n",
			added, added == 1 ? "" : "es");
	}
	if (refused)
		pr_warning("%d of the target's processes can't be recorded by this user.\n",
			   refused);
	mem_set__exit(&all);
	strbuf_release(&tids);
	return err;
}
