/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TICKS_THREAD_H
#define __PERF_TICKS_THREAD_H

#include <memsample/memsample.h>
#include "util/mem/record/ticks/breakpoint.h"
#include "util/mem/record/ticks/timers/pace.h"
#include "util/mem/record/ticks/process.h"

/* An event of perf record whose ticks become samples. */
struct tick_event {
	struct evsel *evsel;		/* as the recording describes it */
	struct evsel *raw;		/* as the kernel has it: with registers, without pages */
	unsigned int want;		/* MEMSAMPLE_LOAD, MEMSAMPLE_STORE or both */
	u64 period;			/* of a steady tick, in nanoseconds */
};

/* The pick of a tick: the instruction that its time is charged to. */
struct tick_pick {
	u64 ip;
	u8 code[MEMSAMPLE_INSN_MAX];
	u8 length;
};

/* Some ticks, and the nanoseconds that they stand for. */
struct tick_load {
	unsigned int ticks;
	u64 weight;
};

/* Ticks whose registers did not give the address. They wait for their pick to run again. */
struct tick_wait {
	struct list_head list;
	struct tick_pick pick;
	struct tick_event *event;
	u64 id;				/* of the event, for the samples */
	u32 pid, cpu;
	struct tick_load load;
	unsigned int allotted;		/* ticks, to the breakpoint's hits that are to come */
	unsigned int ignored;		/* came while the breakpoint was set, and it did not fire */
	bool second_guess;		/* some of the ticks had another pick before */
	bool refused;			/* the last breakpoint could not be set */
	/* By tick_thread::ticks. */
	u64 last_tick, last_set;
	u64 switches;			/* the thread's, when the breakpoint was set */
	struct tick_breakpoint breakpoint;
};

struct tick_thread {
	pid_t tid;
	struct tick_process *process;
	unsigned int generation;	/* the process's: when they differ, the rest is stale */
	bool exited;
	unsigned int idle_sweeps;
	u64 ticks;
	struct proc_runs runs;		/* when its rate of switches was last taken */
	struct tick_slowdown slowdown;
	u64 user_time, weight;		/* when that was last calibrated, and of its ticks since */
	bool ticked;			/* in this round */
	unsigned int turn;		/* counts samples, to alternate between two accesses */
	struct memsample_picker picker;
	const struct tick_code *picking;
	struct list_head waits;		/* the one with the newest tick first */
	unsigned int nr_waits;
	/* The base of its thread-local data, valid while it runs on this stack. */
	u64 tls_base, stack_start, stack_end;
};

/* Sets x86's FS base in @regs, which samples lack. Returns whether it is known. */
bool tick_thread__add_tls_base(struct tick_thread *thread, struct memsample_regs *regs);

#endif /* __PERF_TICKS_THREAD_H */
