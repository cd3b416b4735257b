// SPDX-License-Identifier: GPL-2.0
/*
 * The base of a thread's local data on x86, which only ptrace would tell.
 *
 * glibc keeps a thread's robust list in the block that FS points to, and the
 * kernel does tell where that list is. The block starts with its own address.
 */
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "util/mem/record/ticks/thread.h"

/* x86-64's: perf's own copy of unistd.h leaves the system call out. */
#define NR_GET_ROBUST_LIST	274
#define REG_SP		4
/* The list is 0x2e0 bytes into the block. */
#define SEARCH_WORDS	128

static u64 find_block(struct tick_thread *thread)
{
	u64 words[SEARCH_WORDS], first;
	unsigned long list;
	size_t size;

	if (syscall(NR_GET_ROBUST_LIST, thread->tid, &list, &size) || !list)
		return 0;

	first = list - sizeof(words);
	if (tick_process__read(thread->process, words, first, sizeof(words)))
		return 0;

	/* Words 0 and 2 both point to the block. */
	for (int i = SEARCH_WORDS - 3; i >= 0; i--) {
		if (words[i] == first + i * sizeof(*words) && words[i + 2] == words[i])
			return words[i];
	}
	return 0;
}

/* Whoever gives a thread another FS gives it another stack too, as fibres do. */
static void find_base(struct tick_thread *thread, u64 sp)
{
	u64 block = find_block(thread);
	struct proc_mapping stack;
	char name[PATH_MAX];

	if (!block ||
	    tick_mappings__find(&thread->process->mappings, thread->tid, sp, &stack, name))
		return;

	if ((block > sp && block < stack.end) ||
	    (thread->tid == thread->process->pid && !strcmp(name, "[stack]"))) {
		thread->tls_base = block;
		thread->stack_start = stack.start;
		thread->stack_end = block > sp ? min(block, stack.end) : stack.end;
	}
}

static bool is_own_stack(const struct tick_thread *thread, u64 sp)
{
	return sp >= thread->stack_start && sp < thread->stack_end;
}

bool tick_thread__add_tls_base(struct tick_thread *thread, struct memsample_regs *regs)
{
	u64 sp = regs->reg[REG_SP];

	if (!is_own_stack(thread, sp))
		find_base(thread, sp);

	regs->reg[MEMSAMPLE_REG_FS_BASE] = thread->tls_base;
	return is_own_stack(thread, sp);
}
