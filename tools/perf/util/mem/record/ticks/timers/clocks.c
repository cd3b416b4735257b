// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>
#include <internal/xyarray.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include <sys/ioctl.h>
#include "perf-sys.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/mem/record/ticks/breakpoint.h"
#include "util/mem/record/ticks/timers/clocks.h"

struct timer {
	u64 id;
	u64 recorded_id;
	int fd;
	enum tick_clock clock;
};

void tick_clocks__init(struct tick_clocks *clocks)
{
	mem_set__init(&clocks->timers, sizeof(struct timer), sizeof(u64));
}

static int add_timer(struct tick_clocks *clocks, struct timer timer, int recorded)
{
	struct timer *entry;

	if (ioctl(timer.fd, PERF_EVENT_IOC_SET_OUTPUT, recorded) ||
	    ioctl(timer.fd, PERF_EVENT_IOC_ID, &timer.id) ||
	    ioctl(recorded, PERF_EVENT_IOC_ID, &timer.recorded_id))
		entry = ERR_PTR(-errno);
	else
		entry = mem_set__findnew(&clocks->timers, &timer);

	if (IS_ERR_OR_NULL(entry))
		close(timer.fd);
	else
		*entry = timer;
	return PTR_ERR_OR_ZERO(entry);
}

int tick_clocks__open(struct tick_clocks *clocks, struct evsel *evsel, enum tick_clock clock,
		      u64 period)
{
	const struct perf_evsel *core = &evsel->core;
	struct perf_event_attr attr = tick_attr__sampling_like(&core->attr);
	int err = 0;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	attr.sample_period = period;
	attr.sample_id_all = core->attr.sample_id_all;
	attr.inherit = core->attr.inherit;
	attr.enable_on_exec = clock == TICK_CLOCK_STEADY &&
			      evsel__leader(evsel)->core.attr.enable_on_exec;

	for (int cpu = 0; cpu < (int)perf_cpu_map__nr(core->cpus); cpu++) {
		for (int i = 0; !err && i < perf_thread_map__nr(core->threads); i++) {
			struct timer timer = { .clock = clock };

			timer.fd = sys_perf_event_open(&attr,
						       perf_thread_map__pid(core->threads, i),
						       perf_cpu_map__cpu(core->cpus, cpu).cpu, -1,
						       PERF_FLAG_FD_CLOEXEC);
			if (timer.fd >= 0)
				err = add_timer(clocks, timer,
						*(int *)xyarray__entry(core->fd, cpu, i));
			else if (errno != ESRCH)
				err = -errno;
		}
	}
	return err;
}

void tick_clocks__set(const struct tick_clocks *clocks, enum tick_clock clock, bool on)
{
	for (u32 i = 0; i < clocks->timers.nr; i++) {
		const struct timer *timer = mem_set__entry(&clocks->timers, i);

		if (timer->clock == clock)
			ioctl(timer->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	}
}

/* The kernel also reports a loss in the name of whichever event writes next. */
void tick_clocks__own_record(const struct tick_clocks *clocks, const struct evsel *first,
			     union perf_event *record)
{
	int nr = (record->header.size - sizeof(record->header)) / sizeof(u64);
	int at = record->header.type == PERF_RECORD_SAMPLE ? first->id_pos : nr - first->is_pos;
	const struct timer *timer;

	if (!clocks->timers.nr || at < 0 || at >= nr)
		return;

	timer = mem_set__find(&clocks->timers, &record->sample.array[at]);
	if (timer)
		record->sample.array[at] = timer->recorded_id;
}

void tick_clocks__close(struct tick_clocks *clocks)
{
	for (u32 i = 0; i < clocks->timers.nr; i++)
		close(((struct timer *)mem_set__entry(&clocks->timers, i))->fd);
	mem_set__exit(&clocks->timers);
}
