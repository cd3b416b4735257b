// SPDX-License-Identifier: GPL-2.0
/*
 * memsample: a software PMU that samples the loads and stores of user programs.
 * See Documentation/admin-guide/perf-phys/memsample.rst.
 *
 * This file has the events and their timers. An event counts nanoseconds, as
 * cpu-clock does. Each expiry of its timer is a "tick", and memsample_access.c
 * turns ticks into samples.
 */
#define pr_fmt(fmt) "memsample: " fmt

#include <linux/hrtimer.h>
#include <linux/random.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include <asm/irq_regs.h>

#include "memsample.h"

#define VALID_CONFIG	(BIT(MEMSAMPLE_CONFIG_LOADS) | BIT(MEMSAMPLE_CONFIG_STORES))

static DEFINE_PER_CPU(struct list_head, running_events);

static u64 tick_period(struct perf_event *event)
{
	struct memsample_event *ms = event->pmu_private;

	if (!ms->by_frequency)
		return event->hw.sample_period;

	return max_t(u64, NSEC_PER_SEC / event->hw.sample_period, MEMSAMPLE_MIN_PERIOD);
}

/*
 * The period, give or take an eighth. Evenly spaced ticks would keep landing
 * on the same phase of a periodic workload.
 */
static ktime_t next_interval(struct perf_event *event)
{
	struct memsample_event *ms = event->pmu_private;
	u32 random = prandom_u32_state(&ms->random);
	u64 period = tick_period(event);

	return min_t(u64, period - period / 8 + mul_u64_u32_shr(period / 4, random, 32), KTIME_MAX);
}

static void memsample_read(struct perf_event *event)
{
	u64 now = local_clock();

	if (!(event->hw.state & PERF_HES_STOPPED))
		local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static enum hrtimer_restart memsample_timer(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);

	/* A timer that was started on a dying CPU expires on another. */
	if (READ_ONCE(event->oncpu) != smp_processor_id())
		return HRTIMER_NORESTART;

	memsample_read(event);
	if (memsample_is_throttled(event))
		event->pmu->stop(event, PERF_EF_UPDATE);
	else
		memsample_tick(event->pmu_private, get_irq_regs(), tick_period(event));
	if (event->hw.state & PERF_HES_STOPPED)
		return HRTIMER_NORESTART;

	hrtimer_forward_now(timer, next_interval(event));
	return HRTIMER_RESTART;
}

static void memsample_start(struct perf_event *event, int flags)
{
	struct memsample_event *ms = event->pmu_private;
	struct hw_perf_event *hwc = &event->hw;

	if (!(hwc->state & PERF_HES_STOPPED))
		return;

	local64_set(&hwc->prev_count, local_clock());
	/* An NMI can read the event, for a BPF program or a group's leader. */
	barrier();
	hwc->state = 0;
	hrtimer_start(&hwc->hrtimer, local64_read(&hwc->period_left) ?: next_interval(event),
		      HRTIMER_MODE_REL_PINNED_HARD);

	list_add_tail(&ms->running, this_cpu_ptr(&running_events));
	perf_sched_cb_inc(event->pmu);
	memsample_resume_pick(ms);
}

static void memsample_del(struct perf_event *event, int flags)
{
	struct memsample_event *ms = event->pmu_private;
	struct hw_perf_event *hwc = &event->hw;
	s64 left = 0;

	if (hwc->state & PERF_HES_STOPPED)
		return;

	memsample_breakpoint_disarm(&ms->breakpoint);
	perf_sched_cb_dec(event->pmu);
	list_del(&ms->running);

	/* Keep the time to the next tick, unless the timer itself is stopping the event. */
	if (hrtimer_try_to_cancel(&hwc->hrtimer) > 0)
		left = max(hrtimer_get_remaining(&hwc->hrtimer), 1LL);
	local64_set(&hwc->period_left, left);

	memsample_read(event);
	hwc->state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

/*
 * The core throttles a whole group from the overflow of any member, which may be
 * in an NMI. That stop comes without PERF_EF_UPDATE, and can't touch the timer or
 * the lists: it is left to the next tick, and no sample is taken meanwhile.
 */
static void memsample_stop(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_UPDATE)
		memsample_del(event, flags);
}

static int memsample_add(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_START)
		memsample_start(event, flags);
	perf_event_update_userpage(event);
	return 0;
}

/* A breakpoint is armed only while the task that it waits for is running. */
static void memsample_sched_task(struct perf_event_pmu_context *pmu_ctx,
				 struct task_struct *task, bool sched_in)
{
	struct memsample_event *ms;

	list_for_each_entry(ms, this_cpu_ptr(&running_events), running) {
		if (sched_in)
			memsample_resume_pick(ms);
		else
			memsample_breakpoint_disarm(&ms->breakpoint);
	}
}

static int memsample_check_period(struct perf_event *event, u64 value)
{
	struct memsample_event *ms = event->pmu_private;

	if (ms->by_frequency)
		return value > sysctl_perf_event_sample_rate ? -EINVAL : 0;

	return value < MEMSAMPLE_MIN_PERIOD ? -EINVAL : 0;
}

static int check_request(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->config & ~VALID_CONFIG || attr->config1 || attr->config2)
		return -EINVAL;

	if (attr->exclude_user || attr->exclude_host) {
		pr_info_once("only the host's user mode can be sampled\n");
		return -EINVAL;
	}

	/* "perf stat" would show nanoseconds as if they were loads or stores. */
	if (!is_sampling_event(event) || has_branch_stack(event))
		return -EOPNOTSUPP;

	/* Don't raise the period instead: without PERF_SAMPLE_PERIOD, nobody could tell. */
	if (!attr->freq && attr->sample_period < MEMSAMPLE_MIN_PERIOD) {
		pr_info_once("the shortest period is %d ns\n", MEMSAMPLE_MIN_PERIOD);
		return -EINVAL;
	}

	if (!hw_breakpoint_slot_is_left(event)) {
		pr_info_once("breakpoints hold every debug register\n");
		return -EBUSY;
	}
	return 0;
}

static unsigned int wanted_accesses(u64 config)
{
	if (config == BIT(MEMSAMPLE_CONFIG_LOADS))
		return MEMSAMPLE_LOAD;
	if (config == BIT(MEMSAMPLE_CONFIG_STORES))
		return MEMSAMPLE_STORE;
	return MEMSAMPLE_LOAD | MEMSAMPLE_STORE;
}

static void memsample_destroy(struct perf_event *event)
{
	hrtimer_cancel(&event->hw.hrtimer);
	memsample_abandon_pick(event->pmu_private);
	kfree(event->pmu_private);
}

static int memsample_event_init(struct perf_event *event)
{
	struct hw_perf_event *hwc = &event->hw;
	struct memsample_event *parent, *ms;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	/* Refusing an inherited event would fail the fork(). */
	parent = event->parent ? event->parent->pmu_private : NULL;
	err = parent ? 0 : check_request(event);
	if (err)
		return err;

	ms = kzalloc(sizeof(*ms), GFP_KERNEL);
	if (!ms)
		return -ENOMEM;

	event->pmu_private = ms;
	ms->event = event;
	ms->want = wanted_accesses(event->attr.config);
	prandom_seed_state(&ms->random, get_random_u64());
	memsample_access_init(ms);

	/*
	 * A timer keeps a frequency by itself. The core's feedback would raise
	 * the rate, and so the overhead, to make up for ticks without a sample.
	 */
	ms->by_frequency = parent ? parent->by_frequency : event->attr.freq;
	event->attr.freq = 0;
	hwc->sample_period = event->attr.sample_period;

	/* A random phase gives a task that lives for less than a period its share. */
	local64_set(&hwc->period_left,
		    mul_u64_u32_shr(tick_period(event), get_random_u32(), 32) + 1);

	hrtimer_setup(&hwc->hrtimer, memsample_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	hwc->state = PERF_HES_STOPPED | PERF_HES_UPTODATE;

	event->attach_state |= PERF_ATTACH_SCHED_CB;
	event->destroy = memsample_destroy;
	return 0;
}

static struct pmu memsample_pmu = {
	.task_ctx_nr	= perf_sw_context,
	.capabilities	= PERF_PMU_CAP_NO_NMI,
	.attr_groups	= memsample_attr_groups,

	.event_init	= memsample_event_init,
	.add		= memsample_add,
	.del		= memsample_del,
	.start		= memsample_start,
	.stop		= memsample_stop,
	.read		= memsample_read,
	.sched_task	= memsample_sched_task,
	.check_period	= memsample_check_period,
};

static int __init memsample_init(void)
{
	int cpu, err;

	for_each_possible_cpu(cpu)
		INIT_LIST_HEAD(per_cpu_ptr(&running_events, cpu));

	err = memsample_breakpoint_init();
	return err ?: perf_pmu_register(&memsample_pmu, "memsample", -1);
}
device_initcall(memsample_init);
