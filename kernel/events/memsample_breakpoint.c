// SPDX-License-Identifier: GPL-2.0
/*
 * Execution breakpoints on borrowed debug registers.
 *
 * A reserved register would be lost to every debugger on the machine for as
 * long as anybody samples. So nothing is reserved: a breakpoint takes a
 * register that happens to be idle, and loses it when an ordinary breakpoint
 * is scheduled in. That also leaves nothing to sleep for or to do at hotplug.
 */
#include <linux/hw_breakpoint.h>
#include <linux/percpu.h>

#include <asm/memsample.h>

#include "memsample_breakpoint.h"

/* How many breakpoints can be armed on a CPU at once. */
#define NR_COUNTERS	4

/*
 * The architectures install nothing but perf events. These have no context,
 * by which perf_bp_event() knows them, and the core never sees them otherwise.
 * The handler's context is the breakpoint that uses the counter.
 */
static DEFINE_PER_CPU(struct perf_event [NR_COUNTERS], counters);

bool memsample_breakpoint_arm(struct memsample_breakpoint *bp, unsigned long addr)
{
	lockdep_assert_irqs_disabled();

	if (WARN_ON_ONCE(bp->counter || addr >= TASK_SIZE_MAX))
		return false;
	if (!arch_memsample_register_is_idle())
		return false;

	for (int i = 0; i < NR_COUNTERS; i++) {
		struct perf_event *counter = this_cpu_ptr(&counters[i]);

		if (counter->overflow_handler_context)
			continue;

		counter_arch_bp(counter)->address = addr;
		if (arch_install_hw_breakpoint(counter))
			break;

		counter->overflow_handler_context = bp;
		bp->counter = counter;
		return true;
	}
	return false;
}

void memsample_breakpoint_disarm(struct memsample_breakpoint *bp)
{
	lockdep_assert_irqs_disabled();

	if (!bp->counter)
		return;

	arch_uninstall_hw_breakpoint(bp->counter);
	bp->counter->overflow_handler_context = NULL;
	bp->counter = NULL;
}

void memsample_breakpoint_disarm_all(void)
{
	for (int i = 0; i < NR_COUNTERS; i++) {
		struct memsample_breakpoint *bp;

		bp = this_cpu_read(counters[i].overflow_handler_context);
		if (bp)
			memsample_breakpoint_disarm(bp);
	}
}

static void counter_hit(struct perf_event *counter, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct memsample_breakpoint *bp = counter->overflow_handler_context;

	/*
	 * Firmware can run at a user address. Such a trap is an NMI on x86,
	 * and ends by putting back whatever was armed.
	 */
	if (!user_mode(regs))
		return;

	/* Nothing steps over it on arm64: left armed, it would fire for ever. */
	memsample_breakpoint_disarm(bp);
	bp->hit(bp, regs);
}

int __init memsample_breakpoint_init(void)
{
	int cpu, err;

	for_each_possible_cpu(cpu) {
		for (int i = 0; i < NR_COUNTERS; i++) {
			struct perf_event *counter = per_cpu_ptr(&counters[i], cpu);

			counter->attr.bp_type = HW_BREAKPOINT_X;
			counter->attr.bp_len = sizeof(long);
			counter->overflow_handler = counter_hit;

			/* Address 0 makes it a user-mode breakpoint. */
			err = hw_breakpoint_arch_parse(counter, &counter->attr,
						       counter_arch_bp(counter));
			if (err)
				return err;
		}
	}
	return 0;
}
