// SPDX-License-Identifier: GPL-2.0
/* Neither the program that memsample samples nor its debugger can tell. */
#include <elf.h>
#include <linux/hw_breakpoint.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "memsample_test.h"

#define MAX_REGISTERS	16
#define SHORT_ROUND	20

FIXTURE(unnoticed) {
	struct perf_event_attr attr;
	int cpu;
};

FIXTURE_SETUP(unnoticed)
{
	if (!have_memsample())
		SKIP(return, "needs CONFIG_PERF_MEMSAMPLE and root");
	self->attr = memsample_attr(0, 0);
	self->cpu = stay_here();
}

FIXTURE_TEARDOWN(unnoticed)
{
}

TEST_F(unnoticed, several_recorders_each_get_their_samples)
{
	struct sampler *samplers[] = {
		record(_metadata, self->attr, 0, -1),
		record(_metadata, self->attr, 0, -1),
		record(_metadata, self->attr, -1, self->cpu),
	};
	long lost = pmu_stat("no_register");

	for (size_t i = 0; i < ARRAY_SIZE(samplers); i++)
		expect_samples(_metadata, samplers[i], work, getpid());
	EXPECT_EQ(lost, pmu_stat("no_register"));

	sampler_close(samplers[0]);
	drain(samplers[1]);
	expect_samples(_metadata, samplers[1], work, getpid());
}

static int alarms;

static void work_in_handler(int signal)
{
	copy(&stored, &loaded, SHORT_ROUND);
	__atomic_add_fetch(&alarms, 1, __ATOMIC_RELAXED);
}

static int status_of_shell(const char *command)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		work();
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(1);
	}
	return waitpid(pid, &status, 0) == pid ? status : -1;
}

/* A stray SIGTRAP would kill the test or the shell. */
TEST_F(unnoticed, signals_fork_exec_and_exit)
{
	struct itimerval often = { { .tv_usec = 2000 }, { .tv_usec = 2000 } };
	struct sampler *of_cpu = record(_metadata, self->attr, -1, self->cpu), *of_family;

	self->attr.inherit = 1;
	of_family = record(_metadata, self->attr, 0, self->cpu);
	signal(SIGALRM, work_in_handler);
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &often, NULL));

	for (loaded = 1; loaded < 5 || alarms < ENOUGH; loaded++) {
		ASSERT_EQ(W_EXITCODE(42, 0),
			  status_of_shell("i=0; while [ $i != 42 ]; do i=$((i+1)); done; exit $i"));
		expect_samples(_metadata, of_family, work, getpid());
		work();
		ASSERT_EQ(loaded, stored);
	}
	expect_samples(_metadata, of_cpu, work, getpid());
}

static int open_breakpoint(const void *addr, pid_t pid, int cpu)
{
	struct perf_event_attr attr = sampler_attr(PERF_TYPE_BREAKPOINT, 0, 0);

	attr.sample_period = 0;
	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_addr = (unsigned long)addr;
	attr.bp_len = sizeof(long);
	return open_event(&attr, pid, cpu);
}

/* Returns how many there were. Their breakpoints are never hit. */
static int take_every_register(int *fds, pid_t pid, int cpu)
{
	int count = 0;

	while (count < MAX_REGISTERS && (fds[count] = open_breakpoint(&alarms, pid, cpu)) >= 0)
		count++;
	return count;
}

static void close_all(int *fds, int count)
{
	while (count--)
		close(fds[count]);
}

TEST_F(unnoticed, breakpoints_can_have_every_register)
{
	int fds[MAX_REGISTERS], total = take_every_register(fds, 0, -1);
	long lost = pmu_stat("no_register"), traps;
	struct sampler *sampler;

	EXPECT_EQ(-EBUSY, open_event(&self->attr, 0, -1));
	close_all(fds, total);

	/* Some of these rounds find a register borrowed. */
	sampler = record(_metadata, self->attr, 0, -1);
	for (int round = 0; round < ENOUGH; round++) {
		ASSERT_EQ(total, take_every_register(fds, 0, -1));
		close_all(fds, total);
	}

	ASSERT_EQ(total, take_every_register(fds, 0, -1));
	traps = pmu_stat("traps");
	while (pmu_stat("no_register") < lost + ENOUGH)
		work();
	EXPECT_EQ(traps, pmu_stat("traps"));

	close(fds[0]);
	while (pmu_stat("traps") < traps + ENOUGH)
		expect_samples(_metadata, sampler, work, getpid());
}

/* Those of a debugger stay with the task after it has deleted them. */
TEST_F(unnoticed, disabled_breakpoints_hold_no_register)
{
	int fds[MAX_REGISTERS], total = take_every_register(fds, 0, -1);
	long traps = pmu_stat("traps");
	struct sampler *sampler;

	for (int i = 0; i < total; i++)
		ASSERT_EQ(0, ioctl(fds[i], PERF_EVENT_IOC_DISABLE, 0));
	sampler = record(_metadata, self->attr, 0, -1);
	while (pmu_stat("traps") < traps + ENOUGH)
		expect_samples(_metadata, sampler, work, getpid());
}

TEST_F(unnoticed, a_cpu_with_no_register_left_is_refused)
{
	int fds[MAX_REGISTERS];

	ASSERT_GT(take_every_register(fds, -1, self->cpu), 0);
	EXPECT_EQ(-EBUSY, open_event(&self->attr, -1, self->cpu));
	EXPECT_EQ(-EBUSY, open_event(&self->attr, 0, self->cpu));
	close(fds[0]);
	expect_samples(_metadata, record(_metadata, self->attr, -1, self->cpu), work, getpid());
}

#ifdef __x86_64__
#include <asm/processor-flags.h>

static long interrupted_flags;

static void note_flags(int signal, siginfo_t *info, void *context)
{
	interrupted_flags = ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
}

/* QEMU 10 sets the resume flag at any interrupt, which takes the next instruction's trap away. */
static bool interrupts_skip_breakpoints(void)
{
	struct sigaction action = { .sa_sigaction = note_flags, .sa_flags = SA_SIGINFO };
	struct itimerval soon = { .it_value.tv_usec = 20000 };

	sigaction(SIGVTALRM, &action, NULL);
	setitimer(ITIMER_VIRTUAL, &soon, NULL);
	while (!__atomic_load_n(&interrupted_flags, __ATOMIC_RELAXED))
		;
	return interrupted_flags & X86_EFLAGS_RF;
}
#else
static bool interrupts_skip_breakpoints(void)
{
	return false;
}
#endif

TEST_F(unnoticed, a_breakpoint_on_the_sampled_instruction_counts_exactly)
{
	struct sampler *sampler;
	struct sample sample;
	long runs, hits;
	int fd, seen = 0;

	if (interrupts_skip_breakpoints())
		SKIP(return, "on this machine any interrupt can cost a breakpoint a hit");

	sampler = record(_metadata, memsample_attr(LOADS, 0), 0, -1);
	fd = open_breakpoint(the_load, 0, -1);
	for (runs = 0; seen < 5; runs += 10 * SHORT_ROUND) {
		copy(&stored, &loaded, 10 * SHORT_ROUND);
		while (sampler_next(sampler, &sample))
			seen += is_of_work(&sample);
	}
	ASSERT_EQ(sizeof(hits), read(fd, &hits, sizeof(hits)));
	EXPECT_EQ(runs, hits);
}

/* A debugger's hardware breakpoint at @addr, or none if that is NULL */
static long set_breakpoint(pid_t pid, const void *addr)
{
#ifdef __x86_64__
	return ptrace(PTRACE_POKEUSER, pid, offsetof(struct user, u_debugreg[0]), addr) ?:
	       ptrace(PTRACE_POKEUSER, pid, offsetof(struct user, u_debugreg[7]), (long)!!addr);
#else
	/* The start of struct user_hwdebug_state: four bytes at EL0, and enabled */
	__u64 state[] = { 0, (unsigned long)addr, 0xf << 5 | 2 << 1 | !!addr };
	struct iovec set = { state, sizeof(state) };

	return ptrace(PTRACE_SETREGSET, pid, NT_ARM_HW_BREAK, &set);
#endif
}

/* Resumes the tracee until its next SIGTRAP, and returns where that is. */
static const char *resume(struct __test_metadata *_metadata, pid_t pid, int how, int expected_code)
{
	siginfo_t info;
	int status;

	ASSERT_EQ(0, ptrace(how, pid, 0, 0));
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	ASSERT_EQ(W_STOPCODE(SIGTRAP), status);
	ASSERT_EQ(0, ptrace(PTRACE_GETSIGINFO, pid, 0, &info));
	ASSERT_EQ(expected_code, info.si_code);
	return info.si_addr;
}

static void interrupt(struct __test_metadata *_metadata, pid_t pid)
{
	int status;

	ASSERT_EQ(0, ptrace(PTRACE_INTERRUPT, pid, 0, 0));
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	ASSERT_EQ(PTRACE_EVENT_STOP, status >> 16);
}

static void work_without_end(void)
{
	copy(&stored, &loaded, -1);
}

TEST_F(unnoticed, a_debugger_breaks_and_steps_where_it_means_to)
{
	pid_t pid = start(work_without_end);
	struct sampler *sampler = record(_metadata, self->attr, pid, -1);

	ASSERT_EQ(0, ptrace(PTRACE_SEIZE, pid, 0, 0));
	for (int round = 0; round < 5; round++) {
		/* A traced task is sampled like any other. */
		drain(sampler);
		expect_samples(_metadata, sampler, nap, pid);
		interrupt(_metadata, pid);

		ASSERT_EQ(0, set_breakpoint(pid, the_load));
		ASSERT_EQ(&the_load[0], resume(_metadata, pid, PTRACE_CONT, TRAP_HWBKPT));
		ASSERT_EQ(0, set_breakpoint(pid, NULL));

		/* The loop has seven instructions. */
		for (int step = 1; step <= 7 * SHORT_ROUND; step++) {
			const char *at = resume(_metadata, pid, PTRACE_SINGLESTEP, TRAP_TRACE);

			ASSERT_EQ(!(step % 7), at == the_load);
		}
		ASSERT_EQ(0, ptrace(PTRACE_CONT, pid, 0, 0));
	}
	interrupt(_metadata, pid);
	ASSERT_EQ(0, ptrace(PTRACE_DETACH, pid, 0, 0));
	stop(_metadata, pid);
}

TEST_HARNESS_MAIN
