// SPDX-License-Identifier: GPL-2.0
/* Why the kernel refused a memory event, and what to do about it. */
#include <errno.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "perf-sys.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/mem/refusal.h"
#include "util/mem/source.h"

/* Ask the kernel: capabilities that are held in a user namespace don't count. */
bool phys_addr__is_refused(void)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= PERF_COUNT_SW_DUMMY,
		.sample_type	= PERF_SAMPLE_PHYS_ADDR,
		.exclude_kernel	= 1,
		.disabled	= 1,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == EACCES && perf_event_paranoid() > 1;

	close(fd);
	return false;
}

int evsel__mem_open_strerror(struct evsel *evsel, int err, char *msg, size_t size)
{
	const struct mem_source_ops *source = mem_sources[evsel__mem_source(evsel, NULL)];

	if (err == EACCES && (evsel->core.attr.sample_type & PERF_SAMPLE_PHYS_ADDR) &&
	    phys_addr__is_refused())
		return scnprintf(msg, size,
				 "Physical addresses were refused: %s (it is %d).\n"
				 "Virtual addresses and page sizes can be recorded without that option.",
				 PHYS_ADDR_CURE, perf_event_paranoid());

	return source->open_strerror ? source->open_strerror(evsel, err, msg, size) : 0;
}
