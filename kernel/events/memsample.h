/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the parts of the memsample PMU. */
#ifndef _KERNEL_EVENTS_MEMSAMPLE_H
#define _KERNEL_EVENTS_MEMSAMPLE_H

#include <linux/memsample_decode.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/prandom.h>

#include "memsample_breakpoint.h"

/* Bits of attr.config. With neither set, both are sampled. */
#define MEMSAMPLE_CONFIG_LOADS	0
#define MEMSAMPLE_CONFIG_STORES	1

/* In nanoseconds. A sample can take a third of this in a virtual machine. */
#define MEMSAMPLE_MIN_PERIOD	100000

/* The counters in sysfs. Every tick ends as exactly one of SAMPLES to SKIP_UNKNOWN. */
enum memsample_stat {
	MEMSAMPLE_STAT_TICKS,
	MEMSAMPLE_STAT_TRAPS,
	MEMSAMPLE_STAT_SAMPLES,
	MEMSAMPLE_STAT_KERNEL_MODE,
	MEMSAMPLE_STAT_COMPAT,
	MEMSAMPLE_STAT_STEPPING,
	MEMSAMPLE_STAT_NO_REGISTER,
	MEMSAMPLE_STAT_NOT_REACHED,
	MEMSAMPLE_STAT_BAD_ADDRESS,
	MEMSAMPLE_STAT_NO_ACCESS,
	MEMSAMPLE_STAT_SKIP_HINT,
	MEMSAMPLE_STAT_SKIP_VECTOR,
	MEMSAMPLE_STAT_SKIP_MASKED,
	MEMSAMPLE_STAT_SKIP_FORM,
	MEMSAMPLE_STAT_SKIP_UNKNOWN,
	MEMSAMPLE_NR_STATS,
};

DECLARE_PER_CPU(unsigned long [MEMSAMPLE_NR_STATS], memsample_stats);

static inline void memsample_count(enum memsample_stat stat)
{
	this_cpu_inc(memsample_stats[stat]);
}

/**
 * struct memsample_event - an event's pmu_private
 * @event: the event
 * @running: entry in its CPU's list, from start to stop
 * @want: MEMSAMPLE_LOAD, MEMSAMPLE_STORE or both
 * @by_frequency: hw.sample_period holds a frequency
 * @turn: alternates between the accesses of an instruction that has two
 * @random: cheap, and safe in any interrupt
 * @picker: chooses the instruction for a tick
 * @breakpoint: catches that instruction
 * @pick: the instruction that the last tick chose, until the task executes it
 * @pick.addr: its address
 * @pick.period: the time that its sample will stand for
 * @pick.slices: in how many of the task's time slices it has been waited for
 * @pick.task: the task that has to execute it, or NULL for no pick; never dereferenced
 * @pick.mm: the task's mm, to notice an exec; never dereferenced
 *
 * Only the CPU that the event is active on touches this, with interrupts off.
 */
struct memsample_event {
	struct perf_event *event;
	struct list_head running;
	unsigned int want;
	bool by_frequency;
	unsigned int turn;
	struct rnd_state random;
	struct memsample_picker picker;
	struct memsample_breakpoint breakpoint;
	struct {
		u64 addr;
		u64 period;
		unsigned int slices;
		const struct task_struct *task;
		const struct mm_struct *mm;
	} pick;
};

/* The value is core.c's MAX_INTERRUPTS. */
static inline bool memsample_is_throttled(const struct perf_event *event)
{
	return READ_ONCE(event->hw.interrupts) == U64_MAX;
}

/* memsample_access.c */
void memsample_access_init(struct memsample_event *ms);
void memsample_tick(struct memsample_event *ms, struct pt_regs *regs, u64 period);
void memsample_resume_pick(struct memsample_event *ms);
void memsample_abandon_pick(struct memsample_event *ms);

/* memsample_block.c */
u64 memsample_pick_in_block(const struct memsample_regs *regs, unsigned int want,
			    struct rnd_state *random);

/* memsample_sysfs.c */
extern const struct attribute_group *memsample_attr_groups[];

#endif /* _KERNEL_EVENTS_MEMSAMPLE_H */
