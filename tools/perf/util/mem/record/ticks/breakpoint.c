// SPDX-License-Identifier: GPL-2.0
/*
 * Each breakpoint is a new event. One that has used up its hits stays stopped
 * when it is enabled again, yet traps at every pass, which ruins the program.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/bitops.h>
#include <linux/hw_breakpoint.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/ring_buffer.h>
#include <linux/sizes.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include "perf-sys.h"
#include "util/mem/record/ticks/breakpoint.h"
#include "util/util.h"

#define MAX_HITS	256
#define MAX_RING_BYTES	SZ_128K
#define TRIES		8

#ifdef __aarch64__
#define INSN_LENGTH	HW_BREAKPOINT_LEN_4
#else
#define INSN_LENGTH	sizeof(long)
#endif

static size_t largest_sample(const struct perf_event_attr *attr)
{
	size_t words = 4 + hweight64(attr->sample_type) + hweight64(attr->sample_regs_user) +
		       hweight64(attr->sample_regs_intr);

	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		words += (attr->sample_max_stack ?: sysctl__max_stack()) +
			 PERF_MAX_CONTEXTS_PER_STACK;
	return words * sizeof(u64) + attr->sample_stack_user;
}

struct perf_event_attr tick_attr__sampling_like(const struct perf_event_attr *like)
{
	return (struct perf_event_attr){
		.size			= sizeof(*like),
		.disabled		= 1,
		.exclude_kernel		= 1,
		.exclude_hv		= 1,
		.exclude_callchain_kernel = 1,
		.sample_type		= like->sample_type,
		.sample_regs_user	= like->sample_regs_user,
		.sample_regs_intr	= like->sample_regs_intr,
		.sample_stack_user	= like->sample_stack_user,
		.sample_max_stack	= like->sample_max_stack,
		.exclude_callchain_user	= like->exclude_callchain_user,
		.use_clockid		= like->use_clockid,
		.clockid		= like->clockid,
	};
}

int tick_breakpoint__set(struct tick_breakpoint *breakpoint, const struct perf_event_attr *like,
			 pid_t tid, int cpu, u64 ip, unsigned int hits)
{
	struct perf_event_attr attr = tick_attr__sampling_like(like);
	size_t sample = largest_sample(like), size;
	void *ring;
	int fd, err;

	/* The ring holds every hit, so it never wraps. */
	hits = min_t(size_t, hits, MAX_HITS);
	hits = min_t(size_t, hits, MAX_RING_BYTES / sample);
	size = page_size + max_t(size_t, page_size, roundup_pow_of_two(hits * sample));

	attr.type = PERF_TYPE_BREAKPOINT;
	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_addr = ip;
	attr.bp_len = INSN_LENGTH;
	attr.sample_period = 1;
	attr.wakeup_events = hits;
	fd = sys_perf_event_open(&attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return -errno;

	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED || ioctl(fd, PERF_EVENT_IOC_REFRESH, hits)) {
		err = -errno;
		if (ring != MAP_FAILED)
			munmap(ring, size);
		close(fd);
		return err;
	}

	*breakpoint = (struct tick_breakpoint){
		.ring = ring, .ring_size = size, .fd = fd, .hits_left = hits,
	};
	return 0;
}

const struct perf_event_header *tick_breakpoint__next(struct tick_breakpoint *breakpoint)
{
	while (breakpoint->hits_left &&
	       breakpoint->read < ring_buffer_read_head(breakpoint->ring)) {
		const struct perf_event_header *record;

		record = (void *)breakpoint->ring + page_size + breakpoint->read;
		breakpoint->read += record->size;
		if (record->type == PERF_RECORD_SAMPLE) {
			breakpoint->hits_left--;
			return record;
		}
	}
	return NULL;
}

void tick_breakpoint__clear(struct tick_breakpoint *breakpoint)
{
	if (breakpoint->ring) {
		munmap(breakpoint->ring, breakpoint->ring_size);
		close(breakpoint->fd);
	}
	*breakpoint = (struct tick_breakpoint){};
}

/* The exit statuses of the child that tries them. */
enum { WORKING, REFUSED, DROPPED, GARBLED };

static void exit_garbled(int sig __maybe_unused)
{
	_exit(GARBLED);
}

static noinline void target(void)
{
	asm volatile("");
}

static int try_on_self(void)
{
	const struct perf_event_attr like = { .sample_type = PERF_SAMPLE_IP };
	void (*call)(void) = target;
	sigset_t none;

	signal(SIGTRAP, exit_garbled);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	for (int i = 0; i < TRIES; i++) {
		const struct perf_event_header *hit;
		struct tick_breakpoint breakpoint = {};

		if (tick_breakpoint__set(&breakpoint, &like, 0, -1, (unsigned long)call, 1))
			return REFUSED;
		/* Some hosts lose the debug registers when the guest leaves its CPU. */
		usleep(1);
		READ_ONCE(call)();

		hit = tick_breakpoint__next(&breakpoint);
		if (!hit)
			return DROPPED;
		if (*(const u64 *)(hit + 1) != (unsigned long)call)
			return GARBLED;
		tick_breakpoint__clear(&breakpoint);
	}
	return WORKING;
}

const char *tick_breakpoints__try(void)
{
	/* If it were ignored, the child would leave no status. */
	sighandler_t handler = signal(SIGCHLD, SIG_DFL);
	int status = -1;
	pid_t child = fork();

	if (!child)
		_exit(try_on_self());
	if (child > 0)
		waitpid(child, &status, 0);
	signal(SIGCHLD, handler);

	switch (WIFEXITED(status) ? WEXITSTATUS(status) : REFUSED) {
	case WORKING:
		return NULL;
	case DROPPED:
		return "this machine drops debug traps";
	case GARBLED:
		return "this machine garbles debug traps";
	default:
		return "the kernel would not set one";
	}
}
