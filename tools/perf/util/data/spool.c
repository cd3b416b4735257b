// SPDX-License-Identifier: GPL-2.0
/* The file format describes its data at its end, so it can't be read as a stream. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/sizes.h>
#include "util/data.h"
#include "util/data/spool.h"
#include "util/debug.h"

static int copy_to_temporary_file(struct perf_data *data, const void *start, ssize_t size)
{
	const char *folder = getenv("TMPDIR") ?: "/tmp";
	char path[PATH_MAX], buf[SZ_64K];
	int fd;

	snprintf(path, sizeof(path), "%s/perf-input-XXXXXX", folder);
	fd = mkstemp(path);
	if (fd >= 0) {
		unlink(path);
		memcpy(buf, start, size);
		while (size > 0 && writen(fd, buf, size) == size)
			size = perf_data__read_up_to(data, buf, sizeof(buf));
		if (!size)
			return fd;
	}

	pr_err("Can't copy the piped recording to %s: %m. Set TMPDIR, or use -i FILE.\n", folder);
	if (fd >= 0)
		close(fd);
	return -1;
}

int perf_data__spool(struct perf_data *data, const void *start, size_t size)
{
	int fd = perf_data__fd(data);
	struct stat st;

	if (!fstat(fd, &st) && S_ISREG(st.st_mode))
		fd = dup(fd);
	else
		fd = copy_to_temporary_file(data, start, size);
	return fd < 0 ? -EBADMSG : perf_data__replace_pipe(data, fd);
}
