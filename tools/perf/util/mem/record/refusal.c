// SPDX-License-Identifier: GPL-2.0
/* Why the kernel refused a memory event, and what to do about it. */
#include <errno.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <sys/prctl.h>
#include "perf-sys.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/mem/record/refusal.h"
#include "util/mem/record/source.h"
#include "util/record.h"

/* Ask the kernel: capabilities that are held in a user namespace don't count. */
static int try_dummy(u64 sample_type, bool whole_cpu)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= PERF_COUNT_SW_DUMMY,
		.sample_type	= sample_type,
		.exclude_kernel	= 1,
		.disabled	= 1,
	};
	int saved = errno, err = 0;
	int fd = sys_perf_event_open(&attr, whole_cpu ? -1 : 0, whole_cpu ? 0 : -1, -1,
				     PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		err = errno;
	else
		close(fd);
	errno = saved;
	return err;
}

bool phys_addr__is_refused(void)
{
	return try_dummy(PERF_SAMPLE_PHYS_ADDR, false) == EACCES && perf_event_paranoid() > 1 &&
	       !try_dummy(0, false);
}

bool mem_events__are_forbidden(const struct record_opts *opts)
{
	const struct target *target = &opts->target;

	/* CPU 0, which stands for them all, may be offline. */
	return try_dummy(0, false) ||
	       ((target->system_wide || target->cpu_list) && try_dummy(0, true) == EACCES);
}

/* For a process that may open no event at all. */
static int explain_ban(int err, char *msg, size_t size)
{
	if (err == EACCES && perf_event_paranoid() > 2)
		return scnprintf(msg, size,
				 "kernel.perf_event_paranoid is %d, at which only root (CAP_SYS_ADMIN) may use perf.\n"
				 "Lower it with 'sysctl kernel.perf_event_paranoid=2'.",
				 perf_event_paranoid());

	if (prctl(PR_GET_SECCOMP) > 0)
		return scnprintf(msg, size,
				 "A seccomp filter forbids perf_event_open(), even to root.\n"
				 "Start a container with '--cap-add SYS_ADMIN', or with '--security-opt seccomp=unconfined'.\n"
				 "A systemd service needs 'SystemCallFilter=perf_event_open'.");
	return 0;
}

int evsel__mem_open_strerror(struct evsel *evsel, int err, char *msg, size_t size)
{
	const struct mem_source_ops *source = mem_sources[evsel__mem_source(evsel, NULL)];
	u64 sample_type = evsel->core.attr.sample_type;

	if ((sample_type & PERF_SAMPLE_ADDR) && try_dummy(0, false) == err)
		return explain_ban(err, msg, size);

	if (err == EACCES && (sample_type & PERF_SAMPLE_PHYS_ADDR) && phys_addr__is_refused())
		return scnprintf(msg, size,
				 "Physical addresses were refused: %s (it is %d).\n"
				 "Virtual addresses and page sizes can be recorded without that option.",
				 PHYS_ADDR_CURE, perf_event_paranoid());

	return source->open_strerror ? source->open_strerror(evsel, err, msg, size) : 0;
}
