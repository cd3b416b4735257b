// SPDX-License-Identifier: GPL-2.0
/*
 * Execution breakpoints on borrowed debug registers.
 *
 * A reserved register would be lost to every debugger on the machine for as
 * long as anybody samples. So nothing is reserved: a breakpoint takes a
 * register that happens to be idle, and loses it when an ordinary breakpoint
 * is scheduled in. So arming never sleeps, and CPU hotplug needs no callback.
 */
#define pr_fmt(fmt) "memsample: " fmt

#include <linux/hw_breakpoint.h>
#include <linux/kdebug.h>
#include <linux/percpu.h>

#include <asm/memsample.h>

#include "memsample_breakpoint.h"

/* How many breakpoints can be armed on a CPU at once. */
#define NR_COUNTERS	4

/*
 * arch_install_hw_breakpoint() takes a perf event, so these stand in for one.
 * They are never registered with the core: perf_bp_event() recognises them by
 * their NULL ->ctx. ->overflow_handler_context is the memsample_breakpoint that
 * is using one, or NULL.
 */
static DEFINE_PER_CPU(struct perf_event [NR_COUNTERS], counters);

bool memsample_breakpoints_fire __ro_after_init;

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
	 * Firmware can run at a user address, in kernel mode. Don't disarm there:
	 * x86 restores DR7 after such a trap, which would enable it again.
	 */
	if (!user_mode(regs))
		return;

	/* Nothing steps over it on arm64: left armed, it would fire for ever. */
	memsample_breakpoint_disarm(bp);
	bp->hit(bp, regs);
}

/* A trap that names no cause is ours if it comes from where one of ours is armed. */
static int claim_trap(struct notifier_block *block, unsigned long reason, void *data)
{
	struct die_args *args = data;
	int verdict = NOTIFY_DONE;

	if (!arch_memsample_trap_lacks_cause(reason, args))
		return NOTIFY_DONE;

	for (int i = 0; i < NR_COUNTERS; i++) {
		struct perf_event *counter = this_cpu_ptr(&counters[i]);

		if (counter->overflow_handler_context &&
		    counter_arch_bp(counter)->address == instruction_pointer(args->regs)) {
			counter_hit(counter, NULL, args->regs);
			verdict = NOTIFY_STOP;
		}
	}
	return verdict;
}

static struct notifier_block trap_notifier = { .notifier_call = claim_trap };

/*
 * Some machines accept a breakpoint and never fire it: SEV-ES guests without
 * DebugSwap, or arm64 with "nodebugmon". Only trying tells. This tries a
 * watchpoint, as x86 allows no breakpoint in kernel code without kprobes.
 */
static bool __init debug_registers_work(void)
{
	static int watched __initdata;
	u64 hits, enabled, running;
	struct perf_event_attr attr;
	struct perf_event *event;

	hw_breakpoint_init(&attr);
	attr.sample_period = 0;
	attr.bp_type = HW_BREAKPOINT_W;
	attr.bp_addr = (unsigned long)&watched;
	attr.bp_len = sizeof(watched);

	migrate_disable();
	event = perf_event_create_kernel_counter(&attr, smp_processor_id(), NULL, NULL, NULL);
	/* More than once, in case a host loses a trap's cause. */
	for (int i = 0; i < 3; i++)
		WRITE_ONCE(watched, i);
	migrate_enable();

	/* A kernel debugger may hold every register. That says nothing against them. */
	if (IS_ERR(event))
		return true;

	hits = perf_event_read_value(event, &enabled, &running);
	perf_event_release_kernel(event);
	return hits;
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

	memsample_breakpoints_fire = debug_registers_work();
	if (!memsample_breakpoints_fire)
		pr_notice("breakpoints don't fire on this machine, so most accesses can't be sampled\n");

	return register_die_notifier(&trap_notifier);
}
