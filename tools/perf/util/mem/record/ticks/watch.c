// SPDX-License-Identifier: GPL-2.0
/* The log of faults, mappings, execs and exits that samples are checked against. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include <perf/mmap.h>
#include <sys/epoll.h>
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/record/ticks/watch.h"
#include "util/mmap.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/thread_map.h"
#include "util/util.h"

#define LARGEST_RECORD	(sizeof(struct perf_record_mmap2) + 64)

/* A thread that has ended is taken out of the map, so each list of events needs its own. */
static struct perf_thread_map *copy_threads(struct perf_thread_map *threads)
{
	int nr = perf_thread_map__nr(threads);
	struct perf_thread_map *copy = perf_thread_map__new_array(nr, NULL);

	for (int i = 0; copy && i < nr; i++)
		perf_thread_map__set_pid(copy, i, perf_thread_map__pid(threads, i));
	return copy;
}

static struct perf_thread_map *watched_threads(struct evlist *recorded, struct target *target)
{
	if (target->system_wide || target->cpu_list)
		return perf_thread_map__new_dummy();
	if (!target__has_task(target))
		return thread_map__new_by_tid(evlist__workload_pid(recorded));
	if (target->pid)
		return copy_threads(evlist__core(recorded)->threads);
	/* Taken as a pid, a thread's id stands for all that share its memory. */
	return thread_map__new_processes(target);
}

static int add_event(struct tick_watch *watch, bool data, struct evlist *recorded,
		     struct target *target, const struct perf_event_attr *like)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= data ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_DUMMY,
		.sample_period	= 1,
		.sample_type	= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
		.sample_id_all	= 1,
		.inherit	= 1,
		/* A system call can copy a page on write too. */
		.exclude_kernel	= !data,
		.exclude_hv	= 1,
		.mmap_data	= data,
		.mmap		= !data,
		.comm		= !data,
		.task		= !data,
		.use_clockid	= like->use_clockid,
		.clockid	= like->clockid,
	};
	struct perf_thread_map *threads = watched_threads(recorded, target);
	struct perf_cpu_map *cpus = perf_cpu_map__new_online_cpus();
	struct evsel *evsel = threads && cpus ? evsel__new(&attr) : NULL;

	if (evsel) {
		evsel->ignore_missing_thread = true;
		evlist__add(watch->evlist, evsel);
		perf_evlist__set_maps(evlist__core(watch->evlist), cpus, threads);
	}
	perf_thread_map__put(threads);
	perf_cpu_map__put(cpus);
	return evsel ? 0 : -ENOMEM;
}

int tick_watch__open(struct tick_watch *watch, bool data, struct evlist *recorded,
		     struct record_opts *opts, const struct perf_event_attr *like, int epoll)
{
	struct epoll_event half_full = { .events = EPOLLIN | EPOLLET };
	char message[BUFSIZ];

	watch->evlist = evlist__new();
	if (!watch->evlist || add_event(watch, data, recorded, &opts->target, like))
		return -ENOMEM;

	if (evlist__open(watch->evlist)) {
		evsel__open_strerror(evlist__first(watch->evlist), &opts->target, errno, message,
				     sizeof(message));
		ui__error("%s\n", message);
		return -EINVAL;
	}
	if (evlist__do_mmap(watch->evlist, watch->pages)) {
		pr_err("Can't lock memory for the ring buffers: raise ulimit -l or kernel.perf_event_mlock_kb.\n");
		return -ENOMEM;
	}

	for (int i = 0; i < evlist__core(watch->evlist)->nr_mmaps; i++)
		epoll_ctl(epoll, EPOLL_CTL_ADD, evlist__mmap(watch->evlist)[i].core.fd, &half_full);
	return 0;
}

/* Returns whether @event is a change. */
static bool describe(struct tick_change *change, const union perf_event *event,
		     const struct perf_sample *sample)
{
	*change = (struct tick_change){
		.kind = TICK_CHANGE_PROCESS, .pid = sample->pid, .tid = sample->tid,
		.time = sample->time, .end = ULLONG_MAX,
	};

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		change->kind = TICK_CHANGE_FAULT;
		change->start = sample->addr;
		change->end = sample->addr + 1;
		return true;
	case PERF_RECORD_MMAP:
		change->kind = TICK_CHANGE_MAPPING;
		change->start = event->mmap.start;
		change->end = event->mmap.start + event->mmap.len;
		/* These two are reported whole when they grow, and only faults fill them. */
		return strcmp(event->mmap.filename, "[heap]") &&
		       strcmp(event->mmap.filename, "[stack]");
	case PERF_RECORD_COMM:
		return event->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	case PERF_RECORD_FORK:
		change->pid = event->fork.pid;
		return event->fork.pid == event->fork.tid;
	case PERF_RECORD_EXIT:
		change->kind = TICK_CHANGE_EXIT;
		return true;
	default:
		return false;
	}
}

/*
 * The kernel reports a new mapping together with the neighbours that it merges with. So
 * an arena that grows is reported whole each time, though only the added part is new.
 */
static void cut_to_growth(struct tick_watch *watch, struct tick_change *change)
{
	struct tick_change *up, *down, whole = *change;

	up = &watch->by_start[hash_64(whole.start + whole.pid, TICK_KNOWN_BITS)];
	down = &watch->by_end[hash_64(whole.end + whole.pid, TICK_KNOWN_BITS)];

	if (up->pid == whole.pid && up->start == whole.start && up->end < whole.end)
		change->start = up->end;
	else if (down->pid == whole.pid && down->end == whole.end && down->start > whole.start)
		change->end = down->start;
	*up = whole;
	*down = whole;
}

static int read_ring(struct tick_watch *watch, struct perf_mmap *ring)
{
	struct evsel *evsel = evlist__first(watch->evlist);
	union perf_event *event;
	u64 tail = ring->prev;

	if (perf_mmap__read_init(ring))
		return 0;

	while ((event = perf_mmap__read_event(ring))) {
		struct tick_change *change;
		struct perf_sample sample;

		if (realloc_array_as_needed(watch->changes, watch->max, watch->nr, NULL))
			return -ENOMEM;
		perf_sample__init(&sample, false);
		change = &watch->changes[watch->nr];
		if (!evsel__parse_sample(evsel, event, &sample) &&
		    describe(change, event, &sample)) {
			if (change->kind == TICK_CHANGE_MAPPING && evsel->core.attr.mmap_data)
				cut_to_growth(watch, change);
			watch->nr++;
		}
		perf_sample__exit(&sample);
	}
	perf_mmap__consume(ring);

	/* The kernel reports a loss only with its next record, which would be too late. */
	watch->lost |= perf_mmap__read_head(ring) - tail + LARGEST_RECORD > (u64)ring->mask;
	return 0;
}

int tick_watch__read(struct tick_watch *watch)
{
	int err = 0;

	for (int i = 0; !err && watch->evlist && i < evlist__core(watch->evlist)->nr_mmaps; i++)
		err = read_ring(watch, &evlist__mmap(watch->evlist)[i].core);
	return err;
}

/* A change may be read a round before a tick that came just ahead of it. */
void tick_watch__end_round(struct tick_watch *watch)
{
	watch->nr -= watch->nr_of_last_round;
	if (watch->nr)
		memmove(watch->changes, watch->changes + watch->nr_of_last_round,
			watch->nr * sizeof(*watch->changes));
	watch->nr_of_last_round = watch->nr;
	watch->lost_last_round = watch->lost;
	watch->lost = false;
}

void tick_watch__close(struct tick_watch *watch)
{
	evlist__put(watch->evlist);
	free(watch->changes);
}
