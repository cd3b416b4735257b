// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing can be asked of a process that has exited, and nothing warns of an
 * exit. So a thread keeps looking at the processes that records come from, often
 * while they are young. What it last saw is written some time after the process
 * has ended, or when the file does.
 */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/base/set.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/format/carrier.h"
#include "util/mem/format/ticks.h"
#include "util/mem/record/part.h"
#include "util/mem/record/proc.h"
#include "util/mem/record/residency/history.h"
#include "util/mem/record/residency/smaps.h"
#include "util/mutex.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/time-utils.h"

/* Between these, looks are apart by a part of the youngest process's age. */
#define MIN_INTERVAL	((u64)10 * NSEC_PER_MSEC)
#define MAX_INTERVAL	((u64)500 * NSEC_PER_MSEC)
#define AGE_PARTS	4
/* Reading smaps walks all page tables, so it gets one part in this many of a CPU. */
#define TIME_PARTS	250
/* It may be so far ahead with that, or a short program would be seen only as it fills. */
#define CREDIT		((u64)4 * NSEC_PER_SEC)

/* Until there are this many more, ended processes stay in memory. */
#define SPARE_PROCESSES	32

struct task {
	u64 pid;
	pid_t tid;			/* one that ran: the first thread may have exited */
};

struct process {
	struct task task;
	struct resident_history history;
};

struct residency_recorder {
	const struct mem_recording *recording;
	bool has_trace;			/* so samples come without records */
	bool started;
	pthread_t looker;

	struct mutex looking;		/* for these three; taken before @lock */
	struct mem_set processes;
	u32 nr_alive;			/* when the ended ones were last written */
	int err;

	struct mutex lock;		/* for the rest */
	struct cond wake;
	struct mem_set heard;		/* the tasks with records since the last look */
	u64 record_time;		/* the latest */
	u64 youngest, due;		/* by rdclock() */
	bool asked, stop;
};

static u64 interval(const struct residency_recorder *recorder, u64 now)
{
	return min(max((now - recorder->youngest) / AGE_PARTS, MIN_INTERVAL), MAX_INTERVAL);
}

static int look_at(struct process *process, u64 time)
{
	const struct task *task = &process->task;
	const struct resident_vmas *latest = &process->history.latest;
	struct resident_vmas look = {};
	int err = resident_vmas__probe(&look, latest, task->pid, task->pid, time);

	if (!err && !look.nr && task->tid != (pid_t)task->pid)
		err = resident_vmas__probe(&look, latest, task->pid, task->tid, time);
	if (!err && look.nr)
		err = resident_history__add(&process->history, &look);
	resident_vmas__exit(&look);
	return err;
}

/* Looks at the processes that were heard of, or at @all. Returns whether any is new. */
static bool look(struct residency_recorder *recorder, bool all)
{
	struct mem_set *processes = &recorder->processes, heard;
	u32 known = processes->nr;
	int err = recorder->err;
	u64 time;

	mutex_lock(&recorder->lock);
	heard = recorder->heard;
	mem_set__init(&recorder->heard, sizeof(struct task), sizeof(u64));
	time = recorder->record_time;
	mutex_unlock(&recorder->lock);

	for (u32 i = 0; !err && i < heard.nr; i++) {
		const struct task *task = mem_set__entry(&heard, i);
		struct process *process = mem_set__findnew(processes, task);

		err = PTR_ERR_OR_ZERO(process);
		if (err)
			break;
		process->task = *task;
		err = all ? 0 : look_at(process, time);
	}
	for (u32 i = 0; !err && all && i < processes->nr; i++)
		err = look_at(mem_set__entry(processes, i), time);

	mem_set__exit(&heard);
	recorder->err = err;
	return processes->nr > known;
}

static void *keep_looking(void *priv)
{
	struct residency_recorder *recorder = priv;
	u64 rested = 0;

	mutex_lock(&recorder->lock);
	while (!recorder->stop) {
		u64 start = rdclock(), cost = mem_proc__cpu_time();
		bool any_new;

		if (!recorder->asked) {
			cond_wait(&recorder->wake, &recorder->lock);
			continue;
		}
		mutex_unlock(&recorder->lock);

		mutex_lock(&recorder->looking);
		any_new = look(recorder, recorder->has_trace);
		mutex_unlock(&recorder->looking);
		cost = mem_proc__cpu_time() - cost;
		rested = max(rested, start - min(start, CREDIT)) + cost * TIME_PARTS;

		mutex_lock(&recorder->lock);
		if (any_new)
			recorder->youngest = start;
		recorder->due = max(start + interval(recorder, start), rested);
		recorder->asked = false;
	}
	mutex_unlock(&recorder->lock);
	return NULL;
}

/* Until the recording starts, ticks show the kernel's fields here, and not those that they add. */
static bool has_page_sizes(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if ((evsel->core.attr.sample_type & PERF_SAMPLE_DATA_PAGE_SIZE) ||
		    tick_attr__is_ticks(&evsel->core.attr))
			return true;
	}
	return false;
}

static int residency_create(void **part, struct mem_recording *recording)
{
	const struct record_opts *opts = recording->opts;
	struct residency_recorder *recorder;

	if (recording->no_smaps || opts->overwrite ||
	    !(opts->sample_phys_addr || opts->sample_data_page_size ||
	      has_page_sizes(recording->evlist)))
		return 0;

	recorder = zalloc(sizeof(*recorder));
	if (!recorder)
		return -ENOMEM;
	recorder->recording = recording;
	recorder->has_trace = opts->full_auxtrace;
	mem_set__init(&recorder->processes, sizeof(struct process), sizeof(u64));
	mem_set__init(&recorder->heard, sizeof(struct task), sizeof(u64));
	mutex_init(&recorder->looking);
	mutex_init(&recorder->lock);
	cond_init(&recorder->wake);
	*part = recorder;
	return 0;
}

static int residency_start(void *part, const struct perf_event_mmap_page *page __maybe_unused)
{
	struct residency_recorder *recorder = part;
	u64 fields = __evlist__combined_sample_type(recorder->recording->evlist);
	sigset_t all, old;
	int err;

	/* A look is placed among the mappings by the time of the records that came before it. */
	if (!(fields & PERF_SAMPLE_ADDR) || !(fields & PERF_SAMPLE_TIME))
		return 0;

	recorder->youngest = rdclock();
	recorder->due = recorder->youngest + MIN_INTERVAL;

	/* perf record counts on signals to interrupt its own thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(&recorder->looker, NULL, keep_looking, recorder);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (err) {
		pr_err("Can't start the thread that reads smaps. --no-smaps does without it.\n");
		return -err;
	}
	pthread_setname_np(recorder->looker, "perf-smaps");
	recorder->started = true;
	return 0;
}

static void see_record(struct residency_recorder *recorder, union perf_event *event)
{
	struct perf_sample sample;
	struct task *task;

	perf_sample__init(&sample, /*all=*/false);
	if (event->header.type >= PERF_RECORD_USER_TYPE_START ||
	    evlist__parse_sample(recorder->recording->evlist, event, &sample) ||
	    sample.time == ULLONG_MAX)
		goto out;

	recorder->record_time = max(recorder->record_time, sample.time);
	if ((s32)sample.pid <= 0)
		goto out;

	/* If memory runs out, the process is merely not looked at. */
	task = mem_set__findnew(&recorder->heard, &(u64){ sample.pid });
	if (!IS_ERR(task))
		task->tid = sample.tid;
out:
	perf_sample__exit(&sample);
}

static int residency_see_records(void *part, void *records, size_t size)
{
	struct residency_recorder *recorder = part;
	union perf_event *event;

	mutex_lock(&recorder->lock);
	mem_records__for_each(event, records, size)
		see_record(recorder, event);
	mutex_unlock(&recorder->lock);
	return 0;
}

/* A process must be heard of while it still runs. */
static int residency_timeout(void *part)
{
	struct residency_recorder *recorder = part;
	u64 now, wait;

	mutex_lock(&recorder->lock);
	now = rdclock();
	wait = now < recorder->due ? recorder->due - now : interval(recorder, now);
	mutex_unlock(&recorder->lock);

	return DIV_ROUND_UP(wait, NSEC_PER_MSEC);
}

static void forget(struct mem_set *processes)
{
	for (u32 i = 0; i < processes->nr; i++)
		resident_history__exit(&((struct process *)mem_set__entry(processes, i))->history);
	mem_set__exit(processes);
}

/* Writes and forgets the processes that have ended, or @all. Needs the lock "looking". */
static int write_processes(struct residency_recorder *recorder, bool all)
{
	struct mem_carrier carrier = { .tag = RESIDENCY_TAG, .version = RESIDENCY_VERSION };
	struct thp_modes modes = thp_modes__probe();
	struct mem_set old = recorder->processes;
	int err;

	carrier.unit = evlist__first(recorder->recording->evlist)->unit ?: "";
	thp_modes__write(&modes, &carrier);

	mem_set__init(&recorder->processes, sizeof(struct process), sizeof(u64));
	for (u32 i = 0; i < old.nr; i++) {
		struct process *process = mem_set__entry(&old, i), *kept = NULL;

		if (!all && (!kill(process->task.pid, 0) || errno != ESRCH))
			kept = mem_set__findnew(&recorder->processes, &process->task);
		if (!IS_ERR_OR_NULL(kept)) {
			*kept = *process;
			process->history = (struct resident_history){};
		}
		resident_vmas__write(&process->history.past, &carrier);
		resident_vmas__write(&process->history.latest, &carrier);
	}
	forget(&old);
	recorder->nr_alive = recorder->processes.nr;

	/* The samples are worth having without it. */
	err = recorder->err ?: carrier.err;
	if (err && all)
		pr_warning("Not enough memory to record what is resident.\n");
	err = err ? 0 : recorder->recording->write(recorder->recording->to, carrier.records.buf,
						   carrier.records.len);
	strbuf_release(&carrier.records);
	return err;
}

static int residency_end_round(void *part)
{
	struct residency_recorder *recorder = part;
	int err = 0;

	if (mutex_trylock(&recorder->looking)) {
		if (recorder->processes.nr > 2 * recorder->nr_alive + SPARE_PROCESSES)
			err = write_processes(recorder, /*all=*/false);
		mutex_unlock(&recorder->looking);
	}

	mutex_lock(&recorder->lock);
	if (rdclock() >= recorder->due && (recorder->heard.nr || recorder->has_trace)) {
		recorder->asked = true;
		cond_signal(&recorder->wake);
	}
	mutex_unlock(&recorder->lock);
	return err;
}

static int residency_end_file(void *part, bool last __maybe_unused)
{
	struct residency_recorder *recorder = part;
	int err;

	if (!recorder->started)
		return 0;

	mutex_lock(&recorder->looking);
	look(recorder, /*all=*/true);
	err = write_processes(recorder, /*all=*/true);
	mutex_unlock(&recorder->looking);
	return err;
}

static void residency_destroy(void *part)
{
	struct residency_recorder *recorder = part;

	mutex_lock(&recorder->lock);
	recorder->stop = true;
	cond_signal(&recorder->wake);
	mutex_unlock(&recorder->lock);
	if (recorder->started)
		pthread_join(recorder->looker, NULL);

	forget(&recorder->processes);
	mem_set__exit(&recorder->heard);
	cond_destroy(&recorder->wake);
	mutex_destroy(&recorder->lock);
	mutex_destroy(&recorder->looking);
	free(recorder);
}

const struct mem_part_ops mem_part_residency = {
	.create		= residency_create,
	.start		= residency_start,
	.see_records	= residency_see_records,
	.end_round	= residency_end_round,
	.timeout	= residency_timeout,
	.end_file	= residency_end_file,
	.destroy	= residency_destroy,
};
