// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include "util/data/damage.h"
#include "util/data/tracing-data.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/session.h"
#include "util/trace-event.h"

static int copy_from_stream(struct perf_session *session, int fd, size_t size)
{
	char buf[BUFSIZ];

	/* perf inject has the record that announces these bytes in a stdio buffer. */
	if (session->trace_event_repipe && fflush(NULL))
		return -errno;

	while (size) {
		ssize_t got = perf_data__read_up_to(session->data, buf, min(size, sizeof(buf)));

		if (!got) {
			perf_session__cut_stream(session, "the formats of its tracepoints");
			break;
		}
		if (got < 0 || writen(fd, buf, got) < 0 ||
		    (session->trace_event_repipe && writen(STDOUT_FILENO, buf, got) < 0))
			return -errno;
		size -= got;
	}
	return lseek(fd, 0, SEEK_SET) ? -errno : 0;
}

/* The parser gets a copy, so the stream stays in step wherever the parser stops. */
int perf_session__take_tracing_data(struct perf_session *session, size_t size)
{
	int fd = memfd_create("tracing-data", MFD_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;

	err = copy_from_stream(session, fd, size);
	if (!err && trace_report(fd, &session->tevent, false) < 0)
		pr_warning("Ignoring the TRACING_DATA feature, which can't be read.\n");
	close(fd);
	return err;
}

/* All code that meets a tracepoint counts on its format. */
int evsel__untype_tracepoint(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->core.attr;

	attr->type = INT_MAX;
	if (!evsel->name && asprintf(&evsel->name, "tracepoint-%llu", attr->config) < 0) {
		evsel->name = NULL;
		return -ENOMEM;
	}
	pr_warning("The fields of %s are not shown: the recording lacks their format.\n",
		   evsel->name);
	return 0;
}
