// SPDX-License-Identifier: GPL-2.0
/* heap-hazards SCENARIO [COMMAND...]: does what a preloaded library could get in the way of. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include "heap-touch.h"

#define STACK_SIZE	(128 * 1024)

static char **command;

static NOINLINE void *with_large_frame(size_t size)
{
	char room[6000];

	memset(room, 0, sizeof(room));
	return memset(malloc(size), room[size % 2], 8);
}

static void use_blocks(void)
{
	for (int i = 0; i < 3; i++)
		free(touch(BLOCK(with_large_frame(big), big)).start);
}

/* Returns its top, with a guard above that. */
static char *new_stack(void)
{
	char *stack = mmap(NULL, STACK_SIZE + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(!mprotect(stack, STACK_SIZE, PROT_READ | PROT_WRITE), "mprotect");
	return stack + STACK_SIZE;
}

/* Its call frame information says nothing of the switch. */
static NOINLINE void call_on(char *top, void (*fn)(void))
{
#ifdef __x86_64__
	asm volatile("mov %%rsp, %%r12; mov %0, %%rsp; call *%1; mov %%r12, %%rsp"
		     : "+c" (top), "+d" (fn)
		     : : "r12", "rax", "rsi", "rdi", "r8", "r9", "r10", "r11", "memory");
#else
	asm volatile("mov x19, sp; mov sp, %0; blr %1; mov sp, x19"
		     : : "r" (top), "r" (fn) : "x19", "x30", "memory");
#endif
}

static void *switch_stacks(void *arg)
{
	ucontext_t here, there;

	for (int i = 0; i < 4; i++) {
		char *top = new_stack();

		/* First with memory above it, and then at the same place without. */
		must(!mprotect(top, page, PROT_READ), "mprotect");
		call_on(top, use_blocks);
		must(!mprotect(top, page, PROT_NONE), "mprotect");
		call_on(top, use_blocks);
	}

	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = new_stack() - STACK_SIZE, .ss_size = STACK_SIZE };
	there.uc_link = &here;
	makecontext(&there, use_blocks, 0);
	swapcontext(&here, &there);
	return arg;
}

static void in_thread(void *(*fn)(void *arg))
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, fn, NULL) && !pthread_join(thread, NULL), "thread");
}

static void own_stack(void)
{
	switch_stacks(NULL);
	in_thread(switch_stacks);
}

static long status_field(const char *name)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];

	while (fgets(line, sizeof(line), status) && strncmp(line, name, strlen(name)))
		;
	fclose(status);
	return atol(line + strlen(name));
}

static void locked(void)
{
	long at_first;

	must(!mlockall(MCL_CURRENT | MCL_FUTURE), "mlockall");
	at_first = status_field("VmLck:");
	must(at_first > 1024 && status_field("VmRSS:") < 16 * 1024, "what is locked");
	new_stack();
	must(status_field("VmLck:") > at_first, "later mappings");
	must(!munlockall(), "munlockall");
	use_blocks();
}

/* Calls that neither the loader nor this program makes from here on. */
static void install_filter(void)
{
	static const int calls[] = {
		SYS_shmget, SYS_shmat, SYS_shmctl, SYS_memfd_create, SYS_getppid, SYS_getcpu,
		SYS_mremap,
#if !__GLIBC_PREREQ(2, 41)	/* whose fork() blocks signals */
		SYS_rt_sigprocmask,
#endif
	};
	struct sock_filter rules[ARRAY_SIZE(calls) + 3] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		[ARRAY_SIZE(calls) + 1] = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog filter = { ARRAY_SIZE(rules), rules };

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		rules[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, calls[i],
							    ARRAY_SIZE(calls) - i, 0);
	must(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	     !syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter), "seccomp");
}

static void filtered(void)
{
	install_filter();
	execv(*command, command);
	must(0, *command);
}

static void use_silently(void)
{
	free(with_large_frame(big));
}

static void sandboxed(void)
{
	struct block inherited = BLOCK(malloc(big), big);
	int status;

	install_filter();
	call_on(new_stack(), use_silently);
	if (!fork()) {
		touch(inherited);
		use_blocks();
		_exit(0);
	}
	must(wait(&status) > 0 && !status, "the child");
}

static void strict(void)
{
	use_blocks();
	must(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT), "seccomp");
	free(malloc(big));
	syscall(SYS_exit, 0);
}

/* No fork handler runs. */
static void cloned(void)
{
	struct block kept = BLOCK(malloc(big), big);

	if (!syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) {
		free(kept.start);
		use_blocks();
		_exit(0);
	}
	wait(NULL);
	touch(kept);
}

static void vforked(void)
{
	pid_t child = vfork();
	int status;

	if (!child) {
		use_silently();
		_exit(0);
	}
	must(waitpid(child, &status, 0) > 0 && !status, "the child");
	use_blocks();
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		SCENARIO(own_stack), SCENARIO(locked), SCENARIO(filtered), SCENARIO(sandboxed),
		SCENARIO(strict), SCENARIO(cloned), SCENARIO(vforked),
	};

	command = argv + 2;
	return run_scenario(scenarios, ARRAY_SIZE(scenarios), argv[1]);
}
