// SPDX-License-Identifier: GPL-2.0
/* The calls by which a program changes what the library may do, or would run into it. */
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <linux/seccomp.h>
#include "hooks.h"
#include "ring.h"
#include "setup.h"
#include "stacks.h"

HOOK(dlclose, HOOK_IF_DEFINED, uintptr_t, uintptr_t a, uintptr_t b, uintptr_t c)
{
	uintptr_t result;

	if (!is_tracing())
		return hook_dlclose.next(a, b, c);

	result = hook_dlclose.next(a, b, c);
	/* Other code may come to those addresses. */
	stacks__forget();
	return result;
}

/*
 * A child that runs in its parent's memory takes the parent's CPU for its own. This
 * must end in a jump, since the child would write over a frame of ours.
 */
HOOK(vfork, HOOK_IF_DEFINED, uintptr_t, uintptr_t a, uintptr_t b, uintptr_t c)
{
	is_tracing();
	ring__always_lock();
	return hook_vfork.next(a, b, c);
}

HOOK(clone, HOOK_IF_DEFINED, long, long a, long b, long flags, long d, long e, long f, long g)
{
	is_tracing();
	if (flags & CLONE_VM)
		ring__always_lock();
	return hook_clone.long_next(a, b, flags, d, e, f, g);
}

struct locking {
	int flags;
	long err;
};

static void lock_range(struct locking *locking, uintptr_t start, uintptr_t end)
{
	if (locking->err || start >= end)
		return;

	/* This fails only at the limit, or if another thread has just unmapped it. */
	locking->err = SYSTEM_CALL(mlock2, start, end - start, MLOCK_ONFAULT);
	if (locking->err && SYSTEM_CALL(msync, start, end - start, MS_ASYNC))
		locking->err = 0;
	/* Like mlockall(), ignore that some can't be filled. */
	if (!locking->err && !(locking->flags & MCL_ONFAULT))
		SYSTEM_CALL(mlock, start, end - start);
}

static void lock_mapping(const char *line, void *locking)
{
	uintptr_t start = take_hex(&line), end = take_hex(&line);
	uintptr_t our_start = (uintptr_t)__ehdr_start, our_end = (uintptr_t)_end;

	/* x86's [vsyscall] is above all that a program can lock. */
	if ((long)start < 0 || start == (uintptr_t)writer.channel)
		return;
	/* Our tables may have merged with a mapping of the program's. */
	lock_range(locking, start, end < our_start ? end : our_start);
	lock_range(locking, start > our_end ? start : our_end, end);
}

/*
 * The kernel would count our memory against the program's limit, and then fill and
 * pin all of it. So lock the other mappings one by one. Returns 1 to leave it to the kernel.
 */
static int lock_all_but_ours(int flags)
{
	struct locking locking = { flags };

	if (!(flags & MCL_CURRENT) || (flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)) ||
	    system_calls_are_filtered || !read_lines("/proc/self/maps", lock_mapping, &locking))
		return 1;

	if (locking.err)
		SYSTEM_CALL(munlockall);
	else if (flags & MCL_FUTURE)
		locking.err = SYSTEM_CALL(mlockall, flags & ~MCL_CURRENT);
	if (locking.err)
		errno = -locking.err;
	return locking.err ? -1 : 0;
}

/* Returns the call's result if it has made it, and otherwise 1. */
static int before_call(long number, long a, long b, long c)
{
	bool is_prctl = number == SYS_prctl;

	if (number == SYS_mlockall)
		return lock_all_but_ours(a);

	/* The strict mode also takes the CPU's counter away. */
	if ((is_prctl && (int)a == PR_SET_SECCOMP && (int)b == SECCOMP_MODE_STRICT) ||
	    (number == SYS_seccomp && (int)a == SECCOMP_SET_MODE_STRICT && !(int)b))
		send__stop(HEAP_SECCOMP);
	else if (is_prctl && (int)a == PR_SET_TSC && (int)b == PR_TSC_SIGSEGV)
		send__stop(HEAP_NO_CLOCK);
	else if ((is_prctl && (int)a == PR_SET_SECCOMP && c) ||
		 (number == SYS_seccomp && (int)a == SECCOMP_SET_MODE_FILTER && c))
		system_calls_are_filtered = true;
	return 1;
}

HOOK(mlockall, HOOK_IF_DEFINED, int, int flags)
{
	int result;

	is_tracing();
	result = before_call(SYS_mlockall, flags, 0, 0);
	return result <= 0 ? result : (int)hook_mlockall.next(flags, 0, 0);
}

HOOK(prctl, HOOK_IF_DEFINED, long, long a, long b, long c, long d, long e)
{
	is_tracing();
	before_call(SYS_prctl, a, b, c);
	return hook_prctl.long_next(a, b, c, d, e, 0, 0);
}

HOOK(syscall, HOOK_IF_DEFINED, long, long number, long a, long b, long c, long d, long e, long f)
{
	int result;

	is_tracing();
	result = before_call(number, a, b, c);
	return result <= 0 ? result : hook_syscall.long_next(number, a, b, c, d, e, f);
}
