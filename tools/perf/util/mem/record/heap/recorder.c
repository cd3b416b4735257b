// SPDX-License-Identifier: GPL-2.0
/*
 * A thread keeps up with the programs' allocations and frees. Each sample is
 * looked up as perf record is about to write it, so that only the blocks that
 * samples hit get into the file, and ahead of those samples.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <api/fs/fs.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/record/heap/library.h"
#include "util/mem/record/heap/spe.h"
#include "util/mem/record/part.h"
#include "util/mem/sample.h"
#include "util/mutex.h"
#include "util/record.h"
#include "util/sample.h"

/* Each wakeup takes a CPU from the program, so sleep long unless a ring could fill. */
#define LONG_SLEEP_US		4000
#define SHORT_SLEEP_US		500
#define MANY_MESSAGES		(HEAP_RING_WORDS / 32)
#define BEHIND_MESSAGES		(HEAP_RING_WORDS / 8)
#define URGENCY			10
/* Samples must be read while their blocks are remembered, however few they are. */
#define FREES_PER_ROUND		16384
/* With --threads, the others must not leave samples waiting either. */
#define THREAD_SLEEP_MS		20
#define SWEEP_NS		(200 * NSEC_PER_MSEC)
/* How long after its access a sample may get into a ring buffer. */
#define SAMPLE_DELAY_NS		(500 * NSEC_PER_MSEC)

struct heap_recorder {
	const struct mem_recording *recording;
	bool only_command;		/* no other process is sampled */
	int wakeup;			/* an eventfd that perf record polls */
	pthread_t follower;
	bool following;

	struct mutex lock;		/* for the rest */
	struct heap_tracker tracker;
	bool stop;
	u64 freed_by_wakeup;
	u64 this_round, last_round;	/* when they began */
};

static void wake_perf_record(struct heap_recorder *recorder)
{
	recorder->freed_by_wakeup = recorder->tracker.freed.nr;
	eventfd_write(recorder->wakeup, 1);
}

static void *follow(void *priv)
{
	struct heap_recorder *recorder = priv;
	struct heap_tracker *tracker = &recorder->tracker;
	int usual_nice = getpriority(PRIO_PROCESS, 0);
	bool behind = false;
	u64 next_sweep = 0;

	for (bool stop = false; !stop; ) {
		u64 nr, now;

		mutex_lock(&recorder->lock);
		nr = heap_tracker__catch_up(tracker);
		now = heap_clock__read(&tracker->rings.clock);
		if (now >= next_sweep) {
			next_sweep = now + SWEEP_NS;
			__atomic_fetch_add(&tracker->rings.channel->season, 1, __ATOMIC_RELAXED);
			if (recorder->last_round > SAMPLE_DELAY_NS)
				heap_tracker__sweep(tracker,
						    recorder->last_round - SAMPLE_DELAY_NS);
			wake_perf_record(recorder);
		} else if (tracker->freed.nr - recorder->freed_by_wakeup >= FREES_PER_ROUND) {
			wake_perf_record(recorder);
		}
		stop = recorder->stop;
		mutex_unlock(&recorder->lock);

		/* Where we may, take the CPU that is needed rather than lose messages. */
		if (behind ? nr < BEHIND_MESSAGES : nr >= BEHIND_MESSAGES) {
			behind = !behind;
			setpriority(PRIO_PROCESS, 0, usual_nice - (behind ? URGENCY : 0));
		}
		/* Always a little, or perf record's own thread would never get the lock. */
		if (!stop)
			usleep(nr >= MANY_MESSAGES ? SHORT_SLEEP_US : LONG_SLEEP_US);
	}
	return NULL;
}

static void stop_following(struct heap_recorder *recorder)
{
	if (!recorder->following)
		return;

	mutex_lock(&recorder->lock);
	recorder->stop = true;
	mutex_unlock(&recorder->lock);
	pthread_join(recorder->follower, NULL);
	recorder->following = false;
}

/* The kernel stamps samples by the clock of the first namespace. */
static bool clock_is_shifted(void)
{
	char *offsets;
	size_t size;
	bool shifted;

	if (filename__read_str("/proc/self/timens_offsets", &offsets, &size))
		return false;
	shifted = strpbrk(offsets, "123456789");
	free(offsets);
	return shifted;
}

/* The program must be able to read the clock of the samples. */
static int choose_clock(struct record_opts *opts, int *clock)
{
#ifdef __aarch64__
	if (opts->full_auxtrace && !opts->use_clockid) {
		*clock = HEAP_CLOCK_COUNTER;
		return 0;
	}
#endif
	if (opts->full_auxtrace) {
		pr_err("--heap works with no hardware trace but Arm SPE, and with that only without -k.\n");
		return -EINVAL;
	}
	if (!opts->use_clockid) {
		opts->use_clockid = true;
		opts->clockid = CLOCK_MONOTONIC;
	}
	if (opts->clockid != CLOCK_MONOTONIC && opts->clockid != CLOCK_MONOTONIC_RAW) {
		pr_err("--heap needs a clock that never steps: leave -k out, or give monotonic or monotonic_raw.\n");
		return -EINVAL;
	}
	*clock = opts->clockid;
	return 0;
}

static int set_options(struct record_opts *opts, int *clock)
{
	if (opts->sample_time_set && !opts->sample_time) {
		pr_err("--heap needs the time of each sample, so it can't go with --no-timestamp.\n");
		return -EINVAL;
	}
	if (opts->nr_cblocks) {
		pr_warning("--heap writes synchronously, so --aio has no effect.\n");
		opts->nr_cblocks = 0;
	}
	opts->sample_time = true;
	opts->sample_time_set = true;
	record_opts__sample_addresses(opts);
	return choose_clock(opts, clock);
}

static const char *why_untraceable(const struct record_opts *opts, const char *command)
{
	if (!command || opts->target.pid || opts->target.tid)
		return "sees only a command that perf starts, not what is already running";
#if !defined(__x86_64__) && !defined(__AARCH64EL__)
	return "works on x86-64 and arm64 only";
#endif
	if (clock_is_shifted())
		return "does not work in a time namespace";
	return NULL;
}

static int heap_create(void **part, struct mem_recording *recording)
{
	struct record_opts *opts = recording->opts;
	struct heap_recorder *recorder;
	const char *why;
	int clock, err;

	if (!recording->heap)
		return 0;
	why = why_untraceable(opts, recording->command);
	if (why) {
		pr_warning("--heap %s. Recording without heap objects.\n", why);
		return 0;
	}
	err = set_options(opts, &clock);
	if (err)
		return err;

	recorder = zalloc(sizeof(*recorder));
	if (!recorder)
		return -ENOMEM;
	*part = recorder;
	recording->all_build_ids = true;
	recorder->recording = recording;
	recorder->only_command = target__none(&opts->target);
	mutex_init(&recorder->lock);

	recorder->wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	err = heap_tracker__init(&recorder->tracker, clock, heap_clock__for_stamps(clock));
	if (!err && (recorder->wakeup < 0 ||
		     evlist__add_wakeup_eventfd(recording->evlist, recorder->wakeup) < 0))
		err = -errno;
	if (err) {
		errno = -err;
		pr_err("--heap can't set up its shared memory: %m\n");
		return err;
	}

	if (!heap_execs__check_command(&recorder->tracker.execs, recording->command))
		return 0;
	return heap_library__preload(recorder->tracker.rings.fd);
}

static int heap_start(void *part, const struct perf_event_mmap_page *page)
{
	struct heap_recorder *recorder = part;
	struct heap_clock *clock = &recorder->tracker.rings.clock;
	sigset_t all, old;
	int err;

	if (clock->of_samples == HEAP_CLOCK_COUNTER &&
	    (!page || perf_read_tsc_conversion(page, &clock->counter))) {
		pr_err("--heap can't relate the CPU's counter to the time of the samples on this kernel.\n");
		return -EOPNOTSUPP;
	}

	recorder->tracker.writer.carrier.unit =
		evlist__first(recorder->recording->evlist)->unit ?: "";
	heap_tracker__start_file(&recorder->tracker);

	/* perf record counts on signals to interrupt its own thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(&recorder->follower, NULL, follow, recorder);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (err)
		pr_err("--heap can't start its thread.\n");
	else
		pthread_setname_np(recorder->follower, "perf-heap");
	recorder->following = !err;
	return -err;
}

static int heap_timeout(void *part)
{
	const struct heap_recorder *recorder = part;

	return recorder->recording->opts->threads_spec ? THREAD_SLEEP_MS : -1;
}

static int heap_end_round(void *part)
{
	struct heap_recorder *recorder = part;
	eventfd_t count;

	eventfd_read(recorder->wakeup, &count);
	mutex_lock(&recorder->lock);
	recorder->last_round = recorder->this_round;
	recorder->this_round = heap_clock__read(&recorder->tracker.rings.clock);
	mutex_unlock(&recorder->lock);
	return 0;
}

static int write_objects(struct heap_recorder *recorder)
{
	struct mem_carrier *carrier = &recorder->tracker.writer.carrier;
	int err;

	mutex_lock(&recorder->lock);
	heap_tracker__write_losses(&recorder->tracker);
	err = carrier->err;
	if (err)
		pr_err("Not enough memory for --heap.\n");
	else if (carrier->records.len)
		err = recorder->recording->write(recorder->recording->to, carrier->records.buf,
						 carrier->records.len);
	carrier->records.len = 0;
	mutex_unlock(&recorder->lock);
	return err;
}

static bool is_of_interest(const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		return true;
	case PERF_RECORD_COMM:
		return event->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	case PERF_RECORD_FORK:
		return event->fork.pid == event->fork.tid;
	case PERF_RECORD_MMAP2:
		return event->mmap2.prot & PROT_EXEC;
	default:
		return false;
	}
}

static void see_record(struct heap_tracker *tracker, const union perf_event *event,
		       const struct perf_sample *sample)
{
	/* Mostly the follower has, and this thread has samples to see to. */
	if (sample->time >= tracker->caught_up)
		heap_tracker__catch_up(tracker);

	switch (event->header.type) {
	case PERF_RECORD_COMM:
		heap_execs__began(&tracker->execs, event->comm.pid, sample->time, event->comm.comm);
		heap_tracker__pid_replaced(tracker, event->comm.pid, sample->time);
		break;
	case PERF_RECORD_FORK:
		heap_tracker__pid_replaced(tracker, event->fork.pid, sample->time);
		break;
	case PERF_RECORD_MMAP2:
		heap_execs__mapped_code(&tracker->execs, event->mmap2.pid, sample->time,
					event->mmap2.filename);
		break;
	default:
		if ((s64)mem_untag(sample->addr, true) > 0)
			heap_tracker__sample(tracker, sample->pid, mem_untag(sample->addr, true),
					     sample->time);
	}
}

static int heap_see_records(void *part, void *records, size_t size)
{
	struct heap_recorder *recorder = part;
	union perf_event *event;

	mutex_lock(&recorder->lock);
	mem_records__for_each(event, records, size) {
		struct perf_sample sample;

		if (!is_of_interest(event))
			continue;
		perf_sample__init(&sample, /*all=*/false);
		if (!evlist__parse_sample(recorder->recording->evlist, event, &sample))
			see_record(&recorder->tracker, event, &sample);
		perf_sample__exit(&sample);
	}
	mutex_unlock(&recorder->lock);
	return write_objects(recorder);
}

#if HAS_AUXTRACE
/* The driver pads the end of its buffer, so no record wraps around. */
static int heap_see_trace(void *part, const void *data, size_t size)
{
	struct heap_recorder *recorder = part;

	mutex_lock(&recorder->lock);
	heap_tracker__catch_up(&recorder->tracker);
	heap_tracker__spe(&recorder->tracker, data, size);
	mutex_unlock(&recorder->lock);
	return write_objects(recorder);
}
#endif

static void warn_of_losses(const struct heap_tracker *tracker)
{
	const struct heap_losses *losses = &tracker->losses;

	if (tracker->rings.damaged)
		pr_warning("--heap stopped naming objects: a program wrote over its buffer, or has another clock.\n");
	if (losses->messages)
		pr_warning("--heap missed %llu allocations and frees, as perf %s. %llu samples in blocks that may have been freed have no object.\n",
			   (unsigned long long)losses->messages,
			   tracker->nr_untracked ? "had no room for them" : "did not keep up",
			   (unsigned long long)losses->doubted);
	if (losses->late)
		pr_warning("--heap: %llu samples came too late to be matched with blocks that were freed since.\n",
			   (unsigned long long)losses->late);
}

static int heap_end_file(void *part, bool last)
{
	struct heap_recorder *recorder = part;
	int err;

	if (!last) {
		mutex_lock(&recorder->lock);
		heap_tracker__start_file(&recorder->tracker);
		mutex_unlock(&recorder->lock);
		return 0;
	}

	stop_following(recorder);
	heap_tracker__catch_up(&recorder->tracker);
	err = write_objects(recorder);
	heap_execs__warn(&recorder->tracker.execs, recorder->only_command);
	warn_of_losses(&recorder->tracker);
	return err;
}

static void heap_destroy(void *part)
{
	struct heap_recorder *recorder = part;

	stop_following(recorder);
	heap_tracker__exit(&recorder->tracker);
	if (recorder->wakeup >= 0)
		close(recorder->wakeup);
	mutex_destroy(&recorder->lock);
	free(recorder);
}

const struct mem_part_ops mem_part_heap = {
	.create		= heap_create,
	.start		= heap_start,
	.see_records	= heap_see_records,
#if HAS_AUXTRACE
	.see_trace	= heap_see_trace,
#endif
	.end_round	= heap_end_round,
	.timeout	= heap_timeout,
	.end_file	= heap_end_file,
	.destroy	= heap_destroy,
};
