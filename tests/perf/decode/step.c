// SPDX-License-Identifier: GPL-2.0
#include <asm/prctl.h>
#include <err.h>
#include <linux/kernel.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "random.h"
#include "step.h"

#define FLAGS_TRAP	0x100
#define FLAGS_CHOSEN	0xcd5

static const int order[] = {
	REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
	REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

struct memsample_regs regs;
mcontext_t outcome;

static sigjmp_buf finished;
static u64 entry_flags;

/* Returning from this signal enters the instruction, with all of its registers. */
static void enter(int signal, siginfo_t *info, void *context)
{
	greg_t *gregs = ((ucontext_t *)context)->uc_mcontext.gregs;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		gregs[order[i]] = regs.reg[i];
	gregs[REG_RIP] = regs.reg[MEMSAMPLE_REG_IP];
	/* If it does not fault, nothing after it may run. */
	gregs[REG_EFL] = (gregs[REG_EFL] & ~FLAGS_CHOSEN) | entry_flags | FLAGS_TRAP;
}

static void leave(int signal, siginfo_t *info, void *context)
{
	outcome = ((ucontext_t *)context)->uc_mcontext;
	siglongjmp(finished, 1);
}

void step(u64 flags)
{
	entry_flags = flags & FLAGS_CHOSEN;
	if (!sigsetjmp(finished, 0))
		raise(SIGUSR1);
}

static void catch_signals(void)
{
	static const int endings[] = { SIGSEGV, SIGILL, SIGBUS, SIGFPE, SIGTRAP };
	static char stack[1 << 16];
	stack_t alternate = { .ss_sp = stack, .ss_size = sizeof(stack) };
	struct sigaction action = { .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER };

	if (sigaltstack(&alternate, NULL))
		err(2, "sigaltstack");
	action.sa_sigaction = enter;
	sigaction(SIGUSR1, &action, NULL);
	action.sa_sigaction = leave;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		sigaction(endings[i], &action, NULL);
}

void *map_page(u64 addr, int protection)
{
	return mmap((void *)round_down(addr, PAGE), PAGE, protection,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
}

u64 outcome_reg(int number)
{
	return outcome.gregs[order[number]];
}

u8 *prepare_steps(void)
{
	u8 *code = map_page(TEXT_ADDRESS, PROT_READ | PROT_WRITE | PROT_EXEC);

	if (code == MAP_FAILED)
		err(2, "mmap");
	catch_signals();

	regs.reg[MEMSAMPLE_REG_IP] = TEXT_ADDRESS;
	regs.reg[MEMSAMPLE_REG_GS_BASE] = random_u64() & REGISTER_MASK;
	if (syscall(SYS_arch_prctl, ARCH_GET_FS, &regs.reg[MEMSAMPLE_REG_FS_BASE]) ||
	    syscall(SYS_arch_prctl, ARCH_SET_GS, regs.reg[MEMSAMPLE_REG_GS_BASE]))
		err(2, "arch_prctl");
	return code;
}
