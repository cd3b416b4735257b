// SPDX-License-Identifier: GPL-2.0
/*
 * From a tick to a sampled access.
 *
 * A tick mostly lands after the instruction that was stalled, when its operands
 * may be gone. So the tick only picks an instruction, and the sample is taken
 * when the task is next about to execute it. The sample is decoded afresh from
 * the code and registers of that moment: a bad pick can lose a sample, but it
 * can't make a false one.
 */
#define pr_fmt(fmt) "memsample: " fmt

#include <linux/perf_page_walk.h>
#include <linux/uaccess.h>

#include <asm/memsample.h>
#include <asm/perf_page_walk.h>

#include "memsample.h"
#include "memsample_user.h"

/* The breakpoint is armed anew in each time slice, which is slow in a virtual machine. */
#define MAX_SLICES_PER_PICK	4

static const enum memsample_stat skip_stats[] = {
	[MEMSAMPLE_SKIP_NO_ACCESS]	= MEMSAMPLE_STAT_NO_ACCESS,
	[MEMSAMPLE_SKIP_HINT]		= MEMSAMPLE_STAT_SKIP_HINT,
	[MEMSAMPLE_SKIP_VECTOR]		= MEMSAMPLE_STAT_SKIP_VECTOR,
	[MEMSAMPLE_SKIP_MASKED]		= MEMSAMPLE_STAT_SKIP_MASKED,
	[MEMSAMPLE_SKIP_FORM]		= MEMSAMPLE_STAT_SKIP_FORM,
	[MEMSAMPLE_SKIP_UNKNOWN]	= MEMSAMPLE_STAT_SKIP_UNKNOWN,
};

static u64 data_source(unsigned int op)
{
	u64 source = PERF_MEM_NA & ~(PERF_MEM_S(OP, NA) | PERF_MEM_S(LOCK, NA));

	if (op & MEMSAMPLE_LOAD)
		source |= PERF_MEM_S(OP, LOAD);
	if (op & MEMSAMPLE_STORE)
		source |= PERF_MEM_S(OP, STORE);
	if (op & MEMSAMPLE_PREFETCH)
		source |= PERF_MEM_S(OP, PFETCH);
	if (op & MEMSAMPLE_LOCK)
		source |= PERF_MEM_S(LOCK, LOCKED);
	return source;
}

static void output_sample(struct memsample_event *ms, const struct memsample_access *access,
			  struct pt_regs *regs, u64 period)
{
	struct perf_event *event = ms->event;
	struct perf_sample_data data;
	bool stop;

	/* perf_sample_data_init() would take 0 for no address, and leave the field unset. */
	perf_sample_data_init(&data, 0, period);
	data.addr = access->addr;
	/* As with hardware, a read-modify-write is just a store to an event for stores. */
	data.data_src.val = data_source(access->op & (ms->want | ~MEMSAMPLE_MODIFY));
	data.sample_flags |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	if (event->attr.sample_type & (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE))
		perf_sample_save_pages_ahead(&data, access->op & MEMSAMPLE_STORE);

	arch_memsample_mark_exact(regs, true);
	stop = perf_event_overflow(event, &data, regs);
	arch_memsample_mark_exact(regs, false);

	if (stop)
		event->pmu->stop(event, PERF_EF_UPDATE);
}

/* Returns what became of the tick. */
static enum memsample_stat find_access(struct memsample_event *ms,
				       const struct memsample_regs *values,
				       struct memsample_access *access)
{
	struct memsample_insn insn;
	enum memsample_skip skip;

	skip = memsample_decode_user(&insn, values->reg[MEMSAMPLE_REG_IP]);
	if (!skip || memsample_insn_prefetches(&insn))
		skip = memsample_resolve(&insn, values, ms->want, ms->turn++, access);
	if (skip)
		return skip_stats[skip];

	/*
	 * The CPU has not checked the address yet. It may be in the kernel, or have
	 * more bits than this CPU translates, which the walk would drop.
	 */
	access->addr = untagged_addr(access->addr);
	if (!perf_walk_is_user(access->addr))
		return MEMSAMPLE_STAT_BAD_ADDRESS;

	return MEMSAMPLE_STAT_SAMPLES;
}

/* Samples the instruction that current is about to execute. */
static void sample_here(struct memsample_event *ms, const struct memsample_regs *values,
			struct pt_regs *regs, u64 period)
{
	struct memsample_access access;
	enum memsample_stat outcome = find_access(ms, values, &access);

	memsample_count(outcome);
	if (outcome == MEMSAMPLE_STAT_SAMPLES)
		output_sample(ms, &access, regs, period);
}

/*
 * A CPU's event sees every task. Even a task's event can change hands, as the
 * core swaps inherited events at a context switch instead of rescheduling them.
 */
static bool pick_is_for_current(struct memsample_event *ms)
{
	return ms->pick.task == current && ms->pick.mm == current->mm;
}

static void end_pick(struct memsample_event *ms)
{
	ms->pick.task = NULL;
	memsample_pick_done(&ms->picker);
}

static void pick_reached(struct memsample_breakpoint *bp, struct pt_regs *regs)
{
	struct memsample_event *ms = container_of(bp, struct memsample_event, breakpoint);
	bool expected = pick_is_for_current(ms) && instruction_pointer(regs) == ms->pick.addr;
	struct memsample_regs values;

	memsample_count(MEMSAMPLE_STAT_TRAPS);
	end_pick(ms);

	if (!expected || memsample_is_throttled(ms->event))
		memsample_count(MEMSAMPLE_STAT_NOT_REACHED);
	else if (!memsample_read_regs(&values, regs))
		memsample_count(MEMSAMPLE_STAT_COMPAT);
	else
		sample_here(ms, &values, regs, ms->pick.period);
}

/* Stops waiting for the picked instruction, if there is one. */
void memsample_abandon_pick(struct memsample_event *ms)
{
	if (!ms->pick.task)
		return;

	memsample_count(MEMSAMPLE_STAT_NOT_REACHED);
	ms->pick.task = NULL;

	/*
	 * The picker avoids an instruction unless it is told that the pick is done.
	 * One whose breakpoint was not armed may well have run, so don't blame it.
	 */
	if (memsample_breakpoint_is_armed(&ms->breakpoint))
		memsample_breakpoint_disarm(&ms->breakpoint);
	else
		memsample_pick_done(&ms->picker);
}

/*
 * Arms the breakpoint if current has a pick to wait for.
 *
 * A pick outlasts a context switch. Otherwise a server that sleeps between
 * requests would be sampled in its loops alone.
 */
void memsample_resume_pick(struct memsample_event *ms)
{
	if (!pick_is_for_current(ms)) {
		memsample_breakpoint_disarm(&ms->breakpoint);
		return;
	}
	if (memsample_breakpoint_is_armed(&ms->breakpoint))
		return;

	if (ms->pick.slices++ == MAX_SLICES_PER_PICK) {
		memsample_abandon_pick(ms);
	} else if (arch_memsample_is_stepping(current)) {
		memsample_count(MEMSAMPLE_STAT_STEPPING);
		end_pick(ms);
	} else if (!memsample_breakpoint_arm(&ms->breakpoint, ms->pick.addr)) {
		memsample_count(MEMSAMPLE_STAT_NO_REGISTER);
		end_pick(ms);
		/* Deferred, as the scheduler may be the caller. */
		DO_ONCE_LITE(printk_deferred, KERN_NOTICE
			     pr_fmt("losing samples while every debug register is in use\n"));
	}
}

/* @regs is what the timer interrupted, and @period the time that it stands for. */
void memsample_tick(struct memsample_event *ms, struct pt_regs *regs, u64 period)
{
	struct memsample_regs values;
	enum memsample_skip skip;
	u64 addr;

	memsample_count(MEMSAMPLE_STAT_TICKS);
	if (!regs || !user_mode(regs)) {
		memsample_count(MEMSAMPLE_STAT_KERNEL_MODE);
		return;
	}
	if (!memsample_read_regs(&values, regs)) {
		memsample_count(MEMSAMPLE_STAT_COMPAT);
		return;
	}

	memsample_abandon_pick(ms);
	addr = memsample_pick_in_block(&values, ms->want, &ms->random);
	skip = addr ? MEMSAMPLE_EXACT : memsample_pick(&ms->picker, &values, ms->want, &addr);
	if (skip) {
		memsample_count(skip_stats[skip]);
		return;
	}

	if (addr == instruction_pointer(regs)) {
		end_pick(ms);
		sample_here(ms, &values, regs, period);
		return;
	}

	ms->pick.addr = addr;
	ms->pick.period = period;
	ms->pick.slices = 0;
	ms->pick.task = current;
	ms->pick.mm = current->mm;
	memsample_resume_pick(ms);
}

void memsample_access_init(struct memsample_event *ms)
{
	ms->picker.read = memsample_read_user;
	ms->breakpoint.hit = pick_reached;
}
