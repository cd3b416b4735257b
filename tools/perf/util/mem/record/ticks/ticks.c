// SPDX-License-Identifier: GPL-2.0
/* The recorder's place in perf record: its events, its wake-ups and its output. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <sys/utsname.h>
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/compat.h"
#include "util/mem/format/carrier.h"
#include "util/mem/format/ticks.h"
#include "util/mem/record/ticks/recorder.h"
#include "util/mem/record/ticks/rings.h"
#include "util/mem/record/ticks/ticks.h"
#include "util/mmap.h"
#include "util/record.h"
#include "util/rlimit.h"
#include "util/time-utils.h"
#include "util/util.h"

/* The recorder fills these in, so the kernel is not asked: it may refuse or not know them. */
#define OWN_FIELDS	(PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR | \
			 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_RAW)
#define ROUNDS_PER_LIFE	50
#define FIRST_CHECK_NS	NSEC_PER_MSEC
#define MAX_WAKE_UPS	64
#define RECORDER_NICE	-15

static const struct memsample_arch *own_arch(void)
{
	struct utsname machine;

	return sizeof(long) == sizeof(u64) && !uname(&machine) ?
	       memsample_arch_find(machine.machine) : NULL;
}

const char *mem_ticks__unsupported(void)
{
	char self[16] = "";

	if (!own_arch())
		return "ticks need x86-64 or arm64";
	/* Otherwise a sample's pid would name some other process there. */
	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 || atoi(self) != getpid())
		return "ticks need the /proc of this PID namespace";
	return NULL;
}

static int ticks_create(void **part, struct mem_recording *recording)
{
	struct evlist *evlist = recording->evlist;
	struct tick_event *events = calloc(evlist__core(evlist)->nr_entries, sizeof(*events));
	struct mem_ticks *ticks;
	struct evsel *evsel;
	size_t nr = 0;

	if (!events)
		return -ENOMEM;
	evlist__for_each_entry(evlist, evsel) {
		u64 op = evsel->core.attr.config1;

		if (!tick_attr__is_ticks(&evsel->core.attr))
			continue;
		events[nr].evsel = evsel;
		events[nr++].want = (op & MEM_OPERATION_LOAD ? MEMSAMPLE_LOAD : 0) |
				    (op & MEM_OPERATION_STORE ? MEMSAMPLE_STORE : 0);
	}
	ticks = nr ? zalloc(sizeof(*ticks)) : NULL;
	if (!ticks) {
		free(events);
		return nr ? -ENOMEM : 0;
	}

	ticks->recording = recording;
	ticks->evlist = evlist;
	ticks->events = events;
	ticks->nr_events = nr;
	ticks->trouble = recording->no_breakpoints ? NULL : tick_breakpoints__try();
	ticks->breakpoints = !recording->no_breakpoints && !ticks->trouble;
	ticks->arch = own_arch();
	ticks->own_pid = getpid();
	ticks->epoll = epoll_create1(EPOLL_CLOEXEC);
	ticks->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	ticks->page_flags = open("/proc/kpageflags", O_RDONLY | O_CLOEXEC);
	ticks->raw = (struct strbuf)STRBUF_INIT;
	ticks->out = (struct strbuf)STRBUF_INIT;
	tick_tasks__init(&ticks->tasks);
	tick_clocks__init(&ticks->pace.clocks);
	srand48(rdclock());
	*part = ticks;
	return 0;
}

/* perf record opens the event as the kernel needs it, and describes it as the file has it. */
static void swap_fields(struct tick_event *event)
{
	struct perf_event_attr *a = &event->evsel->core.attr, *b = &event->raw->core.attr;
	struct perf_event_attr old = *a;

	a->sample_type = b->sample_type;
	a->sample_regs_user = b->sample_regs_user;
	a->sample_period = b->sample_period;
	a->freq = b->freq;
	b->sample_type = old.sample_type;
	b->sample_regs_user = old.sample_regs_user;
	b->sample_period = old.sample_period;
	b->freq = old.freq;
}

static int prepare_event(struct mem_ticks *ticks, struct tick_event *event)
{
	struct perf_event_attr attr = event->evsel->core.attr;

	if ((attr.sample_type & PERF_SAMPLE_READ) || attr.write_backward) {
		pr_err("Ticks can't be used with :S or overwrite.\n");
		return -EINVAL;
	}

	ticks->frames |= (attr.sample_type & PERF_SAMPLE_PHYS_ADDR) && tick_pages__has_frames();
	event->period = attr.freq ? NSEC_PER_SEC / (attr.sample_freq ?: 1) : attr.sample_period;
	if (event->period < MEM_TICKS_MIN_PERIOD_NS) {
		pr_err("The period of ticks is in nanoseconds, and at least %d.\n",
		       MEM_TICKS_MIN_PERIOD_NS);
		return -EINVAL;
	}

	attr.sample_type = (attr.sample_type & ~OWN_FIELDS) | PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user |= ticks->arch->perf_regs;
	event->raw = evsel__new(&attr);
	return event->raw ? 0 : -ENOMEM;
}

/*
 * A round costs much the same however little it finds, so they should be rare.
 * But the pages of a process's last round are gone before it. So a round may last
 * a fiftieth of the youngest process's life.
 */
static u64 round_length(struct mem_ticks *ticks, u64 now)
{
	u64 age = ticks->tasks.newest_process ? now - ticks->tasks.newest_process : 0;
	u64 length = max_t(u64, age / ROUNDS_PER_LIFE, TICK_MIN_ROUND_NS);
	const struct tick_waits *waits = &ticks->tasks.waits;

	length = min_t(u64, length, TICK_MAX_ROUND_NS);
	if (!waits->switching || !(waits->any_new || waits->any_set))
		return length;

	/* A breakpoint that is still there is on a thread that sleeps. */
	ticks->next_check = waits->any_new ? FIRST_CHECK_NS : min(4 * ticks->next_check, length);
	return ticks->next_check;
}

static int set_timer(struct mem_ticks *ticks, u64 latest)
{
	u64 now = rdclock(), due = min(now + round_length(ticks, now), latest);
	struct itimerspec next;

	if (ticks->pace.state == TICK_PACE_BURSTING)
		due = latest;
	next = (struct itimerspec){ .it_value = { due / NSEC_PER_SEC, due % NSEC_PER_SEC } };
	return timerfd_settime(ticks->timer, TFD_TIMER_ABSTIME, &next, NULL);
}

static int start_timer(struct mem_ticks *ticks)
{
	struct epoll_event expired = { .events = EPOLLIN };

	if (set_timer(ticks, ULLONG_MAX) ||
	    epoll_ctl(ticks->epoll, EPOLL_CTL_ADD, ticks->timer, &expired) ||
	    evlist__add_wakeup_eventfd(ticks->evlist, ticks->epoll) < 0) {
		pr_err("Can't start the recorder's timer: %m\n");
		return -EINVAL;
	}
	return 0;
}

/* A CPU's timer needs no pacing: it runs on through context switches, and outlives threads. */
static void prepare_pace(struct mem_ticks *ticks, const struct record_opts *opts)
{
	const struct tick_event *first = ticks->events;
	const struct perf_event_attr *attr = &first->evsel->core.attr;
	bool is_default = attr->freq && attr->sample_freq == MEM_TICKS_DEFAULT_FREQ &&
			  opts->user_freq == UINT_MAX;

	for (size_t i = 0; i < ticks->nr_events; i++) {
		struct evsel *evsel = ticks->events[i].evsel;

		if (perf_thread_map__pid(evsel->core.threads, 0) < 0 ||
		    ticks->events[i].period != first->period || !list_empty(&evsel->bpf_filters) ||
		    !(evsel->core.attr.sample_type & PERF_SAMPLE_PERIOD))
			return;
	}
	if (!tick_pace__init(&ticks->pace, first->period, !is_default))
		return;

	for (size_t i = 0; i < ticks->nr_events; i++) {
		ticks->events[i].raw->core.attr.freq = 0;
		ticks->events[i].raw->core.attr.sample_period = 0;
	}
}

static int start_pace(struct mem_ticks *ticks)
{
	struct evsel *leader = evsel__leader(ticks->events[0].evsel);
	struct tick_pace *pace = &ticks->pace;
	int err = 0;

	for (size_t i = 0; !err && i < ticks->nr_events; i++) {
		struct evsel *evsel = ticks->events[i].evsel;

		err = tick_clocks__open(&pace->clocks, evsel, TICK_CLOCK_STEADY, pace->period) ?:
		      tick_clocks__open(&pace->clocks, evsel, TICK_CLOCK_BURST, pace->burst_period);
	}
	if (err)
		pr_err("Can't open the timers of ticks: %s\n", strerror(-err));

	if (ticks->events[0].evsel->core.attr.inherit && !ticks->recording->opts->target.tid)
		pace->family = ticks->events[0].evsel->core.threads;

	/* The timers follow this, which perf record changes as it enables and disables. */
	leader->disabled = !leader->core.attr.enable_on_exec;
	pace->state = leader->disabled ? TICK_PACE_OFF : TICK_PACE_STEADY;
	return err;
}

static int ticks_prepare(void *part)
{
	struct mem_ticks *ticks = part;
	struct record_opts *opts = ticks->recording->opts;
	struct evlist *evlist = ticks->evlist;
	enum rlimit_action files = NO_CHANGE;
	const struct perf_event_attr *like;
	struct tick_rings rings;
	int err = 0;

	/*
	 * The workload has been forked, so it keeps the user's limit and priority.
	 * As an equal of many busy threads, the recorder would find pages too late.
	 */
	rlimit__increase_nofile(&files);
	if (!getpriority(PRIO_PROCESS, 0))
		setpriority(PRIO_PROCESS, 0, RECORDER_NICE);
	/* The records come from a buffer of ours, which is used again at once. */
	opts->nr_cblocks = 0;

	ticks->tasks.waits.arch = ticks->arch;
	ticks->tasks.waits.counts = &ticks->counts;
	ticks->tasks.waits.epoll = ticks->epoll;
	ticks->tasks.waits.by_cpu = opts->target.cpu_list;
	for (size_t i = 0; !err && i < ticks->nr_events; i++)
		err = prepare_event(ticks, &ticks->events[i]);
	if (!err)
		prepare_pace(ticks, opts);

	rings = tick_rings__fit(opts, ticks->frames);
	ticks->code.pages = rings.code_pages;
	ticks->data.pages = rings.data_pages;

	/* The watches come first, so that every thread with ticks inherits them. */
	like = &ticks->events[0].evsel->core.attr;
	err = err ?: start_timer(ticks) ?:
	      tick_watch__open(&ticks->code, false, evlist, opts, like, ticks->epoll);
	if (!err && ticks->frames)
		err = tick_watch__open(&ticks->data, true, evlist, opts, like, ticks->epoll);

	for (size_t i = 0; !err && i < ticks->nr_events; i++)
		swap_fields(&ticks->events[i]);
	return err;
}

static int ticks_start(void *part, const struct perf_event_mmap_page *page __maybe_unused)
{
	struct mem_ticks *ticks = part;
	int err = ticks->pace.burst_period ? start_pace(ticks) : 0;

	for (size_t i = 0; i < ticks->nr_events; i++)
		swap_fields(&ticks->events[i]);
	if (err)
		return err;

	/* All output goes through the first ring's compressor, which must outlive its tasks. */
	perf_mmap__get(&evlist__mmap(ticks->evlist)[0].core);
	ticks->started = true;

	if (ticks->trouble)
		pr_warning("Sampling without breakpoints, as %s. Some accesses will be missed.\n",
			   ticks->trouble);
	return 0;
}

static int ticks_drain(void *part, bool last)
{
	struct mem_ticks *ticks = part;
	const struct mem_recording *recording = ticks->recording;
	struct mmap *map = &evlist__mmap(ticks->evlist)[0];
	struct epoll_event wake_ups[MAX_WAKE_UPS];
	struct strbuf *out = &ticks->out;
	bool enabled = !last && !evsel__leader(ticks->events[0].evsel)->disabled;
	size_t start = 0, end = 0;
	int err;

	/* perf record asks again right after a write, when a round would find next to nothing. */
	if (out->len && !last &&
	    (!ticks->pace.burst_period || enabled == tick_pace__is_on(&ticks->pace))) {
		out->len = 0;
		return 0;
	}

	/* What woke the recorder does not matter, but it must not do so again. */
	epoll_wait(ticks->epoll, wake_ups, MAX_WAKE_UPS, 0);
	out->len = 0;
	if (!tick_pace__begin_round(&ticks->pace, enabled))
		return 0;

	ticks->tasks.waits.switching = ticks->pace.switching;
	err = tick_round__run(ticks);
	if (err)
		pr_err("Can't turn ticks into samples: %s\n", strerror(-err));

	/* A reader unpacks each compressed piece into a buffer of a ring's size. */
	while (!err && start < out->len) {
		end += ((struct perf_event_header *)(out->buf + end))->size;
		if (end == out->len || end - start > mmap__mmap_len(map) / 4) {
			err = recording->push(map, recording->to, out->buf + start, end - start);
			start = end;
		}
	}
	set_timer(ticks, tick_pace__end_round(&ticks->pace, &ticks->signs, enabled));
	return err;
}

static int ticks_end_file(void *part, bool last)
{
	struct mem_ticks *ticks = part;
	struct mem_carrier carrier = { .unit = evlist__first(ticks->evlist)->unit ?: "" };
	struct tick_totals totals;
	int err;

	/* This counts the ticks that still wait. */
	if (last)
		tick_tasks__exit(&ticks->tasks);

	totals = tick_counts__totals(&ticks->counts);
	tick_totals__write(&totals, &carrier);
	err = carrier.err ?: ticks->recording->write(ticks->recording->to, carrier.records.buf,
						     carrier.records.len);
	strbuf_release(&carrier.records);
	return err;
}

static void ticks_destroy(void *part)
{
	struct mem_ticks *ticks = part;

	tick_tasks__exit(&ticks->tasks);
	if (ticks->started) {
		tick_counts__print(&ticks->counts);
		tick_pace__print(&ticks->pace);
	}

	tick_clocks__close(&ticks->pace.clocks);
	tick_watch__close(&ticks->code);
	tick_watch__close(&ticks->data);
	for (size_t i = 0; i < ticks->nr_events; i++)
		evsel__put(ticks->events[i].raw);
	close(ticks->epoll);
	close(ticks->timer);
	close(ticks->page_flags);
	strbuf_release(&ticks->raw);
	strbuf_release(&ticks->out);
	free(ticks->accesses);
	free(ticks->events);
	free(ticks);
}

const struct mem_part_ops mem_part_ticks = {
	.create		= ticks_create,
	.prepare	= ticks_prepare,
	.start		= ticks_start,
	.drain		= ticks_drain,
	.end_file	= ticks_end_file,
	.destroy	= ticks_destroy,
};
