// SPDX-License-Identifier: GPL-2.0
/* KUnit tests for x86 debug traps that arrive with an empty DR6. */
#include <kunit/test.h>
#include <linux/kdebug.h>
#include <linux/perf_page_walk_test.h>

#include <asm/debugreg.h>

#include "memsample_breakpoint.h"

#define NOP	"\x90"
#define INT1	"\xf1"

struct trap_case {
	const char *name;
	const char *code;	/* what comes before the breakpoint */
	long ip_offset;		/* of the trap from the breakpoint */
	unsigned long dr6, virtual_dr6;
	bool is_ours;
};

static const struct trap_case trap_cases[] = {
	{ "at the breakpoint", NOP NOP, .is_ours = true },
	{ "at the start of a mapping", "", .is_ours = true },
	{ "after an instruction that ends like INT1", NOP "\x89\xf1", .is_ours = true },
	{ "after INT1", NOP INT1 },
	{ "elsewhere", NOP NOP, .ip_offset = -1 },
	{ "with a bus lock", NOP NOP, .dr6 = DR_BUS_LOCK },
	{ "with a debugger's watchpoint", NOP NOP, .virtual_dr6 = DR_TRAP1 },
};

KUNIT_ARRAY_PARAM_DESC(trap, trap_cases, name);

struct counted_breakpoint {
	struct memsample_breakpoint bp;
	int hits;
};

static void count_hit(struct memsample_breakpoint *bp, struct pt_regs *regs)
{
	container_of(bp, struct counted_breakpoint, bp)->hits++;
}

static void test_trap(struct kunit *test)
{
	const struct trap_case *trap = test->param_value;
	unsigned long code = perf_test_map_user(test, PAGE_SIZE), dr6 = trap->dr6;
	unsigned long addr = code + strlen(trap->code);
	struct pt_regs regs = { .cs = __USER_CS, .ip = addr + trap->ip_offset };
	struct counted_breakpoint counted = { .bp.hit = count_hit };
	bool armed, left_armed;
	int verdict;

	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)code, trap->code, addr - code), 0);

	/* As exc_debug_user() does, which sends SIGTRAP unless a notifier stops it. */
	local_irq_disable();
	armed = memsample_breakpoint_arm(&counted.bp, addr);
	current->thread.virtual_dr6 = trap->virtual_dr6;
	verdict = notify_die(DIE_DEBUG, "debug", &regs, (long)&dr6, 0, SIGTRAP);
	left_armed = memsample_breakpoint_is_armed(&counted.bp);
	memsample_breakpoint_disarm(&counted.bp);
	local_irq_enable();

	KUNIT_ASSERT_TRUE(test, armed);
	KUNIT_EXPECT_EQ(test, verdict == NOTIFY_STOP, trap->is_ours);
	KUNIT_EXPECT_EQ(test, counted.hits, trap->is_ours ? 1 : 0);
	KUNIT_EXPECT_EQ(test, left_armed, !trap->is_ours);
}

static struct kunit_case breakpoint_test_cases[] = {
	KUNIT_CASE_PARAM(test_trap, trap_gen_params),
	{}
};

static struct kunit_suite breakpoint_test_suite = {
	.name = "memsample_empty_dr6",
	.test_cases = breakpoint_test_cases,
};

kunit_test_suite(breakpoint_test_suite);
